/* Addresses: what a path must say, and where it leads. */
#include "tests/fake/device/parts.h"

#include <netinet/in.h>

enum { SERVICE_LEVEL_MAX = 15 };

bool fake_gid_is_hole(const union ibv_gid *gid)
{
    return gid->global.subnet_prefix == 0 && gid->global.interface_id == 0;
}

static bool is_ethernet(const struct fake_port *port)
{
    return port->facts.link_layer == IBV_LINK_LAYER_ETHERNET;
}

static bool has_gid(const struct fake_port *port, const union ibv_gid *gid)
{
    for (int index = 0; index < FAKE_GIDS; index++)
        if (!fake_gid_is_hole(gid) && memcmp(&port->gids[index].gid, gid, sizeof *gid) == 0)
            return true;
    return false;
}

static bool is_named(const struct fake_port *port, const struct ibv_ah_attr *path)
{
    return path->is_global ? has_gid(port, &path->grh.dgid) : port->facts.lid == path->dlid;
}

/* The port that the path names: one on `network` if there is any, and else one elsewhere. */
static struct fake_port *find(struct fake_fabric *fabric, const struct ibv_ah_attr *path,
                              int network)
{
    struct fake_port *found = NULL;
    for (struct fake_host *host = fabric->hosts; host < fabric->hosts + fabric->host_count; host++)
        for (int d = 0; d < host->device_count; d++)
            for (int p = 0; p < host->devices[d].facts.phys_port_cnt; p++) {
                struct fake_port *port = &host->devices[d].ports[p];
                if (is_named(port, path) && (!found || port->network == network))
                    found = port;
            }
    return found;
}

static bool is_ipv4(const union ibv_gid *gid)
{
    struct in6_addr ip;
    memcpy(&ip, gid, sizeof ip);
    return IN6_IS_ADDR_V4MAPPED(&ip);
}

static const char *flaw_of(const struct fake_port *port, const struct ibv_ah_attr *path)
{
    const struct ibv_global_route *grh = &path->grh;
    if (path->port_num != port->number)
        return "leaves by another port than its pair's";
    if (path->sl > SERVICE_LEVEL_MAX)
        return "has a service level above 15";
    if (!is_ethernet(port) && path->dlid == 0)
        return "has no LID";
    if (!path->is_global)
        return is_ethernet(port) || (port->facts.flags & IBV_QPF_GRH_REQUIRED) ? "has no GRH"
                                                                               : NULL;
    if (grh->flow_label > IB_GRH_FLOWLABEL_MASK)
        return "has a flow label of more than 20 bits";
    if (grh->hop_limit != UINT8_MAX)
        return "has a hop limit that may not get it through the routers";
    if (grh->sgid_index >= FAKE_GIDS || fake_gid_is_hole(&port->gids[grh->sgid_index].gid))
        return "starts at a hole in the GID table";
    if (is_ipv4(&port->gids[grh->sgid_index].gid) != is_ipv4(&grh->dgid))
        return "joins IPv4 to IPv6";
    return NULL;
}

int fake_route_check(const struct fake_port *port, const struct ibv_ah_attr *path)
{
    struct fake_fabric *fabric = port->device->host->fabric;
    const struct fake_port *far = find(fabric, path, port->network);
    const char *flaw = flaw_of(port, path);
    if (far && is_ethernet(far) != is_ethernet(port))
        flaw = "joins InfiniBand to Ethernet";
    if (flaw)
        return fake_violate(fabric, "a path from %s %s", port->device->verbs.name, flaw);
    /* RoCE looks up the far port's MAC address in this step. */
    bool answers =
        far && far->network == port->network && far->fault != FAKE_DOWN && port->fault != FAKE_DOWN;
    return is_ethernet(port) && !answers ? errno = ETIMEDOUT : 0;
}

struct fake_port *fake_route(const struct fake_qp *qp)
{
    const struct fake_port *port = qp->port;
    const struct ibv_ah_attr *path = &qp->attributes.ah_attr;
    struct fake_port *far = find(port->device->host->fabric, path, port->network);
    if (!far || far->network != port->network)
        return NULL;
    if (path->is_global &&
        memcmp(&port->gids[path->grh.sgid_index].gid, &qp->source, sizeof qp->source) != 0)
        return NULL;
    if (is_ethernet(port))
        return far;
    bool needs_grh =
        (far->facts.flags & IBV_QPF_GRH_REQUIRED) ||
        far->gids[0].gid.global.subnet_prefix != port->gids[0].gid.global.subnet_prefix;
    return far->facts.lid == path->dlid && (path->is_global || !needs_grh) ? far : NULL;
}
