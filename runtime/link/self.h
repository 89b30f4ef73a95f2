/* The link from a rank to itself. */
#ifndef FAB_RUNTIME_LINK_SELF_H
#define FAB_RUNTIME_LINK_SELF_H

#include "runtime/link/link.h"

/* It delivers as it sends, and takes fragments of one piece only. */
fab_status fab_self_link_open(struct fab_sink *sink, struct fab_link **link);

#endif
