/* How many ranks go on which host. */
#ifndef FAB_LAUNCHER_PLACEMENT_H
#define FAB_LAUNCHER_PLACEMENT_H

#include "launcher/options.h"

/* Finds the hosts, and fills in the job's hosts and ranks. It contacts none. */
fab_status fab_placement_make(const struct fab_options *options, struct fab_job *job);

#endif
