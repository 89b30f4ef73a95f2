/* Writing a plan down as actions. A first pass has nowhere to write, and only counts. */
#include "runtime/engine/action.h"

#include "runtime/engine/piece.h"

#include <stdlib.h>

/* Enough for any plan that stays on the board. It bounds what a cached schedule holds. */
enum { ACTIONS_MAX = 4 * FAB_ROUTINE_ROWS_MAX };

struct writer {
    struct fab_lane lane;
    struct fab_action *actions;
    struct fab_spot *operands;
    int action_count, operand_count;
    struct fab_bookmark bookmark;
    bool introduced, unannounced, noted;
    bool unfit;
};

static void add(struct writer *writer, struct fab_action action)
{
    action.bookmark = writer->bookmark;
    if (writer->actions)
        writer->actions[writer->action_count] = action;
    writer->unfit |= ++writer->action_count > ACTIONS_MAX;
}

static struct fab_spot spot_of(const struct fab_lane *lane, const struct fab_area *area, int repeat,
                               struct fab_piece piece)
{
    struct fab_place place = fab_piece_place(lane, area, repeat, piece);
    size_t pair_bytes = 2 * fab_board_row_bytes(lane->call->schedule->board_bytes);
    switch (place.memory) {
    case FAB_INPUT:
        return (struct fab_spot){FAB_BASE_INPUT, place.offset};
    case FAB_OUTPUT:
        return (struct fab_spot){FAB_BASE_OUTPUT, place.offset};
    case FAB_SCRATCH:
        return (struct fab_spot){FAB_BASE_SCRATCH, place.offset};
    case FAB_BOARD:
        return (struct fab_spot){FAB_BASE_EVEN_ROWS + place.row % 2,
                                 place.row / 2 * pair_bytes + place.offset};
    case FAB_LOAN:
    case FAB_LOANED_OUTPUT:
        return (struct fab_spot){FAB_BASE_LOANS + 2 * place.row + (place.memory != FAB_LOAN),
                                 place.offset};
    default:
        return (struct fab_spot){FAB_BASE_NONE, 0};
    }
}

static void add_copy(struct writer *writer, struct fab_piece piece, struct fab_spot from,
                     struct fab_spot into)
{
    size_t bytes = piece.count * writer->lane.call->schedule->unit_bytes;
    add(writer, (struct fab_action){FAB_DO_COPY, .count = bytes, .from = from, .into = into});
}

/* Its addresses are worked out before the wait for its operands, where that costs no time. */
static void add_fold(struct writer *writer, struct fab_piece piece)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_step *step = lane->step;
    struct fab_spot *operands = writer->operands ? writer->operands + writer->operand_count : NULL;
    for (int row = 0; operands && row < step->operands; row++)
        operands[row] = row == step->own_row ? spot_of(lane, &step->move.with, 0, piece)
                                             : spot_of(lane, &step->move.from, row, piece);
    writer->operand_count += step->operands;
    add(writer, (struct fab_action){FAB_DO_AIM, .count = piece.count,
                                    .into = spot_of(lane, &step->move.into, 0, piece),
                                    .copy = spot_of(lane, &step->copy, 0, piece),
                                    .operands = operands, .rows = step->operands});
    struct fab_action *aim = writer->actions ? &writer->actions[writer->action_count - 1] : NULL;
    if (aim && aim > writer->actions && aim[-1].verb == FAB_DO_AWAIT) {
        struct fab_action await = aim[-1];
        aim[-1] = *aim;
        *aim = await;
    }
    add(writer, (struct fab_action){.verb = FAB_DO_FOLD});
    for (int repeat = 1; repeat < step->copies; repeat++)
        add_copy(writer, piece, spot_of(lane, &step->move.into, 0, piece),
                 spot_of(lane, &step->copy, repeat, piece));
}

static void add_store(struct writer *writer, int repeat, struct fab_piece piece,
                      struct fab_spot data)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_move *move = &lane->step->move;
    struct fab_spot into = spot_of(lane, &move->into, repeat, piece);
    if (move->with_side == FAB_ALONE) {
        add_copy(writer, piece, data, into);
        return;
    }
    struct fab_spot with = spot_of(lane, &move->with, repeat, piece);
    bool left = move->with_side == FAB_LEFT;
    add(writer, (struct fab_action){FAB_DO_COMBINE, .count = piece.count, .into = into,
                                    .from = left ? with : data, .right = left ? data : with});
}

static void add_local(struct writer *writer)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_move *move = &lane->step->move;
    for (int repeat = 0; repeat < lane->step->repeats && !writer->unfit; repeat++) {
        struct fab_range range = fab_span_at(lane->plan, &move->blocks, repeat);
        for (int index = 0; index < range.count;) {
            struct fab_piece piece = fab_piece_at(lane, move, range, index);
            if (piece.count > 0 && lane->step->kind == FAB_FOLD)
                add_fold(writer, piece);
            else if (piece.count > 0)
                add_store(writer, repeat, piece, spot_of(lane, &move->from, repeat, piece));
            index += piece.blocks;
        }
    }
}

/* It must come before the routine can stop. On the board that is while the others' flags are on
 * their way, where it costs no time. */
static void add_note(struct writer *writer)
{
    if (!writer->noted)
        add(writer, (struct fab_action){.verb = FAB_DO_NOTE});
    writer->noted = true;
}

/* A message that may be lent or called for takes a dialogue, which is left to requests. */
static void add_message(struct writer *writer, enum fab_verb verb, const struct fab_move *move,
                        int repeat)
{
    const struct fab_lane *lane = &writer->lane;
    size_t bytes = fab_move_bytes(lane, move, fab_span_at(lane->plan, &move->blocks, repeat));
    int peer = lane->call->request.comm->members[fab_plan_peer(lane->plan, move, repeat)];
    writer->unfit |= bytes >= FAB_LEND_BYTES_LEAST || fab_lane_must_pace(lane, bytes);
    add_note(writer);
    add(writer, (struct fab_action){verb, .count = bytes, .peer = peer});
}

static void add_send(struct writer *writer)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_move *move = &lane->step->send;
    int repeat = writer->bookmark.sent, stretches = 0;
    struct fab_range range = fab_span_at(lane->plan, &move->blocks, repeat);
    struct fab_spot end = {FAB_BASE_NONE, 0};
    for (int index = 0; index < range.count;) {
        struct fab_piece piece = fab_piece_at(lane, move, range, index);
        index += piece.blocks;
        if (piece.count == 0)
            continue;
        struct fab_spot from = spot_of(lane, &move->from, repeat, piece);
        size_t bytes = piece.count * lane->call->schedule->unit_bytes;
        if (from.base != end.base || from.offset != end.offset) {
            add(writer, (struct fab_action){FAB_DO_ENCLOSE, .from = from});
            writer->unfit |= ++stretches > FAB_PIECES_MAX;
        }
        if (writer->actions)
            writer->actions[writer->action_count - 1].count += bytes;
        end = (struct fab_spot){from.base, from.offset + bytes};
    }
    add_message(writer, FAB_DO_SEND, move, repeat);
    writer->bookmark.sent++;
}

static void add_receive(struct writer *writer)
{
    const struct fab_lane *lane = &writer->lane;
    const struct fab_move *move = &lane->step->receive;
    int repeat = writer->bookmark.received;
    /* A neighbour that sleeps must not have to wait for the network too. */
    if (writer->unannounced)
        add(writer, (struct fab_action){.verb = FAB_DO_ANNOUNCE});
    writer->unannounced = false;
    add_message(writer, FAB_DO_RECEIVE, move, repeat);

    struct fab_range range = fab_span_at(lane->plan, &move->blocks, repeat);
    struct fab_spot data = {FAB_BASE_MESSAGE, 0};
    for (int index = 0; index < range.count;) {
        struct fab_piece piece = fab_piece_at(lane, move, range, index);
        if (piece.count > 0)
            add_store(writer, repeat, piece, data);
        data.offset += piece.count * lane->call->schedule->unit_bytes;
        index += piece.blocks;
    }
    add(writer, (struct fab_action){.verb = FAB_DO_DISCARD});
    writer->bookmark.received++;
}

static void add_exchange(struct writer *writer)
{
    const struct fab_step *step = writer->lane.step;
    const struct fab_bookmark *done = &writer->bookmark;
    for (int round = 0, limit; round < step->repeats && !writer->unfit; round = limit) {
        limit = step->serial ? round + 1 : step->repeats;
        while (step->send.blocks.count > 0 && done->sent < limit)
            add_send(writer);
        while (step->receive.blocks.count > 0 && done->received < limit)
            add_receive(writer);
    }
}

static void add_signal(struct writer *writer)
{
    if (writer->introduced && writer->lane.plan->borrows)
        add(writer, (struct fab_action){.verb = FAB_DO_RETURN_LOANS});
    add(writer, (struct fab_action){writer->introduced ? FAB_DO_SIGNAL : FAB_DO_INTRODUCE,
                                    .phase = writer->lane.step->phase});
    writer->introduced = writer->unannounced = true;
}

static void add_step(struct writer *writer)
{
    const struct fab_step *step = writer->lane.step;
    switch (step->kind) {
    case FAB_EXCHANGE:
        add_exchange(writer);
        break;
    case FAB_MOVE:
    case FAB_FOLD:
        add_local(writer);
        break;
    case FAB_SIGNAL:
        add_signal(writer);
        break;
    case FAB_AWAIT:
        add_note(writer);
        add(writer, (struct fab_action){FAB_DO_AWAIT, .phase = step->phase,
                                        .first_row = step->move.peer.first, .rows = step->repeats});
        break;
    case FAB_BORROW:
        add(writer, (struct fab_action){.verb = FAB_DO_BORROW});
        break;
    case FAB_LOAD:
    case FAB_STORE:
    case FAB_AGGREGATE:
        writer->unfit = true;
    }
}

/* Plans set scratch aside that only some of their ranks use. */
static bool uses_scratch(const struct fab_plan *plan)
{
    for (const struct fab_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->move.into.memory == FAB_SCRATCH || step->copy.memory == FAB_SCRATCH)
            return true;
    return false;
}

static void add_plan(struct writer *writer, struct fab_call *call)
{
    struct fab_lane *lane = &writer->lane;
    lane->call = call;
    fab_lane_measure(lane);
    if (uses_scratch(lane->plan)) {
        add_note(writer);
        add(writer, (struct fab_action){.verb = FAB_DO_TAKE_SCRATCH});
    }
    for (int step = 0; step < lane->plan->step_count && !writer->unfit; step++) {
        lane->step = lane->plan->steps + step;
        writer->bookmark = (struct fab_bookmark){.step = step};
        add_step(writer);
    }
    add_note(writer);
    add(writer, (struct fab_action){.verb = FAB_DO_END});
}

static bool may_suit(const struct fab_schedule *schedule)
{
    const struct fab_plan *plan = schedule->plans;
    return schedule->slicing.slices == 1 && !schedule->slicing.pulled && !schedule->shape.uneven &&
           !schedule->shape.on_hosts && !schedule->fallback_name && !plan->staged &&
           (!schedule->uses_board || plan->layout->most_local <= FAB_ROUTINE_ROWS_MAX);
}

struct fab_action *fab_actions_write(struct fab_call *call)
{
    if (!may_suit(call->schedule))
        return NULL;
    struct writer counter = {0};
    add_plan(&counter, call);
    if (counter.unfit)
        return NULL;
    struct fab_action *actions = malloc(counter.action_count * sizeof *actions +
                                        counter.operand_count * sizeof(struct fab_spot));
    if (actions)
        add_plan(&(struct writer){.actions = actions,
                                  .operands = (void *)(actions + counter.action_count)},
                 call);
    return actions;
}
