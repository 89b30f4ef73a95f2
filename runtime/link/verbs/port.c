#include "runtime/link/verbs/port.h"

#include "base/integer.h"
#include "base/log.h"
#include "runtime/os/interfaces.h"

#include <endian.h>
#include <errno.h>

#include <stdio.h>

enum { PKEY_FULL_MEMBER = 0x8000, SUBNET_PREFIX_BITS = 64 };

/* DSCP 26 with ECN, the class that RoCE fabrics make lossless by convention. */
enum { ROCE_TRAFFIC_CLASS = 106 };

static struct in6_addr gid_as_ip(const union ibv_gid *gid)
{
    struct in6_addr ip;
    memcpy(&ip, gid, sizeof ip);
    return ip;
}

/* Higher is better: routable before link-local, and IPv4 first because it is what gets set up. */
static int gid_merit(const struct ibv_gid_entry *entry)
{
    struct in6_addr ip = gid_as_ip(&entry->gid);
    if (IN6_IS_ADDR_UNSPECIFIED(&ip))
        return 0;
    if (entry->gid_type != IBV_GID_TYPE_ROCE_V2)
        return 1;
    return IN6_IS_ADDR_LINKLOCAL(&ip) ? 2 : IN6_IS_ADDR_V4MAPPED(&ip) ? 4 : 3;
}

/* The table has holes, and its order differs between hosts and containers. */
static bool find_gid(const struct fab_port *port, int table_length, struct ibv_gid_entry *best)
{
    int best_merit = 0;
    /* A path can name only the first 256. */
    for (int index = 0; index < table_length && index <= UINT8_MAX; index++) {
        struct ibv_gid_entry entry;
        if (ibv_query_gid_ex(port->device, port->number, index, &entry, 0) == 0 &&
            gid_merit(&entry) > best_merit) {
            best_merit = gid_merit(&entry);
            *best = entry;
        }
    }
    return best_merit > 0;
}

static uint16_t find_pkey(const struct fab_port *port, int table_length)
{
    for (int index = 0; index < table_length; index++) {
        __be16 pkey;
        if (ibv_query_pkey(port->device, port->number, index, &pkey) == 0 &&
            be16toh(pkey) > PKEY_FULL_MEMBER)
            return index;
    }
    return 0;
}

/* A RoCE port also goes by the name of its network interface. */
static bool is_allowed(const char *devices, const struct fab_port *port)
{
    bool by_name =
        fab_devices_allow(devices, ibv_get_device_name(port->device->device), port->number);
    if (*port->interface == '\0')
        return by_name;
    bool by_interface = fab_devices_allow(devices, port->interface, 0);
    return *devices == '^' ? by_name && by_interface : by_name || by_interface;
}

/* In units of 0.5 Gbit/s. Both fields have one bit set, in the order of ibv_query_port(3). */
static int rate_of(const struct ibv_port_attr *facts)
{
    static const int lanes[] = {1, 4, 8, 12, 2}, lane_rates[] = {5, 10, 20, 20, 28, 50, 100, 200};
    if (facts->active_width == 0 || facts->active_speed == 0)
        return 0;
    return lanes[fab_min(fab_log2_floor(facts->active_width), FAB_LENGTH(lanes) - 1)] *
           lane_rates[fab_log2_floor(facts->active_speed)];
}

static fab_status inspect(struct fab_port *port, const char *devices)
{
    struct ibv_port_attr facts;
    struct ibv_gid_entry gid;
    if ((errno = ibv_query_port(port->device, port->number, &facts)))
        return fab_fail_errno("%s cannot be queried", port->name);
    if (facts.state != IBV_PORT_ACTIVE)
        return fab_fail(FAB_ERR_SYSTEM, "the state of %s is \"%s\"", port->name,
                        ibv_port_state_str(facts.state));
    if (!find_gid(port, facts.gid_tbl_len, &gid))
        return fab_fail(FAB_ERR_SYSTEM, "%s has no GID", port->name);
    if_indextoname(gid.ndev_ifindex, port->interface);
    if (!is_allowed(devices, port))
        return fab_fail(FAB_ERR_SETTING, "FABCOLL_DEVICES leaves out %s", port->name);

    /* Some Ethernet ports report a LID, so only the link layer can tell them apart. */
    bool ethernet = facts.link_layer == IBV_LINK_LAYER_ETHERNET;
    struct in6_addr ip = gid_as_ip(&gid.gid);
    port->merit = 2 * rate_of(&facts) + !ethernet;
    port->gid_index = gid.gid_index;
    port->pkey_index = find_pkey(port, facts.pkey_tbl_len);
    port->address = (struct fab_port_address){
        .gid = {ip, ethernet ? fab_interfaces_prefix_of(&ip) : SUBNET_PREFIX_BITS},
        .name_hash = (uint16_t)fab_hash_text(0, port->name),
        .lid = facts.lid,
        .mtu = facts.active_mtu,
        .ethernet = ethernet,
        .roce_v1 = gid.gid_type == IBV_GID_TYPE_ROCE_V1,
        .needs_grh = ethernet || (facts.flags & IBV_QPF_GRH_REQUIRED),
    };

    char text[INET6_ADDRSTRLEN];
    fab_log(FAB_LOG_INFO, "%s is %s, with GID %d (%s) and MTU %d", port->name,
            ethernet ? "RoCE" : "InfiniBand", port->gid_index, fab_address_format(&ip, text),
            128 << facts.active_mtu);
    return FAB_OK;
}

/* Sets `*port_count` as soon as the device has told it. */
static fab_status open_port(struct ibv_device *device, int number, const char *devices,
                            struct fab_port *port, int *port_count)
{
    const char *name = ibv_get_device_name(device);
    if (device->transport_type != IBV_TRANSPORT_IB)
        return fab_fail(FAB_ERR_SYSTEM, "%s is neither InfiniBand nor RoCE", name);
    *port = (struct fab_port){.device = ibv_open_device(device), .number = number};
    if (!port->device)
        return fab_fail_errno("%s cannot be opened", name);
    snprintf(port->name, sizeof port->name, "%s:%d", name, number);

    struct ibv_device_attr facts;
    fab_status status;
    if ((errno = ibv_query_device(port->device, &facts))) {
        status = fab_fail_errno("%s cannot be queried", name);
    } else {
        *port_count = facts.phys_port_cnt;
        status = facts.max_srq > 0
                     ? inspect(port, devices)
                     : fab_fail(FAB_ERR_SYSTEM, "%s has no shared receive queues", name);
    }
    if (status != FAB_OK)
        ibv_close_device(port->device);
    return status;
}

/* Keeps the best in order of merit, and equals in the order of their coming. */
static void insert(struct fab_port ports[FAB_PORTS_MAX], int *count, const struct fab_port *port)
{
    if (*count == FAB_PORTS_MAX && ports[*count - 1].merit >= port->merit) {
        ibv_close_device(port->device);
        return;
    }
    if (*count == FAB_PORTS_MAX)
        ibv_close_device(ports[--*count].device);
    int place = (*count)++;
    for (; place > 0 && ports[place - 1].merit < port->merit; place--)
        ports[place] = ports[place - 1];
    ports[place] = *port;
}

fab_status fab_ports_open(const char *devices, struct fab_port ports[FAB_PORTS_MAX], int *count)
{
    /* On older kernels, copy-on-write after a fork would part queues and buffers from the device.
     * This fails if the program has registered memory before, and the risk is then its own. */
    if (ibv_is_fork_initialized() == IBV_FORK_DISABLED)
        ibv_fork_init();

    struct ibv_device **list = ibv_get_device_list(NULL);
    fab_status status = fab_fail(FAB_ERR_SYSTEM, "it has no RDMA device");
    *count = 0;
    for (struct ibv_device **device = list; device && *device; device++) {
        for (int number = 1, last = 1; number <= last; number++) {
            struct fab_port port;
            status = open_port(*device, number, devices, &port, &last);
            if (status == FAB_OK)
                insert(ports, count, &port);
            else
                fab_log(FAB_LOG_INFO, "%s", fab_last_error());
        }
    }
    if (list)
        ibv_free_device_list(list);
    return *count > 0 ? FAB_OK : status;
}

static bool can_route(const struct fab_port_address *a, const struct fab_port_address *b)
{
    return a->ethernet == b->ethernet && a->roce_v1 == b->roce_v1 &&
           IN6_IS_ADDR_V4MAPPED(&a->gid.ip) == IN6_IS_ADDR_V4MAPPED(&b->gid.ip) &&
           IN6_IS_ADDR_LINKLOCAL(&a->gid.ip) == IN6_IS_ADDR_LINKLOCAL(&b->gid.ip);
}

/* Higher is better; 0 is of no use. On one subnet, as all of an InfiniBand fabric mostly is, like
 * names are the best sign of one rail, and then like positions. */
static int pair_merit(const struct fab_port_address *a, const struct fab_port_address *b,
                      bool same_position)
{
    if (!can_route(a, b))
        return 0;
    return 1 + 4 * fab_address_shares_subnet(&a->gid, &b->gid.ip) +
           2 * (a->name_hash == b->name_hash) + same_position;
}

bool fab_verbs_pair_ports(const struct fab_port_addresses *mine,
                          const struct fab_port_addresses *theirs, int preferred, int *my_port,
                          int *their_port)
{
    int best = 0;
    for (int i = 0; i < mine->count; i++) {
        int a = (preferred + i) % mine->count;
        for (int b = 0; b < theirs->count; b++) {
            /* Mere position is no reason to leave the preferred port. */
            int merit = pair_merit(&mine->list[a], &theirs->list[b], a == b);
            if (merit > best && (best == 0 || a == *my_port || (merit - 1) / 2 > (best - 1) / 2)) {
                best = merit;
                *my_port = a;
                *their_port = b;
            }
        }
    }
    return best > 0;
}

struct ibv_ah_attr fab_port_path(const struct fab_port *port, const struct fab_port_address *remote,
                                 uint32_t flow)
{
    const struct fab_port_address *local = &port->address;
    struct ibv_ah_attr path = {.dlid = local->ethernet ? 0 : remote->lid, .port_num = port->number};
    if (local->needs_grh || remote->needs_grh ||
        !fab_address_shares_subnet(&local->gid, &remote->gid.ip)) {
        path.is_global = 1;
        path.grh = (struct ibv_global_route){
            .flow_label = local->ethernet ? flow & IB_GRH_FLOWLABEL_MASK : 0,
            .sgid_index = port->gid_index,
            .hop_limit = UINT8_MAX,
            .traffic_class = local->ethernet ? ROCE_TRAFFIC_CLASS : 0,
        };
        memcpy(&path.grh.dgid, &remote->gid.ip, sizeof path.grh.dgid);
    }
    return path;
}
