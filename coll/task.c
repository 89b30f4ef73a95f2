#include "coll/task.h"

#include <stdlib.h>

struct fab_walk fab_walk(int first, int stride, int modulus)
{
    return (struct fab_walk){fab_wrap(first, modulus), stride, modulus};
}

struct fab_walk fab_members(const struct fab_task *task, int first, int stride)
{
    return fab_walk(first, stride, task->size);
}

struct fab_walk fab_member(const struct fab_task *task, int member)
{
    return fab_members(task, member, 0);
}

struct fab_span fab_segments(const struct fab_task *task, int first, int count)
{
    return (struct fab_span){fab_walk(first, 0, task->segments), count, task->first_block,
                             task->whole_hosts};
}

struct fab_span fab_each_segment(const struct fab_task *task, int first, int stride)
{
    struct fab_span span = fab_segments(task, first, 1);
    span.start.stride = stride;
    return span;
}

struct fab_span fab_all_segments(const struct fab_task *task)
{
    return fab_segments(task, 0, task->segments);
}

static int take_slots(struct fab_plan *plan, int slots)
{
    plan->scratch_slots += slots;
    return plan->scratch_slots - slots;
}

struct fab_area fab_scratch(const struct fab_task *task, int first, int count)
{
    struct fab_span span = fab_segments(task, first, count);
    struct fab_range range = fab_span_at(task->plan, &span, 0);
    return (struct fab_area){FAB_SCRATCH, .base = take_slots(task->plan, range.count),
                             .origin = range.start, .row.modulus = 1};
}

struct fab_area fab_scratch_rows(const struct fab_task *task, int rows)
{
    int slots = task->whole_hosts ? task->plan->layout->most_local : 1;
    return (struct fab_area){FAB_SCRATCH, .packed = true,
                             .base = take_slots(task->plan, rows * slots), .row.modulus = rows,
                             .row_slots = slots};
}

struct fab_area fab_board(const struct fab_task *task)
{
    const struct fab_layout *layout = task->plan->layout;
    return (struct fab_area){FAB_BOARD, .row = {fab_layout_local_index(layout, task->rank), 0,
                                                fab_layout_local_size(layout, task->rank)}};
}

struct fab_area fab_loan(const struct fab_task *task)
{
    return (struct fab_area){FAB_LOAN, .row = fab_board(task).row};
}

struct fab_area fab_loaned_output(const struct fab_task *task)
{
    return (struct fab_area){FAB_LOANED_OUTPUT, .row = fab_board(task).row};
}

struct fab_area fab_rows(struct fab_area area, int first, int stride)
{
    area.row = fab_walk(first, stride, area.row.modulus);
    return area;
}

struct fab_move fab_to(struct fab_walk peer, struct fab_span blocks, struct fab_area from)
{
    return (struct fab_move){.peer = peer, .blocks = blocks, .from = from};
}

struct fab_move fab_from(struct fab_walk peer, struct fab_span blocks, struct fab_area into)
{
    return (struct fab_move){.peer = peer, .blocks = blocks, .into = into};
}

struct fab_move fab_local(struct fab_span blocks, struct fab_area from, struct fab_area into)
{
    return (struct fab_move){.blocks = blocks, .from = from, .into = into};
}

struct fab_move fab_reducing(struct fab_move move, struct fab_area with, bool with_is_lower)
{
    move.with = with;
    move.with_side = with_is_lower ? FAB_LEFT : FAB_RIGHT;
    return move;
}

void fab_add_step(const struct fab_task *task, struct fab_step step)
{
    struct fab_plan *plan = task->plan;
    bool on_board = step.kind == FAB_SIGNAL || step.kind == FAB_AWAIT || step.kind == FAB_BORROW;
    if (step.repeats <= 0 || !(on_board || step.send.blocks.count || step.move.blocks.count))
        return;

    if (plan->step_count == plan->step_capacity) {
        int capacity = 2 * plan->step_capacity + 4;
        struct fab_step *steps = realloc(plan->steps, capacity * sizeof *steps);
        if (!steps) {
            plan->out_of_memory = true;
            return;
        }
        plan->steps = steps;
        plan->step_capacity = capacity;
    }
    plan->steps[plan->step_count++] = step;
    plan->uses_board |= on_board;
}

void fab_add_exchange(const struct fab_task *task, int repeats, struct fab_move send,
                      struct fab_move receive)
{
    fab_add_step(task, (struct fab_step){FAB_EXCHANGE, repeats, .send = send, .receive = receive});
}

void fab_add_rounds(const struct fab_task *task, int rounds, struct fab_move send,
                    struct fab_move receive)
{
    fab_add_step(task, (struct fab_step){FAB_EXCHANGE, rounds, .serial = true, .send = send,
                                         .receive = receive});
}

void fab_add_send(const struct fab_task *task, int repeats, struct fab_move send)
{
    fab_add_step(task, (struct fab_step){FAB_EXCHANGE, repeats, .send = send});
}

void fab_add_receive(const struct fab_task *task, int repeats, struct fab_move receive)
{
    fab_add_step(task, (struct fab_step){FAB_EXCHANGE, repeats, .receive = receive});
}

void fab_add_move(const struct fab_task *task, int repeats, struct fab_move move)
{
    fab_add_step(task, (struct fab_step){FAB_MOVE, repeats, .move = move});
}

void fab_add_pass_through(const struct fab_task *task, struct fab_span blocks)
{
    if (!task->in_place)
        fab_add_move(task, 1, fab_local(blocks, task->in, task->out));
}

void fab_add_fold(const struct fab_task *task, struct fab_span blocks, struct fab_area rows,
                  int operands, struct fab_area into, struct fab_area copy)
{
    int own_row = rows.memory == FAB_BOARD ? fab_board(task).row.first : task->me;
    struct fab_move move = fab_local(blocks, fab_rows(rows, 0, 1), into);
    move.with = task->in;
    int copies = copy.row.stride ? task->size - 1 : copy.memory != FAB_NOWHERE;
    fab_add_step(task, (struct fab_step){FAB_FOLD, 1, .operands = operands, .own_row = own_row,
                                         .copies = copies, .copy = copy, .move = move});
}

void fab_add_lone_fold(const struct fab_task *task, struct fab_span blocks, struct fab_area from)
{
    struct fab_move move = fab_local(blocks, from, task->out);
    move.with = from;
    fab_add_step(task, (struct fab_step){FAB_FOLD, 1, .operands = 1, .move = move});
}

void fab_add_signal(const struct fab_task *task, int phase)
{
    fab_add_step(task, (struct fab_step){FAB_SIGNAL, 1, .phase = phase});
}

void fab_add_await(const struct fab_task *task, int phase, int first_row, int rows)
{
    struct fab_walk peers = fab_rows(fab_board(task), first_row, 1).row;
    fab_add_step(task, (struct fab_step){FAB_AWAIT, rows, .phase = phase, .move.peer = peers});
}

void fab_add_borrow(const struct fab_task *task)
{
    fab_add_step(task, (struct fab_step){FAB_BORROW, .repeats = 1});
    task->plan->borrows = task->variant == FAB_LENT_BOTH ? FAB_LENDS_BOTH : FAB_LENDS_INPUT;
}

void fab_add_aggregate(const struct fab_task *task, bool aggregates)
{
    if (!aggregates)
        return;
    enum fab_collective collective = task->problem->collective;
    bool is_root = task->me == task->root;
    struct fab_move send = {.blocks = fab_all_segments(task)}, receive = send;
    if (fab_collectives[collective].reduces)
        send.from = task->in;
    else if (collective == FAB_BROADCAST && is_root)
        send.from = task->out;
    if (collective == FAB_ALLREDUCE || collective == (is_root ? FAB_REDUCE : FAB_BROADCAST))
        receive.into = task->out;
    fab_add_step(task, (struct fab_step){FAB_AGGREGATE, 1, .send = send, .receive = receive});
}

void fab_end_fallback(const struct fab_task *task, bool aggregates)
{
    if (aggregates)
        task->plan->fallback_end = task->plan->step_count;
}
