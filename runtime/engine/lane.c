#include "runtime/engine/lane.h"

#include "runtime/engine/health/mismatch.h"
#include "runtime/engine/meeting.h"
#include "runtime/engine/piece.h"

void fab_lane_mismatch(const struct fab_lane *lane, const struct fab_signature *ours, int rank,
                       const struct fab_signature *theirs)
{
    const fab_request *request = &lane->call->request;
    fab_mismatch_report(request->comm, request->call, ours, rank, theirs);
}

static void fold(const struct fab_lane *lane, const struct fab_step *step, struct fab_piece piece)
{
    const struct fab_move *move = &step->move;
    const void **operands = lane->call->request.comm->engine->operands;
    for (int row = 0; row < step->operands; row++)
        if (row != step->own_row)
            operands[row] = fab_piece_address(lane, &move->from, row, piece);
    operands[step->own_row] = fab_piece_address(lane, &move->with, 0, piece);

    void **copies = lane->call->request.comm->engine->copies;
    for (int i = 0; i < step->copies; i++)
        copies[i] = fab_piece_address(lane, &step->copy, i, piece);

    const struct fab_schedule *schedule = lane->call->schedule;
    bool streams = !lane->plan->staged && schedule->streams && move->into.memory == FAB_OUTPUT;
    int fused = step->copies > 0 && !(streams && step->copy.memory == FAB_LOANED_OUTPUT);
    struct fab_fold job = {fab_piece_address(lane, &move->into, 0, piece), fused ? copies[0] : NULL,
                           operands, step->operands, .count = piece.count};
    if (streams) {
        fab_reduction_fold_past_cache(&schedule->reduction, &job, copies + fused,
                                      step->copies - fused);
        return;
    }
    if (lane->plan->staged)
        fab_reduction_fold_partials(&schedule->reduction, &job);
    else
        fab_reduction_fold_elements(&schedule->reduction, &job);
    for (int i = fused; i < step->copies; i++)
        fab_copy(copies[i], job.result, piece.count * schedule->unit_bytes, false);
}

static void apply(const struct fab_lane *lane, const struct fab_step *step, int repeat,
                  struct fab_piece piece)
{
    const struct fab_reduction *reduction = &lane->call->schedule->reduction;
    if (step->kind == FAB_FOLD) {
        fold(lane, step, piece);
        return;
    }
    struct fab_place place = fab_piece_place(lane, &step->move.from, repeat, piece);
    if (place.memory == FAB_LOAN && !fab_loan_is_in_commons(lane, place.row)) {
        fab_loan_pull(lane, place.row, place.offset,
                      fab_piece_address(lane, &step->move.into, repeat, piece),
                      piece.count * lane->call->schedule->unit_bytes);
        return;
    }
    const char *from = fab_place_address(lane, place);
    if (step->kind == FAB_MOVE)
        fab_piece_store(lane, &step->move, repeat, piece, 0, from, piece.count);
    else if (step->kind == FAB_LOAD)
        fab_reduction_load(reduction, fab_piece_address(lane, &step->move.into, repeat, piece),
                           from, piece.count);
    else
        fab_reduction_store(reduction, fab_piece_address(lane, &step->move.into, repeat, piece),
                            from, piece.count);
}

static void run_local(const struct fab_lane *lane, const struct fab_step *step)
{
    for (int repeat = 0; repeat < step->repeats; repeat++) {
        struct fab_range range = fab_span_at(lane->plan, &step->move.blocks, repeat);
        for (int index = 0; index < range.count;) {
            struct fab_piece piece = fab_piece_at(lane, &step->move, range, index);
            if (piece.count > 0)
                apply(lane, step, repeat, piece);
            index += piece.blocks;
        }
    }
}

/* Does up to `bytes` more of an independent step. Returns whether there was any left. */
static bool copy_on(struct fab_lane *lane, const struct fab_step *step, size_t bytes)
{
    const struct fab_move *move = &step->move;
    size_t unit = lane->call->schedule->unit_bytes;
    struct fab_piece piece = fab_piece_at(lane, move, fab_span_at(lane->plan, &move->blocks, 0), 0);
    size_t count = fab_min(piece.count - lane->copied, bytes / unit);
    if (count == 0)
        return false;
    fab_piece_store(lane, move, 0, piece, lane->copied,
                    fab_piece_address(lane, &move->from, 0, piece) + lane->copied * unit, count);
    lane->copied += count;
    return true;
}

/* A lane that moves in turns has no other beside it to use the time that it waits. */
static bool work_ahead(struct fab_lane *lane)
{
    const struct fab_step *next = lane->step + 1;
    return lane->call->schedule->slicing.in_turns &&
           next != lane->plan->steps + lane->plan->step_count && next->independent &&
           copy_on(lane, next, FAB_CHUNK_BYTES);
}

static bool agrees(const struct fab_lane *lane, const struct fab_flag *flag, int rank)
{
    const fab_request *request = &lane->call->request;
    if (flag->call != (uint32_t)request->call) {
        fab_error_set("rank %d is in call #%u, %s, but rank %d is in call #%u, %s: they disagreed "
                      "in an earlier one",
                      request->comm->engine->net.rank, (unsigned)request->call,
                      fab_signature_name(request->signature).text, rank, flag->call,
                      fab_signature_name(&flag->signature).text);
        fab_mismatch_suspect(request->comm, request->call, rank);
    } else if (!fab_signature_equal(&flag->signature, request->signature)) {
        fab_lane_mismatch(lane, request->signature, rank, &flag->signature);
    } else {
        return true;
    }
    return false;
}

static enum fab_progress await_rows(struct fab_lane *lane)
{
    const struct fab_step *step = lane->step;
    struct fab_board *board = lane->call->request.comm->board;
    enum fab_progress progress = FAB_STUCK;
    int looks = lane->unannounced ? fab_meeting_quick_looks(board) : 0;
    for (; lane->awaited < step->repeats; lane->awaited++, progress = FAB_MOVED) {
        int row = lane->awaited_row = fab_walk_at(step->move.peer, lane->awaited), phase;
        if (row == board->row)
            continue;
        const struct fab_flag *flag =
            fab_meeting_watch(lane, board, row, step->phase, &phase, &looks);
        if (!flag || !agrees(lane, flag, board->ranks[row]) || phase < step->phase)
            return progress;
    }
    lane->awaited = 0;
    lane->awaited_row = -1;
    return FAB_DONE;
}

static enum fab_progress signal_phase(struct fab_lane *lane)
{
    struct fab_board *board = lane->call->request.comm->board;
    if (lane->has_pen)
        fab_board_drop_pen(board);
    lane->has_pen = false;
    if (!lane->signalled)
        fab_meeting_introduce(lane, board);
    /* What was read may be spoilt. The lane stays here until the cause of the recall arrives. */
    else if (lane->plan->borrows && (lane->awaited_row = fab_board_find_recall(board)) >= 0)
        return FAB_STUCK;
    fab_board_signal(board, &lane->turn, lane->step->phase);
    lane->signalled = lane->unannounced = true;
    return FAB_DONE;
}

static enum fab_progress borrow(struct fab_lane *lane)
{
    fab_comm *comm = lane->call->request.comm;
    enum fab_offer lent = fab_loans_in_common(lane, comm->board);
    if (lent < lane->plan->borrows) {
        lane->plan = &lane->call->schedule->plans[fab_variant_for(lent)];
        lane->step = lane->plan->steps;
        return FAB_MOVED;
    }
    fab_status status = fab_loans_view(lane, comm, lent);
    if (status != FAB_OK) {
        fab_comm_fail(comm, status);
        return FAB_STUCK;
    }
    if (lent < FAB_LENDS_BOTH)
        return FAB_DONE;
    lane->has_pen = fab_board_take_pen(comm->board);
    if (lane->has_pen)
        return FAB_DONE;
    lane->awaited_row = fab_board_find_recall(comm->board);
    return FAB_STUCK;
}

static enum fab_progress run_step(struct fab_lane *lane)
{
    switch (lane->step->kind) {
    case FAB_EXCHANGE:
        return fab_lane_exchange(lane);
    case FAB_AGGREGATE:
        return fab_lane_aggregate(lane);
    case FAB_AWAIT:
        return await_rows(lane);
    case FAB_SIGNAL:
        return signal_phase(lane);
    case FAB_BORROW:
        return borrow(lane);
    default:
        if (lane->copied > 0)
            copy_on(lane, lane->step, SIZE_MAX);
        else
            run_local(lane, lane->step);
        lane->copied = 0;
        return FAB_DONE;
    }
}

void fab_lane_measure(struct fab_lane *lane)
{
    const struct fab_schedule *schedule = lane->call->schedule;
    const struct fab_slicing *slicing = &schedule->slicing;
    bool odd = schedule->alternates && lane->slice % 2;
    lane->plan = &schedule->plans[odd ? FAB_ODD : fab_variant_for(lane->call->lends)];
    lane->chunk = lane->slice + 1 == slicing->slices ? slicing->last_chunk : slicing->chunk;
    lane->slot_bytes = lane->chunk * schedule->unit_bytes;
    lane->start = lane->slice * slicing->chunk * (schedule->is_vector ? lane->plan->blocks : 1);
    lane->length = schedule->shape.count - lane->start;
}

static bool take_turn(struct fab_lane *lane)
{
    const struct fab_call *call = lane->call;
    const struct fab_schedule *schedule = call->schedule;
    if (!schedule->uses_board)
        return true;
    struct fab_board *board = call->request.comm->board;
    lane->awaited_row =
        fab_board_begin(board, call->first_turn + lane->slice, schedule->board_bytes, &lane->turn);
    if (lane->awaited_row >= 0)
        return false;
    fab_board_look_ahead(board, &lane->turn, schedule->board_bytes);
    return true;
}

static void go_to_first_step(struct fab_lane *lane)
{
    fab_lane_measure(lane);
    lane->step = lane->plan->steps;
    lane->signalled = lane->unannounced = lane->has_pen = false;
    lane->copied = 0;
    lane->awaited = lane->sending.repeat = lane->receiving.repeat = 0;
}

/* The routine had the turn, so taking it cannot fail. */
void fab_lane_resume(struct fab_lane *lane)
{
    const struct fab_bookmark *bookmark = lane->call->bookmark;
    bool was_sending = lane->sending.open;
    fab_lane_assign(lane, 0);
    take_turn(lane);
    go_to_first_step(lane);
    for (; lane->step < lane->plan->steps + bookmark->step; lane->step++)
        lane->signalled |= lane->step->kind == FAB_SIGNAL;
    lane->unannounced = lane->signalled;
    lane->sending.open = was_sending;
    lane->sending.repeat = bookmark->sent;
    lane->receiving.repeat = bookmark->received;
}

enum fab_progress fab_lane_advance(struct fab_lane *lane)
{
    bool moved = !lane->step;
    if (!lane->step) {
        if (!take_turn(lane))
            return FAB_STUCK;
        go_to_first_step(lane);
    }

    for (; lane->step != lane->plan->steps + lane->plan->step_count; lane->step++, moved = true) {
        enum fab_progress progress = run_step(lane);
        if (progress == FAB_DONE)
            continue;
        /* Announcing takes a fence. Left until now, it does not hold up the look at others' flags.
         */
        if (lane->unannounced)
            fab_board_announce(lane->call->request.comm->board);
        lane->unannounced = false;
        return moved || (progress == FAB_STUCK && work_ahead(lane)) ? FAB_MOVED : progress;
    }
    if (lane->call->schedule->uses_board)
        fab_board_finish(lane->call->request.comm->board, &lane->turn);
    return FAB_DONE;
}
