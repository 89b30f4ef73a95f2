/* Paths over reliable-connected queue pairs, on InfiniBand or RoCE. Nothing outside this folder
 * sees libibverbs. */
#ifndef FAB_RUNTIME_LINK_VERBS_VERBS_H
#define FAB_RUNTIME_LINK_VERBS_VERBS_H

#include "base/integer.h"
#include "base/settings.h"
#include "runtime/link/path.h"
#include "runtime/os/address.h"

/* With its frame it fills whole packets at any MTU, and it still holds 32 KiB. */
#define FAB_VERBS_PAYLOAD_MAX (36 * FAB_KIB - sizeof(struct fab_frame))

/* Beyond one for each peer, a rank opens at most so many paths. That bounds its pinned memory. */
enum { FAB_EXTRA_PATHS_MAX = 256 };

/* What a peer must know of a port to reach it. */
struct fab_port_address {
    struct fab_address gid; /* the prefix is the subnet's */
    uint16_t lid, name_hash;
    uint16_t partition; /* the pkey without its bit of membership */
    uint8_t mtu;        /* enum ibv_mtu */
    bool ethernet, roce_v1, needs_grh, limited_member;
};

struct fab_port_addresses {
    uint8_t count;
    uint8_t rails; /* so many at the front are the fastest, and of one link layer */
    struct fab_port_address list[FAB_PORTS_MAX];
};

/* One end of a path, as told to the other. */
struct fab_verbs_endpoint {
    struct fab_port_address port;
    uint32_t port_index;
    uint32_t queue_pair, first_packet;
    uint32_t handle; /* goes with each frame, to find the path that it belongs to */
    uint32_t ece_vendor, ece_options; /* enhanced connection establishment; vendor 0 has none */
};

struct fab_verbs;

/* Finds the active ports that the settings allow, and proves that one works. If there is none, the
 * error says why, as a clause that can follow "because". `ranks` is the size of the job. */
fab_status fab_verbs_open(const struct fab_settings *settings, int ranks, struct fab_verbs **opened,
                          struct fab_port_addresses *ports);
void fab_verbs_close(struct fab_verbs *verbs); /* after its paths and regions */

/* "mlx5_0:1" */
const char *fab_verbs_port_name(const struct fab_verbs *verbs, int port);

/* The names of a port's device and, unless it has none, of its network interface. */
void fab_verbs_port_names(const struct fab_verbs *verbs, int port, const char **device,
                          const char **interface);

struct fab_hub *fab_verbs_hub(struct fab_verbs *verbs);

/* Deals with the devices' events. Call it a few times a second, and not from within a sink.
 * Returns whether a device was reset, which voids the keys in all targets so far. */
bool fab_verbs_tend(struct fab_verbs *verbs);

/* How likely two ports are to be on one rail. Higher is better, and 0 means that they cannot reach
 * each other. It is the same either way round. */
int fab_verbs_pair_merit(const struct fab_port_address *a, const struct fab_port_address *b);

/* Each end opens, connects on hearing of the other, and probes once both have connected. The path
 * is proven when the probe, a packet of full size, has got through. `copy` counts the paths
 * between the same two ports from 0, and gives each another flow label. */
fab_status fab_verbs_path_open(struct fab_verbs *verbs, int port, struct fab_path_sink *sink,
                               struct fab_path **opened, struct fab_verbs_endpoint *endpoint);
fab_status fab_verbs_path_connect(struct fab_path *path, const struct fab_verbs_endpoint *remote,
                                  int copy);
void fab_verbs_path_probe(struct fab_path *path);

/* Adds to `target` the key by which the far end of `path` may write into `region`, if the region
 * can be registered. */
void fab_verbs_path_expose(struct fab_path *path, struct fab_region *region,
                           struct fab_target *target);

/* Undoes a region's registrations. */
void fab_verbs_forget(struct fab_region *region);

#endif
