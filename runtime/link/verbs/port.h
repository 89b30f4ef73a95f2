/* This host's RDMA ports, and the path from one of them to a peer's. */
#ifndef FAB_RUNTIME_LINK_VERBS_PORT_H
#define FAB_RUNTIME_LINK_VERBS_PORT_H

#include "runtime/link/verbs/verbs.h"

#include <infiniband/verbs.h>
#include <net/if.h>

struct fab_port {
    struct ibv_context *device; /* opened for this port alone */
    uint8_t number, gid_index;
    uint16_t pkey_index;
    int merit;                         /* higher is faster, and InfiniBand wins a tie */
    char name[IBV_SYSFS_NAME_MAX + 8]; /* mlx5_0:1 */
    char interface[IF_NAMESIZE];       /* of a RoCE port */
    struct fab_port_address address;
};

/* The best come first. Fails if there is none, saying what was wrong with the last that it saw. */
fab_status fab_ports_open(const char *devices, struct fab_port ports[FAB_PORTS_MAX], int *count);

/* `flow` picks one of the equal-cost paths through a RoCE fabric. */
struct ibv_ah_attr fab_port_path(const struct fab_port *port, const struct fab_port_address *remote,
                                 uint32_t flow);

#endif
