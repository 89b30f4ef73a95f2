/* What a port is like now, and which of its GIDs and pkeys to use. */
#include "runtime/link/verbs/port.h"

#include "runtime/os/interfaces.h"

#include <endian.h>
#include <errno.h>

enum { PKEY_FULL_MEMBER = 0x8000, PKEY_PARTITION = 0x7fff, SUBNET_PREFIX_BITS = 64 };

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

/* A RoCE port also goes by the name of the network interface that its GID belongs to. */
static bool is_allowed(const struct fab_port *port, const struct ibv_gid_entry *entry)
{
    const char *devices = port->settings->devices;
    char interface[IF_NAMESIZE];
    bool named = *devices && if_indextoname(entry->ndev_ifindex, interface);
    return fab_devices_allow_port(devices, port->device_name, port->number, named ? interface : "");
}

/* The table has holes, and its order differs between hosts and containers. */
static fab_status find_gid(const struct fab_port *port, int table_length,
                           struct ibv_gid_entry *best)
{
    int wanted = port->settings->gid_index, best_merit = 0;
    bool left_out = false;
    /* A queue pair can name only the first 256. */
    for (int index = 0; index < table_length && index <= UINT8_MAX; index++) {
        struct ibv_gid_entry entry;
        if ((wanted != FAB_SETTING_AUTO && index != wanted) ||
            ibv_query_gid_ex(port->device, port->number, index, &entry, 0) != 0 ||
            gid_merit(&entry) <= best_merit)
            continue;
        if (is_allowed(port, &entry)) {
            best_merit = gid_merit(&entry);
            *best = entry;
        } else {
            left_out = true;
        }
    }
    if (best_merit > 0)
        return FAB_OK;
    if (left_out)
        return fab_fail(FAB_ERR_SETTING, "FABCOLL_DEVICES leaves out %s", port->name);
    if (wanted != FAB_SETTING_AUTO)
        return fab_fail(FAB_ERR_SETTING, "%s has no GID at FABCOLL_GID_INDEX=%d", port->name,
                        wanted);
    return fab_fail(FAB_ERR_SYSTEM, "%s has no GID", port->name);
}

/* The first full membership, or else the first limited one, of the partition that is wanted. */
static fab_status find_pkey(const struct fab_port *port, int table_length, int *best_index,
                            unsigned *best)
{
    int wanted = port->settings->pkey;
    *best = 0;
    for (int index = 0; index < table_length && !(*best & PKEY_FULL_MEMBER); index++) {
        __be16 entry;
        if (ibv_query_pkey(port->device, port->number, index, &entry) != 0)
            continue;
        int pkey = be16toh(entry), partition = pkey & PKEY_PARTITION;
        if (partition != 0 &&
            (wanted == FAB_SETTING_AUTO || partition == (wanted & PKEY_PARTITION)) &&
            (*best == 0 || (pkey & PKEY_FULL_MEMBER))) {
            *best = pkey;
            *best_index = index;
        }
    }
    if (*best != 0)
        return FAB_OK;
    if (wanted != FAB_SETTING_AUTO)
        return fab_fail(FAB_ERR_SETTING, "%s is not in the partition FABCOLL_PKEY=%#x", port->name,
                        wanted);
    return fab_fail(FAB_ERR_SYSTEM, "%s is in no partition", port->name);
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

static const char *why_this_gid(const struct fab_port *port, const struct ibv_gid_entry *gid)
{
    static const char *const reasons[] = {
        "none is RoCE v2", "link-local, for want of a routable one", "the first routable RoCE v2",
        "the first RoCE v2 with IPv4"};
    if (port->settings->gid_index != FAB_SETTING_AUTO)
        return "as set";
    return port->address.ethernet ? reasons[gid_merit(gid) - 1] : "the first";
}

static void describe(const struct fab_port *port, const struct ibv_gid_entry *gid, unsigned pkey)
{
    const struct fab_port_address *address = &port->address;
    char text[INET6_ADDRSTRLEN];
    fab_log(FAB_LOG_INFO,
            "%s is %s at %d Gbit/s, with GID %d (%s: %s), LID %d, pkey %#x, MTU %d, traffic class "
            "%d, service level %d and ACK time-out %d",
            port->name, address->ethernet ? "RoCE" : "InfiniBand", port->merit / 4, port->gid_index,
            fab_address_format(&address->gid.ip, text), why_this_gid(port, gid), address->lid, pkey,
            fab_mtu_bytes(address->mtu), fab_port_traffic_class(port), fab_port_service_level(port),
            fab_port_ack_timeout(port));
}

static fab_status read_tables(struct fab_port *port, const struct ibv_port_attr *facts)
{
    struct ibv_gid_entry gid = {0};
    int pkey_index = 0;
    unsigned pkey;
    FAB_TRY(find_gid(port, facts->gid_tbl_len, &gid));
    FAB_TRY(find_pkey(port, facts->pkey_tbl_len, &pkey_index, &pkey));

    /* Some Ethernet ports report a LID, so only the link layer can tell them apart. */
    bool ethernet = facts->link_layer == IBV_LINK_LAYER_ETHERNET;
    struct in6_addr ip = gid_as_ip(&gid.gid);
    if_indextoname(gid.ndev_ifindex, port->interface);
    port->merit = 2 * rate_of(facts) + !ethernet;
    port->gid_index = gid.gid_index;
    port->pkey_index = pkey_index;
    port->message_max = facts->max_msg_sz;
    port->address = (struct fab_port_address){
        .gid = {ip, ethernet ? fab_interfaces_prefix_of(&ip) : SUBNET_PREFIX_BITS},
        .name_hash = (uint16_t)fab_hash_text(0, port->name),
        .lid = facts->lid,
        .partition = pkey & PKEY_PARTITION,
        .mtu = facts->active_mtu,
        .ethernet = ethernet,
        .roce_v1 = gid.gid_type == IBV_GID_TYPE_ROCE_V1,
        .needs_grh = ethernet || (facts->flags & IBV_QPF_GRH_REQUIRED),
        .limited_member = !(pkey & PKEY_FULL_MEMBER),
    };
    port->tables_known = true;
    describe(port, &gid, pkey);
    return FAB_OK;
}

fab_status fab_port_inspect(struct fab_port *port)
{
    struct ibv_port_attr facts;
    if ((errno = ibv_query_port(port->device, port->number, &facts)))
        return fab_fail_errno("%s cannot be queried", port->name);
    if (facts.state != IBV_PORT_ACTIVE) {
        port->tables_known = false;
        return fab_fail(FAB_ERR_SYSTEM, "the state of %s is \"%s\"", port->name,
                        ibv_port_state_str(facts.state));
    }
    if (port->tables_known && facts.lid == port->address.lid &&
        facts.active_mtu == port->address.mtu)
        return FAB_OK;
    return read_tables(port, &facts);
}
