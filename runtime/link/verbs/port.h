/* This host's RDMA ports, and the way from one of them to a peer's. */
#ifndef FAB_RUNTIME_LINK_VERBS_PORT_H
#define FAB_RUNTIME_LINK_VERBS_PORT_H

#include "runtime/link/verbs/verbs.h"

#include <infiniband/verbs.h>
#include <net/if.h>

struct fab_port {
    const struct fab_settings *settings;
    struct ibv_context *device; /* opened for this port alone; NULL after a fatal error */
    char device_name[IBV_SYSFS_NAME_MAX];
    char name[IBV_SYSFS_NAME_MAX + 8]; /* mlx5_0:1 */
    uint8_t number;

    int requests_max, shared_receives_max, completions_max;
    bool can_gather;

    /* The rest is from the port's tables. Clear `tables_known` to have them read again. */
    bool tables_known;
    uint8_t gid_index;
    uint16_t pkey_index;
    uint32_t message_max;
    int merit;                   /* higher is faster, and InfiniBand wins a tie */
    char interface[IF_NAMESIZE]; /* of a RoCE port */
    struct fab_port_address address;
};

/* The best come first. Fails if there is none, saying what was wrong with those that it saw. */
fab_status fab_ports_open(const struct fab_settings *settings, struct fab_port ports[FAB_PORTS_MAX],
                          int *count);
void fab_port_close(struct fab_port *port);
fab_status fab_port_reopen(struct fab_port *port);

/* Fails unless the port is active, and brings its address up to date. */
fab_status fab_port_inspect(struct fab_port *port);

/* The settings, or what is chosen in their place. */
int fab_port_traffic_class(const struct fab_port *port);
int fab_port_service_level(const struct fab_port *port);
int fab_port_ack_timeout(const struct fab_port *port);

/* Each `copy` has its own UDP source port, by which RoCE switches pick among equal routes. */
uint32_t fab_flow_label(uint32_t random, int copy);

struct ibv_ah_attr fab_port_route(const struct fab_port *port,
                                  const struct fab_port_address *remote, uint32_t flow_label);

static inline int fab_mtu_bytes(int mtu)
{
    return 128 << mtu;
}

#endif
