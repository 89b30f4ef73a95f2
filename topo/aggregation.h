/* Trees of aggregators over the members of a collective. Each tree takes a share of the data, so
 * several aggregators share the load, or each serve a rail.
 *
 * Aggregators on no leaf of the job are spines, and each is the root of a tree. Where there are
 * none, or all members are on one leaf, the leaves' own aggregators are the roots. A leaf's members
 * meet at its aggregator, if it has one, which then speaks for them to the root. */
#ifndef FAB_TOPO_AGGREGATION_H
#define FAB_TOPO_AGGREGATION_H

#include "topo/layout.h"

enum { FAB_AGGREGATORS_MAX = 64, FAB_TREES_MAX = 16, FAB_NO_LEAF = -1, FAB_NO_AGGREGATOR = -1 };

struct fab_aggregator_site {
    int leaf;     /* as in a seat, or FAB_NO_LEAF */
    int capacity; /* how many NICs' worth of traffic it can take */
};

struct fab_forest {
    const struct fab_aggregator_site *sites;
    int site_count;
    const int *leaves; /* by member, or FAB_NO_LEAF */
    int members;
    int rails; /* NICs that a member sends through at once */
};

/* What the cost model needs of a forest. All zeros if there are no aggregators. */
struct fab_aggregation {
    int trees;
    int levels;
    int fan_in;       /* the most children of any aggregator */
    int load_percent; /* how long the busiest aggregator's links take, against a member's */
    bool keeps_order; /* operands meet as in the rank tree of the members */
};

/* A place among an aggregator's children, who are folded in this order. */
struct fab_berth {
    int aggregator, child, children;
};

struct fab_branch {
    struct fab_berth own;
    struct fab_berth above; /* that of its aggregator; FAB_NO_AGGREGATOR if that is the root */
    int levels;
};

/* Sets the branch of `member` in each tree. */
fab_status fab_forest_plan(const struct fab_forest *forest, int member,
                           struct fab_aggregation *aggregation,
                           struct fab_branch branches[FAB_TREES_MAX]);

/* The first of `hosts` that hangs on the leaf switch `name`, or on the same one as the host `name`.
 * -1 if there is none. */
struct fab_fabric;
int fab_fabric_find_beside(const struct fab_fabric *fabric, const char *name,
                           const char *const *hosts, int host_count);

#endif
