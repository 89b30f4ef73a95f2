#include "runtime/engine/routine.h"

#include "runtime/engine/call.h"
#include "runtime/engine/meeting.h"
#include "runtime/engine/piece.h"
#include "runtime/engine/progress.h"

#include <stdlib.h>

/* With more ranks, the flags cost so much that interpreting the plan is lost among them. */
enum { ROWS_MAX = 256 };

/* It looks for longer than a lane, which has others to make room for: a few misses between sockets.
 */
enum { PATIENCE = 8 };

/* Ranks in step may never wait, and yet their receives must be matched. */
enum { ROUTINES_PER_PASS = 128 };

enum verb { COPY, FOLD, INTRODUCE, SIGNAL, AWAIT, BORROW, CHECK_LOANS, NOTE, END };

/* A routine is an array of these, with the operands of its folds after it. */
struct fab_action {
    enum verb verb;
    int step;
    size_t count; /* bytes to copy, or elements to fold */
    struct fab_place from, into, copy;
    const struct fab_place *operands;
    int phase, first_row, rows;
};

/* ---- Writing one down. A first pass has nowhere to write, and only counts. ---- */

struct writer {
    struct fab_lane lane;
    struct fab_action *actions;
    struct fab_place *operands;
    int action_count, operand_count;
    bool introduced, noted;
};

static void add(struct writer *writer, struct fab_action action)
{
    action.step = (int)(writer->lane.step - writer->lane.plan->steps);
    if (writer->actions)
        writer->actions[writer->action_count] = action;
    writer->action_count++;
}

static void add_piece(struct writer *writer, int repeat, struct fab_piece piece)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_step *step = lane->step;
    struct fab_action action = {.verb = COPY,
                                .count = piece.count * lane->call->schedule->unit_bytes,
                                .from = fab_piece_place(lane, &step->move.from, repeat, piece),
                                .into = fab_piece_place(lane, &step->move.into, repeat, piece)};
    if (step->kind == FAB_FOLD) {
        struct fab_place *operands =
            writer->operands ? writer->operands + writer->operand_count : NULL;
        for (int row = 0; operands && row < step->operands; row++)
            operands[row] = row == step->own_row
                                ? fab_piece_place(lane, &step->move.with, 0, piece)
                                : fab_piece_place(lane, &step->move.from, row, piece);
        writer->operand_count += step->operands;
        action.verb = FOLD;
        action.count = piece.count;
        action.copy = fab_piece_place(lane, &step->copy, 0, piece);
        action.operands = operands;
        action.rows = step->operands;
    }
    add(writer, action);
}

static void add_pieces(struct writer *writer)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_move *move = &lane->step->move;
    for (int repeat = 0; repeat < lane->step->repeats; repeat++) {
        struct fab_range range = fab_span_at(lane->plan, &move->blocks, repeat);
        for (int index = 0; index < range.count;) {
            struct fab_piece piece = fab_piece_at(lane, move, range, index);
            if (piece.count > 0)
                add_piece(writer, repeat, piece);
            index += piece.blocks;
        }
    }
}

/* The journal is written while the others' flags are on their way, where it costs no time. */
static void add_note(struct writer *writer)
{
    if (!writer->noted)
        add(writer, (struct fab_action){.verb = NOTE});
    writer->noted = true;
}

static void add_step(struct writer *writer)
{
    const struct fab_step *step = writer->lane.step;
    if (step->kind == FAB_SIGNAL) {
        if (writer->introduced && writer->lane.plan->borrows)
            add(writer, (struct fab_action){.verb = CHECK_LOANS});
        add(writer,
            (struct fab_action){writer->introduced ? SIGNAL : INTRODUCE, .phase = step->phase});
        writer->introduced = true;
    } else if (step->kind == FAB_AWAIT) {
        add_note(writer);
        add(writer, (struct fab_action){AWAIT, .phase = step->phase,
                                        .first_row = step->move.peer.first, .rows = step->repeats});
    } else if (step->kind == FAB_BORROW) {
        add(writer, (struct fab_action){.verb = BORROW});
    } else {
        add_pieces(writer);
    }
}

static void add_plan(struct writer *writer, struct fab_call *call)
{
    struct fab_lane *lane = &writer->lane;
    lane->call = call;
    fab_lane_measure(lane);
    const struct fab_step *end = lane->plan->steps + lane->plan->step_count;
    for (lane->step = lane->plan->steps; lane->step < end; lane->step++)
        add_step(writer);
    add_note(writer);
    add(writer, (struct fab_action){.verb = END});
}

/* NULL without memory. */
__attribute__((cold, noinline)) static struct fab_action *write_routine(struct fab_call *call)
{
    struct writer counter = {0};
    add_plan(&counter, call);
    struct fab_action *actions = malloc(counter.action_count * sizeof *actions +
                                        counter.operand_count * sizeof(struct fab_place));
    if (actions)
        add_plan(&(struct writer){.actions = actions,
                                  .operands = (void *)(actions + counter.action_count)},
                 call);
    return actions;
}

__attribute__((cold, noinline)) static bool suits(const struct fab_schedule *schedule)
{
    const struct fab_plan *plan = schedule->plans;
    bool suited = schedule->uses_board && schedule->slicing.slices == 1 &&
                  schedule->lane_scratch == 0 && !schedule->slicing.pulled &&
                  !schedule->shape.uneven && !schedule->shape.on_hosts &&
                  plan->layout->hosts == 1 && plan->layout->size <= ROWS_MAX;
    for (const struct fab_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        suited &= step->kind == FAB_SIGNAL || step->kind == FAB_AWAIT || step->kind == FAB_FOLD ||
                  (step->kind == FAB_MOVE && step->move.with_side == FAB_ALONE);
    return suited;
}

/* ---- Running one ---- */

static void fold(const struct fab_lane *lane, const struct fab_action *action,
                 const void **operands)
{
    for (int row = 0; row < action->rows; row++)
        operands[row] = fab_place_address(lane, action->operands[row]);
    void *copy = action->copy.memory == FAB_NOWHERE ? NULL : fab_place_address(lane, action->copy);
    fab_reduction_fold_elements(&lane->call->schedule->reduction,
                                &(struct fab_fold){fab_place_address(lane, action->into), copy,
                                                   operands, action->rows, .count = action->count});
}

static bool await(const struct fab_lane *lane, const struct fab_action *action,
                  struct fab_board *board)
{
    const struct fab_call *call = lane->call;
    int looks = PATIENCE * fab_meeting_quick_looks(board), row = action->first_row, phase;
    for (int left = action->rows; left > 0; left--, row = row + 1 < board->rows ? row + 1 : 0) {
        if (row == board->row)
            continue;
        const struct fab_flag *flag;
        while (!(flag = fab_board_look(board, &lane->turn, row, &phase)) || phase < action->phase)
            if (looks-- <= 0)
                return false;
        if (flag->call != (uint32_t)call->request.call ||
            !fab_signature_equal(&flag->signature, &call->signature))
            return false;
    }
    return true;
}

/* Returns the action at which it stopped. */
static const struct fab_action *perform(const struct fab_action *action, struct fab_lane *lane,
                                        fab_comm *comm)
{
    struct fab_board *board = comm->board;
    const struct fab_call *call = lane->call;
    for (;; action++) {
        switch (action->verb) {
        case COPY:
            fab_copy(fab_place_address(lane, action->into), fab_place_address(lane, action->from),
                     action->count, false);
            break;
        case FOLD:
            fold(lane, action, comm->engine->operands);
            break;
        case INTRODUCE:
            fab_meeting_introduce(lane, board);
            fab_board_signal(board, &lane->turn, action->phase);
            break;
        case SIGNAL:
            fab_board_signal(board, &lane->turn, action->phase);
            break;
        case AWAIT:
            if (!await(lane, action, board))
                return action;
            break;
        case BORROW:
            if (!fab_loans_stand(lane, board) || fab_loans_view(lane, comm) != FAB_OK)
                return action;
            break;
        case CHECK_LOANS:
            if (fab_board_find_recall(board) >= 0)
                return action;
            break;
        case NOTE:
            fab_recorder_note(&comm->engine->recorder, &call->schedule->signature, comm->id,
                              (int64_t)comm->calls);
            break;
        case END:
            return action;
        }
    }
}

/* Anything that a request would have to see to first. */
static bool has_other_business(const fab_comm *comm)
{
    return comm->status != FAB_OK || !fab_list_empty(&comm->engine->active) || !comm->board ||
           (FAB_RECORDS && comm->engine->recorder.trace) ||
           !fab_list_empty(&comm->engine->net.notices);
}

bool fab_routine_try(fab_comm *comm, struct fab_call *call)
{
    struct fab_schedule *schedule = call->schedule;
    if (schedule->for_routines != FAB_SUITED) {
        if (schedule->for_routines == FAB_UNTRIED)
            schedule->for_routines = suits(schedule) ? FAB_SUITED : FAB_UNSUITED;
        return false;
    }
    if (++comm->engine->routines % ROUTINES_PER_PASS == 0)
        fab_progress_poll(comm->engine);
    if (has_other_business(comm))
        return false;

    struct fab_board *board = comm->board;
    struct fab_lane *lane = call->lanes;
    fab_loan_offer(call, comm);
    struct fab_action **routine = &schedule->routines[call->lends];
    if ((!*routine && !(*routine = write_routine(call))) ||
        fab_board_begin(board, board->turns, schedule->board_bytes, &lane->turn) >= 0)
        return false;

    lane->call = call;
    call->request.comm = comm;
    fab_call_number(call, comm);
    const struct fab_action *last = perform(*routine, lane, comm);
    if (last->verb != END) {
        call->steps_done = last->step;
        return false;
    }
    board->turns++;
    fab_board_finish(board, &lane->turn);
    fab_recorder_count_end(&comm->engine->recorder);
    comm->last_algorithm = schedule->algorithm_name;
    comm->last_transports = FAB_TRANSPORT_SHM;
    return true;
}
