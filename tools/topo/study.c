#include "tools/topo/study.h"

#include "tools/common/units.h"

#include <stdio.h>
#include <stdlib.h>

fab_status topo_study_init(struct topo_study *study, const struct topo_job *job,
                           const struct fab_algorithm *algorithm)
{
    *study = (struct topo_study){0};
    FAB_TRY(fab_traffic_init(&study->traffic, &job->problem, algorithm));
    FAB_TRY(fab_predict(&study->traffic, &job->site, &study->prediction));
    return fab_figures_find(&study->figures, &study->traffic, &job->site);
}

void topo_study_destroy(struct topo_study *study)
{
    fab_figures_destroy(&study->figures);
    free(study->prediction.loads);
    fab_traffic_destroy(&study->traffic);
}

struct topo_figure_totals topo_figure_totals(const struct fab_figure *figure)
{
    struct topo_figure_totals totals = {0};
    for (int i = 0; i < figure->edge_count; i++) {
        const struct fab_edge *edge = &figure->edges[i];
        totals.edges += edge->hops > 0;
        totals.spine_edges += edge->hops > 2;
        totals.hops += edge->hops;
        totals.depth = (int)fab_max(totals.depth, edge->depth);
        totals.cross_rail_bytes += edge->crosses_rails ? edge->bytes : 0;
    }
    return totals;
}

struct topo_caption topo_figure_caption(const struct topo_study *study, int index)
{
    const struct fab_figure *figure = &study->figures.items[index];
    struct topo_figure_totals totals = topo_figure_totals(figure);
    struct topo_caption caption;
    int length = snprintf(caption.name, sizeof caption.name, "%s %d",
                          figure->is_ring ? "ring" : "tree", index);
    if (figure->rail >= 0)
        snprintf(caption.name + length, sizeof caption.name - length, " on rail %d", figure->rail);
    snprintf(caption.facts, sizeof caption.facts,
             "%d hops; %d of %d edges over the spines; %s across rails", totals.hops,
             totals.spine_edges, totals.edges, tool_bytes(totals.cross_rail_bytes).text);
    return caption;
}
