/* The GPUs that a process may use. */
#ifndef FAB_TOPO_HOST_VISIBLE_H
#define FAB_TOPO_HOST_VISIBLE_H

#include "topo/host/host.h"

struct fab_visible_gpus {
    int count;
    int gpus[FAB_HOST_GPUS_MAX]; /* indexes into host->gpus, in the order that the process sees */
};

/* Follows CUDA_VISIBLE_DEVICES and its like in `variables`, a list such as `environ`. GPUs
 * that are named by UUID cannot be told apart here, so a list ends at the first. */
void fab_visible_gpus_find(struct fab_visible_gpus *visible, const struct fab_host *host,
                           char *const *variables);

#endif
