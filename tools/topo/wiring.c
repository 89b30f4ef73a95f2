#include "tools/topo/wiring.h"

#include "base/integer.h"
#include "base/text.h"
#include "launcher/support.h"
#include "tools/common/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_RATE 400e9

struct fab_fabric *topo_wiring_make(const char *const *hosts, int count,
                                    struct topo_blueprint blueprint)
{
    struct fab_fabric *fabric = fab_allocate(1, sizeof *fabric);
    int rails = blueprint.rails;
    int leaves = rails * (int)fab_divide_up(count, blueprint.hosts_per_leaf);
    char name[32];
    for (int leaf = 0; leaf < leaves; leaf++) {
        snprintf(name, sizeof name, "leaf%d", leaf);
        tool_require(fab_fabric_add_switch(fabric, name, NULL));
    }
    for (int spine = 0; leaves > 1 && spine < blueprint.spines; spine++) {
        snprintf(name, sizeof name, "spine%d", spine);
        tool_require(fab_fabric_add_switch(fabric, name, NULL));
        for (int leaf = 0; leaf < leaves; leaf++)
            tool_require(fab_fabric_add_cable(
                fabric, (struct fab_fabric_cable){.ends = {leaves + spine, leaf}}));
    }
    for (int host = 0; host < count; host++) {
        for (int rail = 0; rail < rails; rail++) {
            int leaf = host / blueprint.hosts_per_leaf * rails + rail;
            tool_require(fab_fabric_add_port(
                fabric, hosts[host], (struct fab_fabric_port){.named = true, .leaf = leaf}));
        }
    }
    tool_require(fab_fabric_finish(fabric));
    return fabric;
}

/* The end in the lower tier, or -1. */
static int lower_end(const struct fab_fabric *fabric, const struct fab_fabric_cable *cable)
{
    int first = fabric->switches[cable->ends[0]].tier;
    int second = fabric->switches[cable->ends[1]].tier;
    return first == second ? -1 : second < first;
}

void topo_wiring_set_rates(struct fab_fabric *fabric, struct topo_rates rates)
{
    double *below = fab_allocate(fabric->switch_count, sizeof *below);
    int *uplinks = fab_allocate(fabric->switch_count, sizeof *uplinks);
    double link = rates.link ? rates.link : DEFAULT_RATE;
    for (int i = 0; i < fabric->port_count; i++) {
        struct fab_fabric_port *port = &fabric->ports[i];
        if (rates.link || !port->rate)
            port->rate = link;
        below[port->leaf] += port->rate;
    }
    for (int i = 0; i < fabric->cable_count; i++) {
        struct fab_fabric_cable *cable = &fabric->cables[i];
        int low = lower_end(fabric, cable);
        if (rates.spine_link)
            cable->rate = rates.spine_link;
        if (low >= 0)
            uplinks[cable->ends[low]]++;
        else if (!cable->rate)
            cable->rate = link;
    }

    for (int tier = 0; tier < FAB_FABRIC_TIERS; tier++) {
        double ratio = tier == 0 ? rates.oversubscription : 0;
        for (int i = 0; i < fabric->cable_count; i++) {
            struct fab_fabric_cable *cable = &fabric->cables[i];
            int low = lower_end(fabric, cable), child = cable->ends[low > 0];
            if (low < 0 || fabric->switches[child].tier != tier)
                continue;
            if (ratio || !cable->rate)
                cable->rate = below[child] / uplinks[child] / (ratio ? ratio : 1);
            below[cable->ends[!low]] += cable->rate;
        }
    }
    free(below);
    free(uplinks);
}

static bool is_called(const struct fab_fabric *fabric, int index, const char *name)
{
    return strcasecmp(fabric->switches[index].name, name) == 0 ||
           strcasecmp(fabric->switches[index].id, name) == 0;
}

/* The rate of a link that is still up between `near`, of either kind, and the switch `far`. */
static double *find_link(struct fab_fabric *fabric, const char *near, const char *far)
{
    int host = fab_fabric_find_host(fabric, near);
    for (int i = 0; host >= 0 && i < fabric->hosts[host].port_count; i++) {
        struct fab_fabric_port *port = &fabric->hosts[host].ports[i];
        if (port->rate > 0 && is_called(fabric, port->leaf, far))
            return &port->rate;
    }
    for (int i = 0; i < fabric->cable_count; i++) {
        struct fab_fabric_cable *cable = &fabric->cables[i];
        if (cable->rate > 0 && is_called(fabric, cable->ends[0], near) &&
            is_called(fabric, cable->ends[1], far))
            return &cable->rate;
    }
    return NULL;
}

void topo_wiring_fail_links(struct fab_fabric *fabric, const char *list)
{
    char *copy = fab_copy(list);
    for (char *rest = copy; rest;) {
        char *pair = fab_text_trim(strsep(&rest, ","));
        double *rate = NULL;
        /* A switch's name may have slashes of its own. */
        for (char *slash = pair; !rate && (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            rate = find_link(fabric, pair, slash + 1);
            rate = rate ? rate : find_link(fabric, slash + 1, pair);
        }
        if (!rate)
            tool_refuse("--fail-link has \"%.200s\", but needs the two ends of a link that is up, "
                        "as in leaf0/spine1 or host3/leaf0",
                        pair);
        *rate = 0;
    }
    free(copy);
}
