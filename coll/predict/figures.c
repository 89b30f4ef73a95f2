/* Each rank is given one peer: its parent, or the next in its ring. If no message passes between
 * any other two ranks, then following those peers leads either to a root or round a ring. */
#include "coll/predict/figures.h"

#include "base/status.h"

#include <stdlib.h>

struct search {
    const struct fab_traffic *traffic;
    const struct fab_site *site;
    struct fab_figures *figures;
    int ranks, edges_used;
    struct fab_edge *edges[2]; /* by variant and rank */
    int *first_child, *sibling;
    bool *seen;
    bool two_way; /* some message goes against its edge, as in a tree but never in a ring */
    struct fab_inbox inbox;
    struct fab_routes routes;
};

/* A broadcast comes from the parent. Otherwise the first message goes to it, unless that is already
 * an answer, as at the root of an allreduce. */
static int peer_of(const struct search *search, const struct fab_plan *plan)
{
    bool downwards = search->traffic->problem.collective == FAB_BROADCAST;
    for (int i = 0; i < plan->step_count; i++) {
        const struct fab_step *step = &plan->steps[i];
        const struct fab_move *move = downwards ? &step->receive : &step->send;
        if (step->kind != FAB_EXCHANGE || move->blocks.count == 0)
            continue;
        int peer = fab_plan_peer(plan, move, 0);
        for (const struct fab_step *earlier = plan->steps; earlier < step; earlier++)
            if (earlier->kind == FAB_EXCHANGE && earlier->receive.blocks.count > 0 &&
                fab_plan_peer(plan, &earlier->receive, 0) == peer)
                return -1;
        return peer;
    }
    return -1;
}

/* Returns false if a message follows no edge. */
static bool weigh_edges(struct search *search, int variant, struct fab_edge *edges)
{
    struct fab_inbox *inbox = &search->inbox;
    search->two_way = false;
    for (int rank = 0; rank < search->ranks; rank++) {
        fab_inbox_fill(inbox, search->traffic, rank, variant);
        for (int i = 0; i < inbox->count; i++) {
            int sender = inbox->senders[i];
            if (edges[sender].to != rank && edges[rank].to != sender)
                return false;
            search->two_way |= edges[sender].to != rank;
            edges[edges[sender].to == rank ? sender : rank].bytes += inbox->bytes[sender];
        }
    }
    return true;
}

static fab_status append(struct search *search, struct fab_figure *figure, struct fab_edge edge,
                         int depth)
{
    const struct fab_site *site = search->site;
    int from = site->port_of[edge.from], to = edge.to < 0 ? from : site->port_of[edge.to];
    const struct fab_fabric_port *ports = site->fabric->ports;
    if (ports[from].host != ports[to].host) {
        FAB_TRY(fab_routes_find(&search->routes, from, to, &edge.hops));
        edge.crosses_rails = ports[from].rail != ports[to].rail;
        if (ports[from].rail != figure->rail || edge.crosses_rails)
            figure->rail = -1;
    }
    edge.depth = depth + (edge.hops > 0);
    search->seen[edge.from] = true;
    figure->edges[figure->edge_count++] = edge;
    search->edges_used++;
    return FAB_OK;
}

static fab_status trace(struct search *search, const struct fab_edge *edges, int first)
{
    const struct fab_site *site = search->site;
    struct fab_figure *figure = &search->figures->items[search->figures->count++];
    *figure = (struct fab_figure){
        .is_ring = edges[first].to >= 0,
        .rail = site->fabric->ports[site->port_of[first]].rail,
        .edges = search->figures->edges + search->edges_used,
    };
    if (figure->is_ring) {
        for (int rank = first; !search->seen[rank]; rank = edges[rank].to)
            FAB_TRY(append(search, figure, edges[rank], 0));
        return FAB_OK;
    }
    FAB_TRY(append(search, figure, edges[first], 0));
    for (int i = 0; i < figure->edge_count; i++)
        for (int child = search->first_child[figure->edges[i].from]; child >= 0;
             child = search->sibling[child])
            FAB_TRY(append(search, figure, edges[child], figure->edges[i].depth));
    return FAB_OK;
}

static fab_status trace_all(struct search *search, const struct fab_edge *edges)
{
    const int *order = search->traffic->problem.layout->order;
    for (int rank = 0; rank < search->ranks; rank++) {
        search->first_child[rank] = -1;
        search->seen[rank] = false;
    }
    for (int place = search->ranks - 1; place >= 0; place--) {
        int rank = order[place], parent = edges[rank].to;
        if (parent >= 0) {
            search->sibling[rank] = search->first_child[parent];
            search->first_child[parent] = rank;
        }
    }
    for (int place = 0; place < search->ranks; place++)
        if (edges[order[place]].to < 0 && search->first_child[order[place]] >= 0)
            FAB_TRY(trace(search, edges, order[place]));

    if (search->two_way)
        return FAB_OK;
    for (int place = 0; place < search->ranks; place++)
        if (!search->seen[order[place]] && edges[order[place]].to >= 0)
            FAB_TRY(trace(search, edges, order[place]));
    return FAB_OK;
}

static fab_status search_all(struct search *search)
{
    const struct fab_traffic *traffic = search->traffic;
    FAB_TRY(fab_inbox_init(&search->inbox, search->ranks));
    FAB_TRY(fab_routes_init(&search->routes, search->site->fabric));

    bool alike = true;
    for (int variant = 0; variant < traffic->variants; variant++) {
        for (int rank = 0; rank < search->ranks; rank++) {
            int peer = peer_of(search, &traffic->plans[variant][rank]);
            search->edges[variant][rank] = (struct fab_edge){rank, .to = peer};
            alike &= peer == search->edges[0][rank].to;
        }
    }
    for (int variant = 0; variant < (alike ? 1 : 2); variant++)
        if (weigh_edges(search, alike ? FAB_ALL_VARIANTS : variant, search->edges[variant]))
            FAB_TRY(trace_all(search, search->edges[variant]));
    return FAB_OK;
}

fab_status fab_figures_find(struct fab_figures *figures, const struct fab_traffic *traffic,
                            const struct fab_site *site)
{
    size_t ranks = traffic->problem.layout->size;
    *figures = (struct fab_figures){0, calloc(ranks, sizeof *figures->items),
                                    calloc(2 * ranks, sizeof *figures->edges)};
    struct search search = {
        .traffic = traffic,
        .site = site,
        .figures = figures,
        .ranks = (int)ranks,
        .edges = {calloc(ranks, sizeof(struct fab_edge)), calloc(ranks, sizeof(struct fab_edge))},
        .first_child = calloc(ranks, sizeof(int)),
        .sibling = calloc(ranks, sizeof(int)),
        .seen = calloc(ranks, sizeof(bool)),
    };
    fab_status status = figures->items && figures->edges && search.edges[0] && search.edges[1] &&
                                search.first_child && search.sibling && search.seen
                            ? search_all(&search)
                            : fab_fail_memory("the rings and trees");
    fab_inbox_destroy(&search.inbox);
    fab_routes_destroy(&search.routes);
    free(search.edges[0]);
    free(search.edges[1]);
    free(search.first_child);
    free(search.sibling);
    free(search.seen);
    return status;
}

void fab_figures_destroy(struct fab_figures *figures)
{
    free(figures->items);
    free(figures->edges);
}
