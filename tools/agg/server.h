/* The daemon. */
#ifndef FAB_TOOLS_AGG_SERVER_H
#define FAB_TOOLS_AGG_SERVER_H

#include "base/settings.h"

struct agg_options {
    struct fab_settings settings;
    uint64_t port, slots, capacity;
    bool attached; /* it ends with its standard input */
    bool json;
};

/* Says on standard output where it listens, and serves until a signal asks it to end. */
fab_status agg_serve(const struct agg_options *options);

#endif
