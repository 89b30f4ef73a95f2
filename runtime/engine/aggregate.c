/* The aggregate step: one operation for the aggregators, or else the plan's own fall-back. */
#include "runtime/engine/piece.h"

static char *address_in(const struct fab_lane *lane, const struct fab_area *area,
                        struct fab_piece piece)
{
    return area->memory == FAB_NOWHERE || piece.count == 0
               ? NULL
               : fab_piece_address(lane, area, 0, piece);
}

static fab_status submit(struct fab_lane *lane)
{
    const struct fab_call *call = lane->call;
    const struct fab_schedule *schedule = call->schedule;
    const struct fab_step *step = lane->step;
    struct fab_range range = fab_span_at(lane->plan, &step->send.blocks, 0);
    struct fab_piece piece = fab_piece_at(lane, &step->send, range, 0);
    bool partials = lane->plan->staged && step->send.from.memory != FAB_INPUT;
    lane->op = (struct fab_offload_op){
        .signature = call->signature,
        .call = (uint32_t)call->request.call,
        .operand = address_in(lane, &step->send.from, piece),
        .result = address_in(lane, &step->receive.into, piece),
        .count = piece.count,
        .unit_bytes = partials ? schedule->unit_bytes : schedule->element_bytes,
        .wide_bytes = fab_max(schedule->reduction.wide_bytes, schedule->element_bytes),
        .partials = partials,
        /* Where there are as many columns as trees, each column keeps to one, and so to a rail. */
        .spread = (lane->slice * lane->plan->blocks + range.start) / range.count,
        .timeout = call->request.timeout,
    };
    return fab_offload_submit(call->request.comm->offload, &lane->op);
}

static void set_offloading(struct fab_lane *lane, bool offloading)
{
    lane->offloading = offloading;
    if (lane->call->schedule->slicing.slices > 1)
        lane->call->request.comm->engine->streaming_lanes += offloading ? 1 : -1;
}

void fab_lane_cancel_aggregate(struct fab_lane *lane)
{
    fab_offload_cancel(&lane->op);
    set_offloading(lane, false);
}

enum fab_progress fab_lane_aggregate(struct fab_lane *lane)
{
    struct fab_call *call = lane->call;
    fab_comm *comm = call->request.comm;
    bool moved = !lane->offloading;
    if (!lane->offloading) {
        /* Lanes get here in any order, but all members must submit in the same. */
        if (call->first_offload + lane->slice != comm->offloads_submitted)
            return FAB_STUCK;
        fab_status status = submit(lane);
        if (status != FAB_OK) {
            fab_comm_fail(comm, status);
            return FAB_STUCK;
        }
        comm->offloads_submitted++;
        set_offloading(lane, true);
    }
    if (lane->op.state == FAB_OFFLOAD_RUNNING)
        moved |= fab_offload_advance(&lane->op);
    if (lane->op.state == FAB_OFFLOAD_RUNNING)
        return moved ? FAB_MOVED : FAB_STUCK;

    set_offloading(lane, false);
    if (lane->op.state == FAB_OFFLOAD_DONE) {
        call->transports |= fab_offload_transport(&lane->op);
        lane->step = &lane->plan->steps[lane->plan->fallback_end - 1];
    } else {
        call->declined = true;
        if (call->schedule->uses_board)
            fab_board_post_decline(comm->board);
    }
    return FAB_DONE;
}
