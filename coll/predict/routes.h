/* Shortest paths through a fabric, to one leaf at a time. A cable whose rate is 0 is down.
 *
 * A link is one direction of a host's port or of a cable. Ports come first, each as the link up
 * and then the link down; then cables, each from its end 0 and then from its end 1. */
#ifndef FAB_COLL_PREDICT_ROUTES_H
#define FAB_COLL_PREDICT_ROUTES_H

#include "topo/fabric/fabric.h"

static inline int fab_link_count(const struct fab_fabric *fabric)
{
    return 2 * (fabric->port_count + fabric->cable_count);
}

struct fab_link_view {
    const char *from, *to;
    bool of_host;
    double rate;
};

struct fab_link_view fab_link_view(const struct fab_fabric *fabric, int link);

struct fab_routes {
    const struct fab_fabric *fabric;
    int leaf; /* where they lead now, or -1 */
    int reached;
    int *nearest_first; /* the `reached` switches that have a path */
    /* By switch: */
    int *distance;            /* in cables; -1 without a path */
    int *first_exit, *onward; /* its stretch of `exits` begins with `onward` that lead nearer */
    int *exits;               /* links, counted from the first cable's */
};

fab_status fab_routes_init(struct fab_routes *routes, const struct fab_fabric *fabric);
void fab_routes_destroy(struct fab_routes *routes);

/* Leads the routes to port `to`, and counts the links on the way from port `from`. Fails, naming
 * the two hosts, if there is no way. */
fab_status fab_routes_find(struct fab_routes *routes, int from, int to, int *hops);

/* Adds `bytes` to each cable's link in `loads` along the path that `flow` hashes to. */
void fab_routes_hash(const struct fab_routes *routes, int from_switch, uint64_t flow, double bytes,
                     double *loads);

/* Takes all the bytes `waiting` at each switch to the leaf, split evenly at every choice. */
void fab_routes_spray(const struct fab_routes *routes, double *waiting, double *loads);

#endif
