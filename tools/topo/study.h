/* What `fabtopo plan` has found out about one algorithm. */
#ifndef FAB_TOOLS_TOPO_STUDY_H
#define FAB_TOOLS_TOPO_STUDY_H

#include "coll/predict/figures.h"

struct topo_study {
    struct fab_traffic traffic;
    struct fab_prediction prediction;
    struct fab_figures figures;
};

/* Over the edges between hosts. */
struct topo_figure_totals {
    int edges, spine_edges, hops, depth;
    double cross_rail_bytes;
};

static inline struct topo_figure_totals topo_figure_totals(const struct fab_figure *figure)
{
    struct topo_figure_totals totals = {0};
    for (const struct fab_edge *edge = figure->edges; edge < figure->edges + figure->edge_count;
         edge++) {
        totals.edges += edge->hops > 0;
        totals.spine_edges += edge->hops > 2;
        totals.hops += edge->hops;
        totals.depth = (int)fab_max(totals.depth, edge->depth);
        totals.cross_rail_bytes += edge->crosses_rails ? edge->bytes : 0;
    }
    return totals;
}

#endif
