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

enum verb { COPY, AIM, FOLD, INTRODUCE, SIGNAL, AWAIT, BORROW, RETURN_LOANS, NOTE, END };

/* What differs between runs is where each memory starts. Rows that trade banks move by one, the
 * even ones up and the odd ones down. Each row has two bases for its loans. */
enum { INPUT, OUTPUT, EVEN_ROWS, ODD_ROWS, LOANS, BASES = LOANS + 2 * ROWS_MAX, NOWHERE = -1 };

struct spot {
    ptrdiff_t base;
    size_t offset;
};

/* A routine is an array of these, with the operands of its folds after it. */
struct fab_action {
    enum verb verb;
    int step;
    size_t count; /* bytes to copy, or elements to fold */
    struct spot from, into, copy;
    const struct spot *operands;
    int phase, first_row, rows;
};

/* ---- Writing one down. A first pass has nowhere to write, and only counts. ---- */

struct writer {
    struct fab_lane lane;
    struct fab_action *actions;
    struct spot *operands;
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

static struct spot spot_of(const struct fab_lane *lane, const struct fab_area *area, int repeat,
                           struct fab_piece piece)
{
    struct fab_place place = fab_piece_place(lane, area, repeat, piece);
    size_t pair_bytes = 2 * fab_board_row_bytes(lane->call->schedule->board_bytes);
    switch (place.memory) {
    case FAB_INPUT:
        return (struct spot){INPUT, place.offset};
    case FAB_OUTPUT:
        return (struct spot){OUTPUT, place.offset};
    case FAB_BOARD:
        return (struct spot){EVEN_ROWS + place.row % 2, place.row / 2 * pair_bytes + place.offset};
    case FAB_LOAN:
    case FAB_LOANED_OUTPUT:
        return (struct spot){LOANS + 2 * place.row + (place.memory != FAB_LOAN), place.offset};
    default:
        return (struct spot){NOWHERE, 0};
    }
}

static void add_copy(struct writer *writer, struct fab_piece piece, struct spot from,
                     struct spot into)
{
    size_t bytes = piece.count * writer->lane.call->schedule->unit_bytes;
    add(writer, (struct fab_action){COPY, .count = bytes, .from = from, .into = into});
}

/* Its addresses are worked out before the wait for its operands, where that costs no time. */
static void add_fold(struct writer *writer, struct fab_piece piece)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_step *step = lane->step;
    struct spot *operands = writer->operands ? writer->operands + writer->operand_count : NULL;
    for (int row = 0; operands && row < step->operands; row++)
        operands[row] = row == step->own_row ? spot_of(lane, &step->move.with, 0, piece)
                                             : spot_of(lane, &step->move.from, row, piece);
    writer->operand_count += step->operands;
    add(writer, (struct fab_action){AIM, .count = piece.count,
                                    .into = spot_of(lane, &step->move.into, 0, piece),
                                    .copy = spot_of(lane, &step->copy, 0, piece),
                                    .operands = operands, .rows = step->operands});
    struct fab_action *aim = writer->actions ? &writer->actions[writer->action_count - 1] : NULL;
    if (aim && aim > writer->actions && aim[-1].verb == AWAIT) {
        struct fab_action await = aim[-1];
        aim[-1] = *aim;
        *aim = await;
    }
    add(writer, (struct fab_action){.verb = FOLD});
    for (int repeat = 1; repeat < step->copies; repeat++)
        add_copy(writer, piece, spot_of(lane, &step->move.into, 0, piece),
                 spot_of(lane, &step->copy, repeat, piece));
}

static void add_piece(struct writer *writer, int repeat, struct fab_piece piece)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_move *move = &lane->step->move;
    if (lane->step->kind == FAB_FOLD)
        add_fold(writer, piece);
    else
        add_copy(writer, piece, spot_of(lane, &move->from, repeat, piece),
                 spot_of(lane, &move->into, repeat, piece));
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

/* The books are kept while the others' flags are on their way, where it costs no time. */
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
            add(writer, (struct fab_action){.verb = RETURN_LOANS});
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
                                        counter.operand_count * sizeof(struct spot));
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

static inline char *address(char *const *bases, struct spot spot)
{
    return bases[spot.base] + spot.offset;
}

static inline void aim(struct fab_fold *job, const struct fab_action *action, char *const *bases,
                       const void **operands)
{
    for (int row = 0; row < action->rows; row++)
        operands[row] = address(bases, action->operands[row]);
    *job = (struct fab_fold){address(bases, action->into),
                             action->copy.base == NOWHERE ? NULL : address(bases, action->copy),
                             operands, action->rows, .count = action->count};
}

static bool borrow(const struct fab_lane *lane, fab_comm *comm, char **bases)
{
    struct fab_board *board = comm->board;
    enum fab_offer lent = lane->call->lends;
    if (fab_loans_in_common(lane, board) < lent || fab_loans_view(lane, comm, lent) != FAB_OK)
        return false;
    for (int row = 0; row < board->rows; row++) {
        if (row == board->row)
            continue;
        bases[LOANS + 2 * row] = fab_loan_address(lane, FAB_LOAN, row);
        if (lent == FAB_LENDS_BOTH)
            bases[LOANS + 2 * row + 1] = fab_loan_address(lane, FAB_LOANED_OUTPUT, row);
    }
    return lent < FAB_LENDS_BOTH || fab_board_take_pen(board);
}

static bool await(const struct fab_lane *lane, const struct fab_action *action,
                  struct fab_board *board)
{
    const struct fab_call *call = lane->call;
    int looks = PATIENCE * fab_meeting_quick_looks(board), row = action->first_row, phase;
    for (int left = action->rows; left > 0; left--, row = row + 1 < board->rows ? row + 1 : 0) {
        if (row == board->row)
            continue;
        const struct fab_flag *flag =
            fab_meeting_watch(lane, board, row, action->phase, &phase, &looks);
        if (!flag || phase < action->phase || flag->call != (uint32_t)call->request.call ||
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
    struct fab_fold job;
    char *bases[BASES];
    bases[INPUT] = call->input.base;
    bases[OUTPUT] = call->output.base;
    bases[EVEN_ROWS] = fab_turn_data(&lane->turn, 0);
    bases[ODD_ROWS] = fab_turn_data(&lane->turn, 1);
    for (;; action++) {
        switch (action->verb) {
        case COPY:
            fab_copy(address(bases, action->into), address(bases, action->from), action->count,
                     false);
            break;
        case AIM:
            aim(&job, action, bases, comm->engine->operands);
            break;
        case FOLD:
            fab_reduction_fold_elements(&call->schedule->reduction, &job);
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
            if (!borrow(lane, comm, bases))
                return action;
            break;
        case RETURN_LOANS:
            if (call->lends == FAB_LENDS_BOTH)
                fab_board_drop_pen(board);
            if (fab_board_find_recall(board) >= 0)
                return action;
            break;
        case NOTE:
            fab_recorder_note(&comm->engine->recorder, &call->schedule->signature, comm->id,
                              (int64_t)comm->calls);
            fab_board_look_ahead(board, &lane->turn, call->schedule->board_bytes);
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
