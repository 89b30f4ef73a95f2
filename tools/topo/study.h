/* What `fabtopo plan` has found out about one algorithm. */
#ifndef FAB_TOOLS_TOPO_STUDY_H
#define FAB_TOOLS_TOPO_STUDY_H

#include "coll/predict/figures.h"
#include "tools/topo/job.h"

struct topo_study {
    struct fab_traffic traffic;
    struct fab_prediction prediction;
    struct fab_figures figures;
};

/* Destroy it even after a failure. */
fab_status topo_study_init(struct topo_study *study, const struct topo_job *job,
                           const struct fab_algorithm *algorithm);
void topo_study_destroy(struct topo_study *study);

/* Over the edges between hosts. */
struct topo_figure_totals {
    int edges, spine_edges, hops, depth;
    double cross_rail_bytes;
};

struct topo_figure_totals topo_figure_totals(const struct fab_figure *figure);

/* As in "ring 2 on rail 2", and "20 hops; 2 of 8 edges over the spines; 0 B across rails". */
struct topo_caption {
    char name[48], facts[128];
};

struct topo_caption topo_figure_caption(const struct topo_study *study, int index);

#endif
