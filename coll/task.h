/* What an algorithm is asked to do, and the words in which it writes its steps.
 *
 * An algorithm sees members 0 to size - 1 and segments 0 to segments - 1. It need not know whether
 * members are ranks or hosts, or whether `in` and `out` are the user's buffers. That is how one
 * flat algorithm also serves inside the hierarchical ones. */
#ifndef FAB_COLL_TASK_H
#define FAB_COLL_TASK_H

#include "coll/plan.h"

struct fab_task {
    const struct fab_problem *problem;
    struct fab_plan *plan;
    int rank;           /* in the communicator */
    int size, me, root; /* as members */
    int variant;        /* an enum fab_variant */
    int segments, first_block;
    bool whole_hosts;
    /* A broadcast has only `out`. Every member of a reduce has an `out` to work in. */
    struct fab_area in, out;
    bool in_place; /* a block has the same place in both */
};

/* ---- Members and segments. Any number is taken modulo their count. ---- */

struct fab_walk fab_walk(int first, int stride, int modulus);
struct fab_walk fab_member(const struct fab_task *task, int member);
struct fab_walk fab_members(const struct fab_task *task, int first, int stride);

struct fab_span fab_segments(const struct fab_task *task, int first, int count);
struct fab_span fab_each_segment(const struct fab_task *task, int first, int stride);
struct fab_span fab_all_segments(const struct fab_task *task);

/* ---- Areas ---- */

/* New scratch for `count` segments from `first` on, each in a place of its own. */
struct fab_area fab_scratch(const struct fab_task *task, int first, int count);

/* New scratch of `rows` rows that each hold any one segment. Row 0, until told otherwise. */
struct fab_area fab_scratch_rows(const struct fab_task *task, int rows);

/* This rank's row of the board, until told otherwise. */
struct fab_area fab_board(const struct fab_task *task);

/* The input and the output of this rank, and with fab_rows() those of any on its host. */
struct fab_area fab_loan(const struct fab_task *task);
struct fab_area fab_loaned_output(const struct fab_task *task);

/* The same area in row `first`, and `stride` rows on at each repeat. */
struct fab_area fab_rows(struct fab_area area, int first, int stride);

/* ---- Moves ---- */

struct fab_move fab_to(struct fab_walk peer, struct fab_span blocks, struct fab_area from);
struct fab_move fab_from(struct fab_walk peer, struct fab_span blocks, struct fab_area into);
struct fab_move fab_local(struct fab_span blocks, struct fab_area from, struct fab_area into);

/* `move`, reduced with `with`; `with_is_lower` says whose ranks come first. */
struct fab_move fab_reducing(struct fab_move move, struct fab_area with, bool with_is_lower);

/* ---- Steps. One with nothing to do is left out. ---- */

void fab_add_step(const struct fab_task *task, struct fab_step step);

/* Repeats that overlap, and rounds that each need the one before. */
void fab_add_exchange(const struct fab_task *task, int repeats, struct fab_move send,
                      struct fab_move receive);
void fab_add_rounds(const struct fab_task *task, int rounds, struct fab_move send,
                    struct fab_move receive);
void fab_add_send(const struct fab_task *task, int repeats, struct fab_move send);
void fab_add_receive(const struct fab_task *task, int repeats, struct fab_move receive);
void fab_add_move(const struct fab_task *task, int repeats, struct fab_move move);

/* Copies from `in` to `out`, unless in place. */
void fab_add_pass_through(const struct fab_task *task, struct fab_span blocks);

/* Folds `operands` rows into `into` and, unless it is FAB_NO_AREA, `copy`. If that has a stride, it
 * stands for all the other members' rows. This rank's own row is taken from `in`. */
void fab_add_fold(const struct fab_task *task, struct fab_span blocks, struct fab_area rows,
                  int operands, struct fab_area into, struct fab_area copy);

/* Makes the result of a reduction that has one operand. A copy would not do: logical results are
 * 0 or 1, and there is only one NaN. */
void fab_add_lone_fold(const struct fab_task *task, struct fab_span blocks, struct fab_area from);

#define FAB_NO_AREA ((struct fab_area){0})

void fab_add_signal(const struct fab_task *task, int phase);
void fab_add_await(const struct fab_task *task, int phase, int first_row, int rows);
void fab_add_borrow(const struct fab_task *task);

/* The steps between these two are the fall-back. They do nothing unless `aggregates`. */
void fab_add_aggregate(const struct fab_task *task, bool aggregates);
void fab_end_fallback(const struct fab_task *task, bool aggregates);

#endif
