#include "topo/aggregation.h"

#include "base/integer.h"
#include "base/status.h"
#include "topo/fabric/fabric.h"

#include <stdlib.h>
#include <strings.h>

struct roots {
    int count;
    int list[FAB_TREES_MAX];
};

struct tree {
    int root, levels;
    int children[FAB_AGGREGATORS_MAX];
    int child_of_root[FAB_AGGREGATORS_MAX];
};

static int members_on(const struct fab_forest *forest, int leaf)
{
    int count = 0;
    for (int member = 0; leaf != FAB_NO_LEAF && member < forest->members; member++)
        count += forest->leaves[member] == leaf;
    return count;
}

static int merit_as_root(const struct fab_forest *forest, int site)
{
    int leaf = forest->sites[site].leaf, members = members_on(forest, leaf);
    return members == forest->members ? 3 : leaf == FAB_NO_LEAF ? 2 : members > 0;
}

static struct roots find_roots(const struct fab_forest *forest)
{
    struct roots roots = {0};
    for (int site = 0, best = 0; site < forest->site_count; site++) {
        int merit = merit_as_root(forest, site);
        if (merit > best) {
            best = merit;
            roots.count = 0;
        }
        if (merit == best && roots.count < FAB_TREES_MAX)
            roots.list[roots.count++] = site;
    }
    return roots;
}

/* Among the sites of one leaf, or among the spines, the same turn means the same rail. */
static int turn_of(const struct fab_forest *forest, int site, int *turns)
{
    int turn = *turns = 0;
    for (int other = 0; other < forest->site_count; other++) {
        bool alike = forest->sites[other].leaf == forest->sites[site].leaf;
        turn += alike && other < site;
        *turns += alike;
    }
    return turn;
}

/* A leaf with one member, or with the root on it, has nothing to gain from a level of its own. */
static bool gathers(const struct fab_forest *forest, int root, int site)
{
    int leaf = forest->sites[site].leaf, turns, root_turn = turn_of(forest, root, &turns);
    int turn = turn_of(forest, site, &turns);
    return leaf != forest->sites[root].leaf && turn == root_turn % turns &&
           members_on(forest, leaf) > 1;
}

/* Sets each member's key to be equal where members meet below the root. */
static struct tree grow(const struct fab_forest *forest, int root, int member,
                        struct fab_branch *branch, uint64_t *keys)
{
    struct tree tree = {root, .levels = 1};
    bool gathering[FAB_AGGREGATORS_MAX];
    for (int site = 0; site < forest->site_count; site++)
        gathering[site] = gathers(forest, root, site);

    for (int each = 0; each < forest->members; each++) {
        int parent = root;
        for (int site = 0; site < forest->site_count; site++)
            if (gathering[site] && forest->sites[site].leaf == forest->leaves[each])
                parent = site;
        if (parent != root && tree.children[parent] == 0) {
            tree.child_of_root[parent] = tree.children[root]++;
            tree.levels = 2;
        }
        if (each == member)
            branch->own = (struct fab_berth){parent, .child = tree.children[parent]};
        tree.children[parent]++;
        keys[each] = parent == root ? FAB_AGGREGATORS_MAX + each : parent;
    }

    int parent = branch->own.aggregator;
    branch->own.children = tree.children[parent];
    branch->above = (struct fab_berth){parent == root ? FAB_NO_AGGREGATOR : root,
                                       tree.child_of_root[parent], tree.children[root]};
    branch->levels = tree.levels;
    return tree;
}

static fab_status check_order(const uint64_t *keys, int members, bool *keeps_order)
{
    struct fab_layout groups;
    FAB_TRY(fab_layout_init(&groups, members, keys, NULL));
    *keeps_order &= fab_layout_follows_rank_tree(&groups);
    fab_layout_destroy(&groups);
    return FAB_OK;
}

fab_status fab_forest_plan(const struct fab_forest *forest, int member,
                           struct fab_aggregation *aggregation,
                           struct fab_branch branches[FAB_TREES_MAX])
{
    uint64_t *keys = malloc(forest->members * sizeof *keys);
    if (!keys)
        return fab_fail_memory("the trees of aggregators");
    struct roots roots = find_roots(forest);
    *aggregation = (struct fab_aggregation){roots.count, .keeps_order = roots.count > 0};

    size_t links[FAB_AGGREGATORS_MAX] = {0}; /* over all trees */
    fab_status status = FAB_OK;
    for (int index = 0; index < roots.count && status == FAB_OK; index++) {
        struct tree tree = grow(forest, roots.list[index], member, &branches[index], keys);
        aggregation->levels = (int)fab_max(aggregation->levels, tree.levels);
        for (int site = 0; site < forest->site_count; site++) {
            aggregation->fan_in = (int)fab_max(aggregation->fan_in, tree.children[site]);
            links[site] += tree.children[site] + (tree.children[site] > 0 && site != tree.root);
            size_t load = 100 * links[site] * forest->rails /
                          (roots.count * fab_max(forest->sites[site].capacity, 1));
            aggregation->load_percent = (int)fab_max(aggregation->load_percent, load);
        }
        status = check_order(keys, forest->members, &aggregation->keeps_order);
    }
    free(keys);
    return status;
}

static bool hangs_on(const struct fab_fabric *fabric, int host, int leaf)
{
    for (int port = 0; host >= 0 && port < fabric->hosts[host].port_count; port++)
        if (fabric->hosts[host].ports[port].leaf == leaf)
            return true;
    return false;
}

int fab_fabric_find_beside(const struct fab_fabric *fabric, const char *name,
                           const char *const *hosts, int host_count)
{
    int named_host = fab_fabric_find_host(fabric, name);
    for (int leaf = 0; leaf < fabric->switch_count; leaf++) {
        if (strcasecmp(fabric->switches[leaf].name, name) != 0 &&
            !hangs_on(fabric, named_host, leaf))
            continue;
        for (int host = 0; host < host_count; host++)
            if (hangs_on(fabric, fab_fabric_find_host(fabric, hosts[host]), leaf))
                return host;
    }
    return -1;
}
