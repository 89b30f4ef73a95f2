/* The link over a reliable-connected queue pair, on InfiniBand or RoCE. Nothing outside this folder
 * sees libibverbs. */
#ifndef FAB_RUNTIME_LINK_VERBS_VERBS_H
#define FAB_RUNTIME_LINK_VERBS_VERBS_H

#include "runtime/link/link.h"
#include "runtime/os/address.h"

/* What a peer must know of a port to reach it. */
struct fab_port_address {
    struct fab_address gid; /* the prefix is the subnet's */
    uint16_t lid, name_hash;
    uint8_t mtu; /* enum ibv_mtu */
    bool ethernet, roce_v1, needs_grh;
};

struct fab_port_addresses {
    uint8_t count;
    uint8_t rails; /* so many at the front are the fastest, and of one link layer */
    struct fab_port_address list[FAB_PORTS_MAX];
};

/* One end of a link, as told to the other. */
struct fab_verbs_endpoint {
    struct fab_port_address port;
    uint32_t queue_pair, first_packet;
    uint32_t handle; /* goes with each fragment, to find the link that it belongs to */
};

struct fab_verbs;

/* Finds the active ports that `devices` allows, and proves that one works. If there is none, the
 * error says why, as a clause that can follow "because". */
fab_status fab_verbs_open(const char *devices, struct fab_verbs **opened,
                          struct fab_port_addresses *ports);
void fab_verbs_close(struct fab_verbs *verbs); /* after its links */

/* The names of a port's device and, unless it has none, of its network interface. */
void fab_verbs_port_names(const struct fab_verbs *verbs, int port, const char **device,
                          const char **interface);

struct fab_hub *fab_verbs_hub(struct fab_verbs *verbs);

/* Picks a port on each side that can reach the other, trying ours from index `preferred` on. */
bool fab_verbs_pair_ports(const struct fab_port_addresses *mine,
                          const struct fab_port_addresses *theirs, int preferred, int *my_port,
                          int *their_port);

/* Each end opens, and connects on hearing of the other. Send only once both have connected. */
fab_status fab_verbs_link_open(struct fab_verbs *verbs, int port, struct fab_sink *sink,
                               struct fab_link **opened, struct fab_verbs_endpoint *endpoint);
fab_status fab_verbs_link_connect(struct fab_link *opened, const struct fab_verbs_endpoint *remote);

#endif
