#include "coll/predict/predict.h"

#include "base/status.h"

#include <math.h>
#include <stdlib.h>

struct tally {
    const struct fab_traffic *traffic;
    const struct fab_site *site;
    struct fab_prediction *prediction;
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

/* The most hosts that a rank sends to and receives from in one step, each turn at its own pace. */
static int free_running_peers(const struct fab_traffic *traffic)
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

/* Such ranks drift apart, so that messages queue at some hosts while others' links stand idle. In a
 * closed network of like queues, with m messages to a queue, that adds 1/m to the time. A host has
 * two queues, out and in, and one time in `peers` a message meets only its own kind. */
static double drift_seconds(const struct fab_traffic *traffic, const struct fab_site *site,
                            const double *loads)
{
    const struct fab_fabric *fabric = site->fabric;
    double busiest = 0;
    for (int link = 0; link < 2 * fabric->port_count; link++)
        if (loads[link] > 0)
            busiest = fmax(busiest, fab_wire_seconds(loads[link], fabric->ports[link / 2].rate));
    size_t messages =
        site->window * fab_divide_up(traffic->problem.layout->most_local, fabric->rails);
    return busiest * 2 * (1 - 1.0 / free_running_peers(traffic)) / (double)messages;
}

fab_status fab_predict(const struct fab_traffic *traffic, const struct fab_site *site,
                       struct fab_prediction *prediction)
{
    *prediction = (struct fab_prediction){0};
    struct tally tally = {traffic, site, .prediction = prediction};
    fab_status status = load_links(&tally);
    fab_routes_destroy(&tally.routes);
    fab_inbox_destroy(&tally.inbox);
    free(tally.sent);
    free(tally.waiting);
    FAB_TRY(status);
    FAB_TRY(fab_predict_slice(traffic, site, &prediction->slice_seconds));

    /* Slices finish `gap` apart at best, and none starts until the one a window before it ends. */
    double gap = (prediction->busiest_seconds + drift_seconds(traffic, site, prediction->loads)) /
                 traffic->slices;
    double first = prediction->slice_seconds = fmax(prediction->slice_seconds, gap);
    double windows = floor((traffic->slices - 1) / site->window);
    prediction->seconds = first + windows * fmax(first, site->window * gap) +
                          (traffic->slices - 1 - windows * site->window) * gap;
    return FAB_OK;
}
