/* One round of tests. Each pair of hosts forms a world of its own, confined to one device on each,
 * so it runs the code that jobs run, and its failure touches no other pair. */
#ifndef FAB_TOOLS_INFO_CHECK_TRIAL_H
#define FAB_TOOLS_INFO_CHECK_TRIAL_H

#include "tools/info/check/rails.h"

struct check_outcome {
    bool works;
    double rate; /* bits a second, from this host to its partner */
    double latency;
    char error[CHECK_ERROR_BYTES];
};

/* All ranks call it, those that sit out with a `partner` of -1. `outcomes` is by host. */
void check_trial_run(const struct check_crowd *crowd, const struct check_rail *rail, int partner,
                     int timeout, struct check_outcome *outcomes);

#endif
