/* The rings and trees in a call's plans, found from who sends to whom. */
#ifndef FAB_COLL_PREDICT_FIGURES_H
#define FAB_COLL_PREDICT_FIGURES_H

#include "coll/predict/predict.h"

/* A member, and its edge to the next in a ring or to its parent in a tree. */
struct fab_edge {
    int from, to; /* ranks; `to` is -1 at a tree's root */
    int hops;     /* links; 0 within a host */
    int depth;    /* in a tree, the edges between hosts on the way to the root */
    bool crosses_rails;
    double bytes; /* both ways together */
};

struct fab_figure {
    bool is_ring;
    int rail; /* of all its edges between hosts, or -1 */
    int edge_count;
    struct fab_edge *edges; /* round a ring; in a tree, parents come before children */
};

struct fab_figures {
    int count;
    struct fab_figure *items;
    struct fab_edge *edges;
};

/* Finds none if the plans are of another kind, as where every rank talks to every other. Destroy
 * the result even after a failure. */
fab_status fab_figures_find(struct fab_figures *figures, const struct fab_traffic *traffic,
                            const struct fab_site *site);
void fab_figures_destroy(struct fab_figures *figures);

#endif
