#include "runtime/engine/call.h"

#include "runtime/engine/health/counts.h"
#include "runtime/engine/loan.h"

#include <stdlib.h>

/* Calls of one communicator that have lanes at once, which bounds its scratch memory. The others
 * queue. All ranks start calls in the same order, so the oldest always has lanes everywhere. */
enum { RUNNING_CALLS_MAX = 4 };

static struct fab_call *call_of(const fab_request *request)
{
    return fab_container_of(request, struct fab_call, request);
}

static fab_status reserve_turns(struct fab_call *call)
{
    fab_comm *comm = call->request.comm;
    struct fab_board *board = comm->board;
    if (!board)
        FAB_TRY(fab_board_create(&comm->engine->net, comm->id, &comm->layout, comm->members,
                                 comm->rank, &board));
    comm->board = board;
    call->first_turn = board->turns;
    board->turns += call->schedule->slicing.slices;
    call->transports |= board->rows > 1 ? FAB_TRANSPORT_SHM : 0;
    return FAB_OK;
}

static fab_status equip(struct fab_call *call)
{
    const struct fab_schedule *schedule = call->schedule;
    fab_comm *comm = call->request.comm;
    if (schedule->uses_board)
        FAB_TRY(reserve_turns(call));
    if (schedule->plans->fallback_end > 0) {
        call->first_offload = comm->offloads_reserved;
        comm->offloads_reserved += schedule->slicing.slices;
    }
    if (schedule->lane_scratch > 0 && !call->scratch.memory)
        FAB_TRY(fab_scratch_take(&comm->engine->spare_scratch,
                                 schedule->window * schedule->lane_scratch, &call->scratch));

    for (int i = 0; i < schedule->window; i++) {
        struct fab_lane *lane = &call->lanes[i];
        lane->call = call;
        lane->scratch =
            call->scratch.memory ? call->scratch.memory + i * schedule->lane_scratch : NULL;
        if (call->bookmark)
            fab_lane_resume(lane);
        else
            fab_lane_assign(lane, i);
    }
    call->lanes_left = schedule->window;
    call->has_lanes = true;
    comm->running_calls++;
    return FAB_OK;
}

static void run(struct fab_call *call)
{
    fab_request_activate(&call->request);
    fab_status status = equip(call);
    if (status != FAB_OK)
        fab_comm_fail(call->request.comm, status);
}

static void start(fab_request *request)
{
    struct fab_call *call = call_of(request);
    fab_comm *comm = request->comm;
    if (!call->bookmark) {
        fab_recorder_note(&comm->engine->recorder, &call->signature, comm->id,
                          (int64_t)comm->calls + 1);
        fab_call_number(call, comm);
        fab_loan_offer(call, comm);
        call->scratch = (struct fab_scratch){0};
        call->transports = 0;
    }
    request->call = comm->calls;
    request->signature = &call->signature;
    if (call->tables)
        fab_counts_note(call);
    call->has_lanes = call->declined = false;
    if (comm->running_calls < RUNNING_CALLS_MAX)
        run(call);
    else
        fab_request_park(request, &comm->queued_calls);
}

/* A rank that carries no column hears of a fall-back only through the board. */
static const char *algorithm_of(const struct fab_call *call)
{
    const struct fab_schedule *schedule = call->schedule;
    bool declined =
        schedule->fallback_name &&
        (schedule->plans->fallback_end > 0 ? call->declined
                                           : fab_board_was_declined(call->request.comm->board));
    return declined ? schedule->fallback_name : schedule->algorithm_name;
}

static bool advance(fab_request *request)
{
    struct fab_call *call = call_of(request);
    const struct fab_schedule *schedule = call->schedule;
    bool moved = false;
    for (struct fab_lane *lane = call->lanes; lane < call->lanes + schedule->window; lane++) {
        if (lane->slice >= schedule->slicing.slices)
            continue;
        enum fab_progress progress = fab_lane_advance(lane);
        moved |= progress != FAB_STUCK;
        if (progress == FAB_DONE) {
            fab_lane_assign(lane, lane->slice + schedule->window);
            call->lanes_left -= lane->slice >= schedule->slicing.slices;
        }
    }
    if (call->lanes_left == 0) {
        request->comm->last_algorithm = algorithm_of(call);
        request->comm->last_transports = call->transports;
        fab_request_finish(request);
    }
    return moved;
}

static void stop(fab_request *request)
{
    struct fab_call *call = call_of(request);
    fab_comm *comm = request->comm;
    if (!call->has_lanes)
        return;
    for (int i = 0; i < call->schedule->window && call->lanes_left > 0; i++) {
        if (call->lanes[i].receiving.open)
            fab_inflow_cancel(&call->lanes[i].in);
        if (call->lanes[i].sending.open)
            fab_outflow_cancel(&call->lanes[i].out);
        if (call->lanes[i].offloading)
            fab_lane_cancel_aggregate(&call->lanes[i]);
    }
    if (call->lends && call->lanes_left > 0)
        fab_loan_recall(call);
    if (call->scratch.memory)
        fab_scratch_return(&comm->engine->spare_scratch, call->scratch);

    comm->running_calls--;
    if (comm->status == FAB_OK && !fab_list_empty(&comm->queued_calls))
        run(call_of(fab_container_of(comm->queued_calls.next, fab_request, node)));
}

static void find_blockers(const fab_request *request, struct fab_blockers *blockers)
{
    const struct fab_call *call = call_of(request);
    for (int i = 0; call->has_lanes && i < call->schedule->window; i++) {
        const struct fab_lane *lane = &call->lanes[i];
        const struct fab_board *board = request->comm->board;
        if (lane->awaited_row >= 0 && lane->awaited_row != board->row)
            fab_blockers_add(blockers, board->ranks[lane->awaited_row], true);
        if (lane->receiving.open && !fab_inflow_done(&lane->in))
            fab_blockers_add(blockers, lane->in.flow.peer->rank, false);
        if (lane->sending.open)
            fab_blockers_add(blockers, lane->out.flow.peer->rank, false);
        if (lane->offloading)
            fab_blockers_add(blockers, fab_offload_blocker(&lane->op), false);
    }
}

static void dismantle(fab_request *request)
{
    fab_schedule_release(call_of(request)->schedule);
    free(call_of(request)->tables);
}

const struct fab_request_ops fab_call_ops = {start, advance, stop, find_blockers, NULL, dismantle};
