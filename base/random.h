/* Unguessable bytes, for secrets and names. */
#ifndef FAB_BASE_RANDOM_H
#define FAB_BASE_RANDOM_H

#include "fabcoll.h"

fab_status fab_random_fill(void *buffer, size_t bytes);

#endif
