/* Which ports can reach each other, and how their packets are addressed. */
#include "runtime/link/verbs/port.h"

#include "base/clock.h"

/* DSCP 26 with ECN, the class that RoCE fabrics make lossless by convention. */
enum { ROCE_TRAFFIC_CLASS = 106 };

enum { ACK_TICK_NANOSECONDS = 4096, ACK_TRIES = 7, ACK_TIMEOUT_LEAST = 14, ACK_TIMEOUT_MOST = 20 };

static bool can_reach(const struct fab_port_address *a, const struct fab_port_address *b)
{
    if (a->ethernet != b->ethernet || a->partition != b->partition ||
        (a->limited_member && b->limited_member))
        return false;
    return !a->ethernet || (a->roce_v1 == b->roce_v1 &&
                            IN6_IS_ADDR_V4MAPPED(&a->gid.ip) == IN6_IS_ADDR_V4MAPPED(&b->gid.ip) &&
                            IN6_IS_ADDR_LINKLOCAL(&a->gid.ip) == IN6_IS_ADDR_LINKLOCAL(&b->gid.ip));
}

static bool share_subnet(const struct fab_port_address *a, const struct fab_port_address *b)
{
    return fab_address_shares_subnet(&a->gid, &b->gid.ip) &&
           fab_address_shares_subnet(&b->gid, &a->gid.ip);
}

/* On one subnet, as all of an InfiniBand fabric mostly is, like names are the best sign of a rail.
 */
int fab_verbs_pair_merit(const struct fab_port_address *a, const struct fab_port_address *b)
{
    return can_reach(a, b) ? 1 + 2 * share_subnet(a, b) + (a->name_hash == b->name_hash) : 0;
}

int fab_port_traffic_class(const struct fab_port *port)
{
    if (port->settings->traffic_class != FAB_SETTING_AUTO)
        return port->settings->traffic_class;
    return port->address.ethernet ? ROCE_TRAFFIC_CLASS : 0;
}

int fab_port_service_level(const struct fab_port *port)
{
    return port->settings->service_level == FAB_SETTING_AUTO ? 0 : port->settings->service_level;
}

/* The device should have made all its tries by the time that the path is given up for silent. */
int fab_port_ack_timeout(const struct fab_port *port)
{
    if (port->settings->ack_timeout != FAB_SETTING_AUTO)
        return port->settings->ack_timeout;
    int64_t ticks =
        fab_clock_from_seconds(port->settings->path_timeout) / ACK_TRIES / ACK_TICK_NANOSECONDS;
    return (int)fab_clamp(fab_log2_floor(ticks + 1), ACK_TIMEOUT_LEAST, ACK_TIMEOUT_MOST);
}

/* The source port is the label's low 14 bits, xored with its high 6. The top bit is set because
 * label 0 would leave the choice to the driver. */
uint32_t fab_flow_label(uint32_t random, int copy)
{
    return 1U << 19 | ((random * FAB_QUEUE_PAIRS_MAX + copy) & 0x3fff);
}

struct ibv_ah_attr fab_port_route(const struct fab_port *port,
                                  const struct fab_port_address *remote, uint32_t flow_label)
{
    const struct fab_port_address *local = &port->address;
    struct ibv_ah_attr route = {.dlid = local->ethernet ? 0 : remote->lid,
                                .sl = fab_port_service_level(port),
                                .port_num = port->number};
    if (local->needs_grh || remote->needs_grh || !share_subnet(local, remote)) {
        route.is_global = 1;
        route.grh = (struct ibv_global_route){
            .flow_label = local->ethernet ? flow_label : 0,
            .sgid_index = port->gid_index,
            .hop_limit = UINT8_MAX,
            .traffic_class = fab_port_traffic_class(port),
        };
        memcpy(&route.grh.dgid, &remote->gid.ip, sizeof route.grh.dgid);
    }
    return route;
}
