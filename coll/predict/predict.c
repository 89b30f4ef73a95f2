#include "coll/predict/predict.h"

#include "base/status.h"

#include <math.h>
#include <stdlib.h>

/* Of a call that moves in turns, so many stand for them all. */
enum { TURNS_ROUTED_MAX = 32, ALL_TURNS = -1 };

struct tally {
    const struct fab_traffic *traffic;
    const struct fab_site *site;
    struct fab_prediction *prediction;
    int turn;
    struct fab_routes routes;
    struct fab_inbox inbox;
    double *sent;    /* by rank */
    double *waiting; /* by switch: bytes to spray to the present leaf */
    double slow_received;
};

/* A stand-in for a rank's address, which does not change when the hosts are listed otherwise. */
static uint64_t address_of(const struct tally *tally, int rank)
{
    return (uint64_t)tally->site->port_of[rank] << 32 |
           fab_layout_local_index(tally->traffic->problem.layout, rank);
}

static fab_status route(struct tally *tally, int sender, int receiver, double bytes)
{
    const struct fab_site *site = tally->site;
    struct fab_prediction *prediction = tally->prediction;
    int from = site->port_of[sender], to = site->port_of[receiver], hops;
    const struct fab_fabric_port *source = &site->fabric->ports[from];
    const struct fab_fabric_port *target = &site->fabric->ports[to];
    if (source->host == target->host)
        return FAB_OK;

    FAB_TRY(fab_routes_find(&tally->routes, from, to, &hops));
    prediction->most_hops = (int)fab_max(prediction->most_hops, hops);
    prediction->network_bytes += bytes;
    prediction->spine_bytes += source->leaf != target->leaf ? bytes : 0;
    prediction->cross_rail_bytes += source->rail != target->rail ? bytes : 0;
    prediction->loads[2 * from] += bytes;
    prediction->loads[2 * to + 1] += bytes;
    if (site->sprays) {
        tally->waiting[source->leaf] += bytes;
    } else {
        uint64_t flow = fab_hash(fab_hash(fab_hash(0, site->hash_seed), address_of(tally, sender)),
                                 address_of(tally, receiver));
        fab_routes_hash(&tally->routes, source->leaf, flow, bytes, prediction->loads);
    }
    return FAB_OK;
}

static fab_status route_to_leaf(struct tally *tally, int leaf)
{
    const struct fab_site *site = tally->site;
    struct fab_inbox *inbox = &tally->inbox;
    for (int rank = 0; rank < tally->traffic->problem.layout->size; rank++) {
        if (site->fabric->ports[site->port_of[rank]].leaf != leaf)
            continue;
        if (tally->turn != ALL_TURNS) {
            const struct fab_plan *plan = &tally->traffic->plans[0][rank];
            FAB_TRY(route(tally, fab_plan_peer(plan, &plan->steps->receive, tally->turn), rank,
                          (double)tally->traffic->problem.bytes));
            continue;
        }
        fab_inbox_fill(inbox, tally->traffic, rank, FAB_ALL_VARIANTS);
        for (int i = 0; i < inbox->count; i++) {
            int sender = inbox->senders[i];
            tally->sent[sender] += inbox->bytes[sender];
            tally->slow_received += rank == site->slow_rank ? inbox->bytes[sender] : 0;
            FAB_TRY(route(tally, sender, rank, inbox->bytes[sender]));
        }
    }
    if (site->sprays && tally->routes.leaf == leaf)
        fab_routes_spray(&tally->routes, tally->waiting, tally->prediction->loads);
    return FAB_OK;
}

static fab_status load_links(struct tally *tally)
{
    const struct fab_site *site = tally->site;
    const struct fab_fabric *fabric = site->fabric;
    struct fab_prediction *prediction = tally->prediction;
    int ranks = tally->traffic->problem.layout->size;

    prediction->loads = calloc(fab_link_count(fabric), sizeof(double));
    tally->sent = calloc(ranks, sizeof(double));
    tally->waiting = calloc(fabric->switch_count, sizeof(double));
    if (!prediction->loads || !tally->sent || !tally->waiting)
        return fab_fail_memory("the prediction");
    FAB_TRY(fab_routes_init(&tally->routes, fabric));
    FAB_TRY(fab_inbox_init(&tally->inbox, ranks));
    for (int leaf = 0; leaf < fabric->switch_count; leaf++)
        if (fabric->switches[leaf].host_ports > 0)
            FAB_TRY(route_to_leaf(tally, leaf));

    for (int rank = 0; rank < ranks; rank++)
        prediction->bytes_per_rank = fmax(prediction->bytes_per_rank, tally->sent[rank]);
    if (site->slow_rank >= 0)
        prediction->busiest_seconds = fab_wire_seconds(
            fmax(tally->sent[site->slow_rank], tally->slow_received), site->slow_rate);
    for (int link = 0; link < fab_link_count(fabric); link++)
        if (prediction->loads[link] > 0)
            prediction->busiest_seconds =
                fmax(prediction->busiest_seconds,
                     fab_wire_seconds(prediction->loads[link], fab_link_view(fabric, link).rate));
    return FAB_OK;
}

static fab_status tally_turn(const struct fab_traffic *traffic, const struct fab_site *site,
                             int turn, struct fab_prediction *prediction)
{
    *prediction = (struct fab_prediction){0};
    struct tally tally = {traffic, site, prediction, .turn = turn};
    fab_status status = load_links(&tally);
    fab_routes_destroy(&tally.routes);
    fab_inbox_destroy(&tally.inbox);
    free(tally.sent);
    free(tally.waiting);
    return status;
}

/* Each turn lasts as long as its own busiest link needs, and that is not always the same link. */
static fab_status time_turns(const struct fab_traffic *traffic, const struct fab_site *site,
                             double *seconds)
{
    int turns = traffic->problem.layout->size - 1, routed = (int)fab_min(turns, TURNS_ROUTED_MAX);
    *seconds = 0;
    for (int i = 0; i < routed; i++) {
        struct fab_prediction turn;
        fab_status status = tally_turn(traffic, site, (2 * i + 1) * turns / (2 * routed), &turn);
        free(turn.loads);
        FAB_TRY(status);
        *seconds += turn.busiest_seconds * turns / routed;
    }
    return FAB_OK;
}

/* The most hosts that a rank sends to and receives from in one step. */
static int changing_peers(const struct fab_traffic *traffic)
{
    const struct fab_layout *layout = traffic->problem.layout;
    int peers = 1;
    for (int rank = 0; rank < layout->size; rank++) {
        const struct fab_plan *plan = &traffic->plans[0][rank];
        for (const struct fab_step *step = plan->steps; step < plan->steps + plan->step_count;
             step++)
            if (step->kind == FAB_EXCHANGE && !step->serial && step->send.blocks.count > 0 &&
                step->receive.blocks.count > 0 && step->send.peer.stride != 0)
                peers = (int)fab_max(peers, fab_min(step->repeats, layout->hosts - 1));
    }
    return peers;
}

/* Unless they move in turns, such ranks drift apart, so that messages queue on some links while
 * others stand idle. The share that this adds falls with the messages under way on a link. Its
 * factor of a half is fitted to TCP in netlab. */
static fab_status time_links(const struct fab_traffic *traffic, const struct fab_site *site,
                             double busiest, double *seconds)
{
    int peers = changing_peers(traffic);
    if (peers > 1 && traffic->slicing.in_turns) {
        FAB_TRY(time_turns(traffic, site, seconds));
        *seconds = fmax(*seconds, busiest);
        return FAB_OK;
    }
    size_t messages = traffic->slicing.window *
                      fab_divide_up(traffic->problem.layout->most_local, site->fabric->rails);
    *seconds = busiest * (1 + (1 - 1.0 / peers) / 2 / (double)messages);
    return FAB_OK;
}

fab_status fab_predict(const struct fab_traffic *traffic, const struct fab_site *site,
                       struct fab_prediction *prediction)
{
    double on_links;
    FAB_TRY(tally_turn(traffic, site, ALL_TURNS, prediction));
    FAB_TRY(time_links(traffic, site, prediction->busiest_seconds, &on_links));
    FAB_TRY(fab_predict_slice(traffic, site, &prediction->slice_seconds));

    /* Slices finish `gap` apart at best, and none starts until the one a window before it ends. */
    double gap = on_links / traffic->slices;
    double first = prediction->slice_seconds = fmax(prediction->slice_seconds, gap);
    double windows = floor((traffic->slices - 1) / traffic->slicing.window);
    prediction->seconds = first + windows * fmax(first, traffic->slicing.window * gap) +
                          (traffic->slices - 1 - windows * traffic->slicing.window) * gap;
    return FAB_OK;
}
