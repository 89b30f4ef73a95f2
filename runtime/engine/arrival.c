#include "runtime/engine/arrival.h"

#include "runtime/engine/health/notice.h"
#include "runtime/engine/progress.h"

#include <math.h>

/* No communicator has this id, short of a collision of 64-bit hashes. */
#define BELFRY_SEGMENT UINT64_MAX

struct arrival {
    fab_request request;
    struct fab_segment belfry;
    int64_t owner_leaves_at;
};

static struct fab_segment *belfry_of(const fab_request *request)
{
    return &fab_container_of(request, struct arrival, request)->belfry;
}

static void start(fab_request *request)
{
    fab_recorder_note_other(request);
    fab_request_activate(request);
    fab_segment_request(&request->comm->engine->net, belfry_of(request));
}

/* The owner stays for a moment while others have yet to ask. So a rank that dies as soon as its own
 * start-up is over fails their first call, which they can recover from, and not their start-up. */
static bool advance(fab_request *request)
{
    const struct arrival *arrival = fab_container_of(request, struct arrival, request);
    fab_watchdog_check_segment(request->comm, &arrival->belfry);
    if (!arrival->belfry.memory ||
        (fab_segment_is_on_offer(&request->comm->engine->net, BELFRY_SEGMENT) &&
         fab_clock_now() < arrival->owner_leaves_at))
        return false;
    fab_request_finish(request);
    return true;
}

static void stop(fab_request *request)
{
    if (request->failed)
        fab_segment_release(belfry_of(request));
}

static void find_blockers(const fab_request *request, struct fab_blockers *blockers)
{
    fab_blockers_add(blockers, belfry_of(request)->owner, false);
}

fab_status fab_arrive(fab_comm *world)
{
    static const struct fab_request_ops ops = {start, advance, stop, find_blockers, NULL, NULL};
    struct fab_engine *engine = world->engine;
    struct fab_net *net = &engine->net;
    const struct fab_layout *layout = &net->roster.layout;
    if (net->size == 1 || !net->roster.machine.shared_memory)
        return FAB_OK;

    int owner = fab_layout_local_ranks(layout, net->rank)[0], fd = -1;
    struct arrival arrival = {
        {&ops, world, .timeout = owner == net->rank ? INFINITY : engine->settings.timeout,
         .name = "fab_init"},
        {BELFRY_SEGMENT, fab_net_belfry_bytes(net), owner,
         .sharers = fab_layout_local_size(layout, net->rank),
         .descriptor = engine->settings.loans ? &fd : NULL},
        fab_clock_now() + fab_patience(engine),
    };
    fab_list_init(&arrival.request.node);
    world->arriving = true;
    fab_progress_start(&arrival.request);
    fab_progress_wait(&arrival.request);
    world->arriving = false;
    FAB_TRY(fab_progress_collect(&arrival.request));
    fab_net_share_belfry(net, arrival.belfry.memory);
    fab_commons_open(&engine->commons, fd, net->bell, arrival.belfry.sharers);
    return FAB_OK;
}
