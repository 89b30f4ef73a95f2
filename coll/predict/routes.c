#include "coll/predict/routes.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>

struct fab_link_view fab_link_view(const struct fab_fabric *fabric, int link)
{
    int index = link / 2, back = link % 2;
    if (index < fabric->port_count) {
        const struct fab_fabric_port *port = &fabric->ports[index];
        const char *ends[] = {port->host_name, fabric->switches[port->leaf].name};
        return (struct fab_link_view){ends[back], ends[!back], true, port->rate};
    }
    const struct fab_fabric_cable *cable = &fabric->cables[index - fabric->port_count];
    return (struct fab_link_view){fabric->switches[cable->ends[back]].name,
                                  fabric->switches[cable->ends[!back]].name, false, cable->rate};
}

static int far_end(const struct fab_routes *routes, int exit)
{
    return routes->fabric->cables[exit / 2].ends[!(exit % 2)];
}

fab_status fab_routes_init(struct fab_routes *routes, const struct fab_fabric *fabric)
{
    size_t switches = fabric->switch_count, exits = 2 * (size_t)fabric->cable_count;
    int *tables = calloc(4 * switches + 1 + exits, sizeof *tables);
    *routes = (struct fab_routes){fabric, -1, .nearest_first = tables};
    if (!tables)
        return fab_fail_memory("the routes");
    routes->distance = tables + switches;
    routes->onward = tables + 2 * switches;
    routes->first_exit = tables + 3 * switches;
    routes->exits = tables + 4 * switches + 1;

    for (size_t exit = 0; exit < exits; exit++)
        if (fabric->cables[exit / 2].rate > 0)
            routes->first_exit[fabric->cables[exit / 2].ends[exit % 2] + 1]++;
    for (size_t at = 0; at < switches; at++)
        routes->first_exit[at + 1] += routes->first_exit[at];
    for (size_t exit = 0; exit < exits; exit++) {
        int at = fabric->cables[exit / 2].ends[exit % 2];
        if (fabric->cables[exit / 2].rate > 0)
            routes->exits[routes->first_exit[at] + routes->onward[at]++] = (int)exit;
    }
    return FAB_OK;
}

void fab_routes_destroy(struct fab_routes *routes)
{
    free(routes->nearest_first);
}

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void lead_to(struct fab_routes *routes, int leaf)
{
    for (int at = 0; at < routes->fabric->switch_count; at++)
        routes->distance[at] = -1;
    routes->leaf = routes->nearest_first[0] = leaf;
    routes->distance[leaf] = 0;
    routes->reached = 1;
    for (int i = 0; i < routes->reached; i++) {
        int at = routes->nearest_first[i], onward = 0;
        int *exits = &routes->exits[routes->first_exit[at]];
        for (int e = 0; e < routes->first_exit[at + 1] - routes->first_exit[at]; e++) {
            int exit = exits[e], next = far_end(routes, exit);
            if (routes->distance[next] < 0) {
                routes->distance[next] = routes->distance[at] + 1;
                routes->nearest_first[routes->reached++] = next;
            } else if (routes->distance[next] < routes->distance[at]) {
                exits[e] = exits[onward];
                exits[onward++] = exit;
            }
        }
        /* So that a flow's path does not depend on where the routes led before. */
        qsort(exits, onward, sizeof *exits, ascending);
        routes->onward[at] = onward;
    }
}

fab_status fab_routes_find(struct fab_routes *routes, int from, int to, int *hops)
{
    const struct fab_fabric *fabric = routes->fabric;
    const struct fab_fabric_port *source = &fabric->ports[from], *target = &fabric->ports[to];
    if (routes->leaf != target->leaf)
        lead_to(routes, target->leaf);
    *hops = routes->distance[source->leaf] + 2;
    if (routes->distance[source->leaf] < 0)
        return fab_fail(FAB_ERR_SETTING,
                        "no path leads from %.100s on %.100s to %.100s on %.100s, and the plan "
                        "needs one",
                        source->host_name, fabric->switches[source->leaf].name, target->host_name,
                        fabric->switches[target->leaf].name);
    return FAB_OK;
}

void fab_routes_hash(const struct fab_routes *routes, int from_switch, uint64_t flow, double bytes,
                     double *loads)
{
    for (int at = from_switch; at != routes->leaf;) {
        int exit = routes->exits[routes->first_exit[at] + fab_hash(flow, at) % routes->onward[at]];
        loads[2 * routes->fabric->port_count + exit] += bytes;
        at = far_end(routes, exit);
    }
}

void fab_routes_spray(const struct fab_routes *routes, double *waiting, double *loads)
{
    for (int i = routes->reached - 1; i >= 0; i--) {
        int at = routes->nearest_first[i];
        for (int e = 0; e < routes->onward[at]; e++) {
            int exit = routes->exits[routes->first_exit[at] + e];
            double share = waiting[at] / routes->onward[at];
            loads[2 * routes->fabric->port_count + exit] += share;
            waiting[far_end(routes, exit)] += share;
        }
        waiting[at] = 0;
    }
}
