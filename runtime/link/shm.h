/* The link between two ranks of one host: a queue each way, in memory that only they share. */
#ifndef FAB_RUNTIME_LINK_SHM_H
#define FAB_RUNTIME_LINK_SHM_H

#include "runtime/link/link.h"
#include "runtime/os/bell.h"

struct fab_shm_hub {
    struct fab_hub hub;
    struct fab_list links;
    size_t ring_bytes;
    struct fab_belfry *belfry; /* needed by the time of the first send or poll */
};

/* Queues are smaller where a host has many ranks, and so many pairs. */
void fab_shm_hub_init(struct fab_shm_hub *hub, int local_ranks);

/* One end passes `*fd` as -1, and gets the descriptor for the other end to pass. The caller closes
 * it. `neighbour` is the peer's index in the belfry, and `process` its id, or 0 if
 * it cannot be seen from here. */
fab_status fab_shm_link_open(struct fab_shm_hub *hub, int *fd, int neighbour, pid_t process,
                             struct fab_sink *sink, struct fab_link **link);

#endif
