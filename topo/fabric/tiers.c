/* Finds how high each switch is, and which switches belong together. */
#include "topo/fabric/parts.h"

#include <stdlib.h>

enum { TOP = FAB_FABRIC_TIERS - 1 };

static void measure_from_hosts(struct fab_fabric *fabric)
{
    struct fab_fabric_switch *switches = fabric->switches;
    for (int i = 0; i < fabric->switch_count; i++)
        switches[i].tier = switches[i].host_ports ? 0 : TOP;
    for (int tier = 0; tier < TOP; tier++) {
        for (int i = 0; i < fabric->cable_count; i++) {
            const int *ends = fabric->cables[i].ends;
            for (int end = 0; end < 2; end++)
                if (switches[ends[end]].tier == tier && switches[ends[!end]].tier > tier)
                    switches[ends[!end]].tier = tier + 1;
        }
    }
}

/* In a tree of uneven depth, the root is near some leaf and yet above every other switch. */
static void lift_parents(struct fab_fabric *fabric)
{
    for (int tier = 0; tier < TOP; tier++) {
        for (int i = 0; i < fabric->cable_count; i++) {
            const struct fab_fabric_cable *cable = &fabric->cables[i];
            struct fab_fabric_switch *parent = &fabric->switches[cable->ends[0]];
            if (cable->descends && fabric->switches[cable->ends[1]].tier == tier &&
                parent->tier <= tier)
                parent->tier = tier + 1;
        }
    }
}

static int root_of(int *parents, int member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

fab_status fab_fabric_find_tiers(struct fab_fabric *fabric)
{
    measure_from_hosts(fabric);
    lift_parents(fabric);

    struct fab_fabric_switch *switches = fabric->switches;
    int *parents = calloc(fabric->switch_count, sizeof *parents);
    if (!parents)
        return fab_fail_memory("the fabric");
    for (int i = 0; i < fabric->switch_count; i++)
        parents[i] = switches[i].group[0] = i;
    for (int tier = 1; tier <= TOP; tier++) {
        for (int i = 0; i < fabric->cable_count; i++) {
            const int *ends = fabric->cables[i].ends;
            if (switches[ends[0]].tier <= tier && switches[ends[1]].tier <= tier) {
                int root = root_of(parents, ends[0]);
                parents[root_of(parents, ends[1])] = root;
            }
        }
        for (int i = 0; i < fabric->switch_count; i++)
            switches[i].group[tier] = root_of(parents, i);
    }
    free(parents);
    return FAB_OK;
}
