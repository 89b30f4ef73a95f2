/* `fabagg status`: asks an aggregator for its figures, and prints them. */
#ifndef FAB_TOOLS_AGG_STATUS_H
#define FAB_TOOLS_AGG_STATUS_H

#include "tools/agg/server.h"

fab_status agg_status(const struct agg_options *options, const char *aggregator);

#endif
