/* Finds the rails. On a host that has them all, rail k is the k-th device, as it is in a job. A
 * host with fewer ports does not show which it lacks, so its leaves and device names must tell. */
#include "topo/fabric/parts.h"

#include <stdlib.h>

enum { DEVICE_NUMBERS = 1000 };

/* The most ports that hosts commonly have: a few storage servers with more make no rail. */
static int count_rails(const struct fab_fabric *fabric)
{
    int ports_on_hosts_of[FAB_FABRIC_RAILS_MAX + 1] = {0}, total = 0;
    bool any_named = false;
    for (int i = 0; i < fabric->port_count; i++)
        any_named |= fabric->ports[i].named;
    for (int i = 0; i < fabric->port_count; i++) {
        if (fabric->ports[i].named == any_named) {
            ports_on_hosts_of[fabric->hosts[fabric->ports[i].host].port_count]++;
            total++;
        }
    }
    int rails = FAB_FABRIC_RAILS_MAX;
    for (int ports = 0; rails > 1; rails--) {
        ports += ports_on_hosts_of[rails];
        if (4 * ports >= total)
            break;
    }
    return rails;
}

/* The rail with two thirds of the votes, or -1. */
static int elected(const int *votes, int rails)
{
    int total = 0, best = 0;
    for (int rail = 0; rail < rails; rail++) {
        total += votes[rail];
        best = votes[rail] > votes[best] ? rail : best;
    }
    return total > 0 && 3 * votes[best] >= 2 * total ? best : -1;
}

static bool is_whole(const struct fab_fabric *fabric, const struct fab_fabric_host *host)
{
    return host->port_count >= fabric->rails;
}

/* Leaves -1 where a device's name says nothing. */
static void go_by_devices(struct fab_fabric *fabric, int *votes)
{
    int rails = fabric->rails;
    for (int i = 0; i < fabric->port_count; i++) {
        struct fab_fabric_port *port = &fabric->ports[i];
        const struct fab_fabric_host *host = &fabric->hosts[port->host];
        int number = fab_fabric_device_number(port->device);
        port->rail = is_whole(fabric, host) ? (int)(port - host->ports) % rails : -1;
        if (host->port_count == rails && number >= 0)
            votes[number * rails + port->rail]++;
    }
    for (int i = 0; i < fabric->port_count; i++) {
        struct fab_fabric_port *port = &fabric->ports[i];
        int number = fab_fabric_device_number(port->device);
        if (port->rail < 0 && number >= 0)
            port->rail = elected(&votes[number * rails], rails);
    }
}

static void elect_leaves(struct fab_fabric *fabric, int *votes)
{
    int rails = fabric->rails;
    for (int i = 0; i < fabric->port_count; i++)
        if (fabric->ports[i].rail >= 0)
            votes[fabric->ports[i].leaf * rails + fabric->ports[i].rail]++;
    for (int i = 0; i < fabric->switch_count; i++)
        fabric->switches[i].rail = elected(&votes[i * rails], rails);
}

/* Devices are renumbered when one is gone, so the leaves count for more, if they are in order. */
static void go_by_leaves(const struct fab_fabric *fabric, struct fab_fabric_host *host)
{
    bool ascending = true;
    for (int i = 0, previous = -1; i < host->port_count; i++) {
        int rail = fabric->switches[host->ports[i].leaf].rail;
        ascending &= rail > previous;
        previous = rail;
    }
    uint64_t taken = 0;
    for (int i = 0; i < host->port_count; i++) {
        struct fab_fabric_port *port = &host->ports[i];
        if (ascending || port->rail < 0)
            port->rail = fabric->switches[port->leaf].rail;
        if (port->rail < 0 || (taken >> port->rail & 1))
            port->rail = __builtin_ctzll(~taken);
        taken |= UINT64_C(1) << port->rail;
    }
}

fab_status fab_fabric_find_rails(struct fab_fabric *fabric)
{
    int rails = fabric->rails = count_rails(fabric);
    int *votes = calloc((size_t)(DEVICE_NUMBERS + fabric->switch_count) * rails, sizeof *votes);
    if (!votes)
        return fab_fail_memory("the fabric");
    go_by_devices(fabric, votes);
    elect_leaves(fabric, votes + DEVICE_NUMBERS * rails);
    free(votes);

    for (int i = 0; i < fabric->host_count; i++) {
        struct fab_fabric_host *host = &fabric->hosts[i];
        if (!is_whole(fabric, host)) {
            host->fragment = !host->ports->named;
            go_by_leaves(fabric, host);
        }
    }
    return FAB_OK;
}
