/* How many ranks go on which host. */
#ifndef FAB_LAUNCHER_PLACEMENT_H
#define FAB_LAUNCHER_PLACEMENT_H

#include "launcher/hosts.h"
#include "launcher/options.h"

/* The hosts that the job may use. It contacts none. */
fab_status fab_placement_find_hosts(const struct fab_options *options, struct fab_hosts *hosts);

/* A host's slots under -N. */
int fab_placement_slots(const struct fab_options *options, const struct fab_host *host);

/* Fills in the job's hosts and ranks, or replaces them. After a restart it makes do with fewer than
 * were asked for. */
fab_status fab_placement_make(const struct fab_options *options, const struct fab_hosts *hosts,
                              struct fab_job *job);

#endif
