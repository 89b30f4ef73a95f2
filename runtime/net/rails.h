/* Which of its host's NICs a rank calls other hosts through. */
#ifndef FAB_RUNTIME_NET_RAILS_H
#define FAB_RUNTIME_NET_RAILS_H

#include "runtime/net/net.h"

/* Sets the net's `verbs_rail` and `tcp_rail`, once the roster is known. `host_file` describes this
 * host, or is NULL. */
fab_status fab_rails_choose(struct fab_net *net, const char *host_file);

#endif
