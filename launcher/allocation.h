/* The hosts that Slurm, PBS or LSF has given to the batch job in which fabrun runs. */
#ifndef FAB_LAUNCHER_ALLOCATION_H
#define FAB_LAUNCHER_ALLOCATION_H

#include "launcher/hosts.h"

/* Outside an allocation it adds none. */
fab_status fab_allocation_read(struct fab_hosts *hosts);

#endif
