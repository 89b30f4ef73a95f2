/* The NIC that a rank should send through. */
#ifndef FAB_TOPO_HOST_NIC_H
#define FAB_TOPO_HOST_NIC_H

#include "fabcoll.h"

/* mlx5_0 and/or eth0; either may be NULL. */
struct fab_nic_name {
    const char *device;
    const char *interface;
};

/* Sets `chosen` to the index in `usable` of the NIC nearest this rank's GPU or, if it has none, the
 * cores that it is bound to. Local rank i is taken to use the i-th GPU that it can see. Ties are
 * shared out evenly and by name, so that on like hosts a local index gets the same rail. NICs that
 * the topology does not place, such as rxe and veth, tie.
 *
 * `host_file` is hwloc or NCCL XML, or NULL for the live host. `count` is at least 1. The caller
 * knows which ports are alive, so the states that a file records are ignored. */
fab_status fab_nic_choose(const char *host_file, const struct fab_nic_name *usable, int count,
                          int local_index, int local_size, int *chosen);

#endif
