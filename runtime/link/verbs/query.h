/* What fabinfo asks of libibverbs, because sysfs cannot tell it. */
#ifndef FAB_RUNTIME_LINK_VERBS_QUERY_H
#define FAB_RUNTIME_LINK_VERBS_QUERY_H

#include "base/settings.h"

/* The port's active MTU in bytes, or 0 if the device cannot be asked. */
int fab_verbs_query_mtu(const char *device, int port);

/* Opens the ports as a rank would, and closes them. The error is that of fab_verbs_open(). */
fab_status fab_verbs_try(const struct fab_settings *settings);

#endif
