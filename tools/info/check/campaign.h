/* Which pairs of hosts are tested. First each host meets its two neighbours, all pairs at once, so
 * the time does not grow with the cluster. Then a pair that did badly tries again, and a host that
 * did well with nobody meets one that did. */
#ifndef FAB_TOOLS_INFO_CHECK_CAMPAIGN_H
#define FAB_TOOLS_INFO_CHECK_CAMPAIGN_H

#include "tools/info/check/rails.h"

/* All ranks call it, and come to the same results. With a `least_rate` of 0, a pair is slow if it
 * is well below the usual rate of its transport. */
void check_campaign_run(const struct check_crowd *crowd, struct check_rails *rails,
                        double least_rate, int timeout);

#endif
