/* A plan: what one rank does in a collective, as a short list of steps.
 *
 * Steps speak of blocks and areas, never of bytes or pointers. The engine cuts the data into
 * slices and runs the whole plan on each, several at a time (see slicing.h), so one plan serves
 * any count. A step repeats with strides: a ring is three steps, whatever its length.
 *
 * Within one slice, a step begins when the one before it has finished. */
#ifndef FAB_COLL_PLAN_H
#define FAB_COLL_PLAN_H

#include "base/integer.h"
#include "coll/problem.h"

/* A number that changes as a step repeats: (first + repeat * stride) mod modulus. */
struct fab_walk {
    int first, stride, modulus;
};

/* `count` segments in a row, going round after the walk's modulus. A segment is one block, counted
 * from `first_block`, or with `whole_hosts` the blocks of all ranks on one host. */
struct fab_span {
    struct fab_walk start;
    int count;
    int first_block;
    bool whole_hosts;
};

enum fab_memory {
    FAB_NOWHERE,
    FAB_INPUT, /* the user's buffers, where the call says that each block lies */
    FAB_OUTPUT,
    FAB_SCRATCH, /* private slots, each the size of one block's slice */
    FAB_BOARD,   /* such slots in shared memory: each rank writes its own row and reads any */
    FAB_LOAN,    /* the input of the rank in `row`, read in place; if `packed`, its block `base` */
    FAB_LOANED_OUTPUT, /* the output of the rank in `row`, written in place */
};

/* Which of its buffers a rank lets the others of its host use. Each includes the one before. */
enum fab_offer { FAB_LENDS_NOTHING, FAB_LENDS_INPUT, FAB_LENDS_BOTH, FAB_OFFERS };

/* Where blocks lie. In slots, block b is b - origin slots after `base`, going round; or, if
 * `packed`, the span's blocks simply follow each other from `base`. */
struct fab_area {
    enum fab_memory memory;
    bool packed;
    int base, origin;
    struct fab_walk row; /* on the board, an index among the host's ranks */
    int row_slots;       /* each row on moves the base by this much */
};

/* The area `with` joins in as this operand. */
enum fab_side { FAB_ALONE, FAB_LEFT, FAB_RIGHT };

/* Blocks go from `from` into `into`. A peer stands in for one of the two in an exchange. */
struct fab_move {
    struct fab_walk peer;
    struct fab_span blocks; /* no move at all if the count is 0 */
    struct fab_area from, into, with;
    enum fab_side with_side;
};

enum fab_step_kind {
    /* `send` and `receive` together. A receive that has `with` reduces straight out of the
     * landing buffer. Repeats overlap freely unless `serial`. */
    FAB_EXCHANGE,
    /* A local `move`: a copy, or with `with` a reduction. */
    FAB_MOVE,
    /* Reduces the first `operands` rows of `from`, as the rank tree, into `into` and into `copies`
     * repeats of `copy`. `with` stands in for row `own_row`. */
    FAB_FOLD,
    /* Elements to partials and back, around the steps of a staged reduction. */
    FAB_LOAD,
    FAB_STORE,
    /* Shows the host what this rank has written on the board so far, as `phase`. */
    FAB_SIGNAL,
    /* Waits until each row in `move.peer`, but for its own, has reached `phase`. */
    FAB_AWAIT,
    /* Once all rows have signalled: goes on if each lends what the plan borrows and none has failed
     * to read a loan. Otherwise it starts a plan that borrows less. */
    FAB_BORROW,
    /* The collective itself, among all peers, done by aggregators: `send` is this rank's operand
     * and `receive` the result, and either may be nowhere. The plan then goes on at `fallback_end`,
     * unless the aggregators decline, which they do for all peers or none. */
    FAB_AGGREGATE,
};

/* A phase shares a word with its turn on the board. */
enum { FAB_PHASE_BITS = 3 };

struct fab_step {
    enum fab_step_kind kind;
    int repeats;
    bool serial;
    bool independent; /* a copy of one block that the step before neither reads nor writes */
    int phase;
    int operands, own_row, copies;
    struct fab_area copy;
    struct fab_move send;
    union {
        struct fab_move receive;
        struct fab_move move;
    };
};

/* A method may have several plans for one call, and each slice takes one of them. */
enum fab_variant {
    FAB_USUAL,
    FAB_ODD,       /* for every other slice */
    FAB_LENT,      /* if every rank's input lies where its neighbours can read it */
    FAB_LENT_BOTH, /* and its output where they can write it */
    FAB_VARIANTS
};

struct fab_plan {
    const struct fab_layout *layout;
    bool by_host;    /* peers and blocks count in the layout's order, not in rank order */
    bool by_column;  /* blocks count by local index and then by host; hosts are equally full */
    int host_column; /* if not negative, peer h is this local index on host h */
    bool staged;     /* scratch, the board and messages hold partials */
    bool uses_board;
    bool out_of_memory;
    enum fab_offer borrows;
    int blocks;
    /* How many messages share a burst, or 0 if no rank ever has two senders. It is the same on all
     * that send or receive. */
    int fan_in;
    int scratch_slots;
    int fallback_end; /* 0 if there is no aggregate step */
    int step_count, step_capacity;
    struct fab_step *steps;
};

/* ---- Reading a plan: the engine and the checker share these, so they cannot disagree. ---- */

static inline int fab_walk_at(struct fab_walk walk, int repeat)
{
    if (repeat == 0 || walk.stride == 0)
        return walk.first;
    return fab_wrap(walk.first + (int64_t)repeat * walk.stride, walk.modulus);
}

static inline enum fab_variant fab_variant_for(enum fab_offer offer)
{
    return offer == FAB_LENDS_BOTH ? FAB_LENT_BOTH : offer ? FAB_LENT : FAB_USUAL;
}

/* The rank that block or member `index` stands for. */
static inline int fab_plan_rank_at(const struct fab_plan *plan, int index)
{
    const struct fab_layout *layout = plan->layout;
    if (plan->by_column)
        return layout->order[layout->host_starts[index % layout->hosts] + index / layout->hosts];
    return plan->by_host ? layout->order[index] : index;
}

static inline int fab_plan_peer(const struct fab_plan *plan, const struct fab_move *move,
                                int repeat)
{
    int member = fab_walk_at(move->peer, repeat);
    if (plan->host_column >= 0)
        return plan->layout->order[plan->layout->host_starts[member] + plan->host_column];
    return fab_plan_rank_at(plan, member);
}

/* A span at one repeat: `count` blocks from `start`, going on at `low` on reaching `high`. */
struct fab_range {
    int start, count, low, high;
};

static inline struct fab_range fab_span_at(const struct fab_plan *plan, const struct fab_span *span,
                                           int repeat)
{
    int start = fab_walk_at(span->start, repeat), segments = span->start.modulus;
    if (!span->whole_hosts) {
        int low = span->first_block;
        return (struct fab_range){low + start, span->count, low, low + segments};
    }
    const int *starts = plan->layout->host_starts;
    int end = start + span->count;
    int last = end <= segments ? starts[end] : plan->blocks + starts[end - segments];
    return (struct fab_range){starts[start], last - starts[start], 0, plan->blocks};
}

static inline int fab_range_block(struct fab_range range, int index)
{
    int block = range.start + index;
    return block < range.high ? block : block - (range.high - range.low);
}

/* The slot, within its row, of `block`, which is at `index` in its span. */
static inline int fab_area_slot(const struct fab_plan *plan, const struct fab_area *area, int block,
                                int index)
{
    if (area->packed)
        return area->base + index;
    int distance = block - area->origin;
    return area->base + (distance < 0 ? distance + plan->blocks : distance);
}

#endif
