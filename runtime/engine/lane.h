/* A lane takes one slice of a call through the plan. */
#ifndef FAB_RUNTIME_ENGINE_LANE_H
#define FAB_RUNTIME_ENGINE_LANE_H

#include "runtime/engine/request.h"
#include "runtime/net/flow.h"

/* One of the user's two buffers. */
struct fab_buffer {
    char *base;
    bool has_blocks;                /* one for each rank; otherwise whatever block is asked for */
    size_t count;                   /* of every block, if there are no `counts` */
    const size_t *counts, *offsets; /* by rank */
};

/* A place within one repeat of a move. */
struct fab_cursor {
    struct fab_range range;
    int index;       /* blocks passed */
    size_t offset;   /* elements passed in the piece that starts there */
    size_t position; /* and in all */
};

/* The sending or the receiving half of an exchange. */
struct fab_half {
    int repeat;
    bool open; /* a message is under way */
    struct fab_cursor cursor;
};

struct fab_lane {
    struct fab_call *call;
    uint64_t slice;
    char *scratch;

    const struct fab_plan *plan;
    const struct fab_step *step; /* NULL until the slice has begun */
    size_t start;                /* the slice's first element in the vector, or in each block */
    size_t length;               /* of a vector's slice */
    size_t chunk, slot_bytes;

    struct fab_turn turn;
    bool signalled, unannounced;
    bool has_pen;    /* only between two steps that cannot wait */
    int awaited;     /* repeats of an await that have passed */
    int awaited_row; /* on the board, or -1 */

    size_t copied; /* elements of an independent step that were done early */
    struct fab_half sending, receiving;
    struct fab_outflow out;
    struct fab_inflow in;

    bool offloading;
    struct fab_offload_op op;
};

/* A place in a plan: so many steps are done, and so many messages of the next. */
struct fab_bookmark {
    int step, sent, received;
};

/* What all the lanes of a call share. */
struct fab_call {
    fab_request request;
    struct fab_schedule *schedule;
    struct fab_buffer input, output;
    struct fab_signature signature;
    size_t *tables; /* our copy of the user's counts and offsets */
    bool blocks;
    const struct fab_bookmark *bookmark; /* of a routine that had to stop, or else NULL */

    enum fab_offer lends;
    struct fab_loan loan;
    uint64_t first_turn, first_offload;
    unsigned transports;
    bool declined; /* by the aggregators, in some slice */
    bool has_lanes;
    int lanes_left;
    struct fab_scratch scratch;
    struct fab_lane lanes[FAB_WINDOW_MAX];
};

enum fab_progress { FAB_STUCK, FAB_MOVED, FAB_DONE };

static inline void fab_lane_assign(struct fab_lane *lane, uint64_t slice)
{
    lane->slice = slice;
    lane->step = NULL;
    lane->awaited_row = -1;
    lane->sending.open = lane->receiving.open = lane->offloading = false;
}

/* Whether a message of so many bytes could make a burst at a port on the network. */
static inline bool fab_lane_must_pace(const struct fab_lane *lane, size_t bytes)
{
    return lane->call->schedule->slicing.paced && bytes * lane->plan->fan_in > FAB_BURST_BYTES;
}

/* A failure fails the communicator, and the lane is stuck. */
enum fab_progress fab_lane_advance(struct fab_lane *lane);

/* In place of fab_lane_assign(): takes over the one slice of a call from a routine, which may have
 * left its last message open. */
void fab_lane_resume(struct fab_lane *lane);

/* Works out the slice's plan, and where it lies. */
void fab_lane_measure(struct fab_lane *lane);

/* The steps that can wait. */
enum fab_progress fab_lane_exchange(struct fab_lane *lane);
enum fab_progress fab_lane_aggregate(struct fab_lane *lane);
void fab_lane_cancel_aggregate(struct fab_lane *lane);

/* Fails the communicator because world rank `rank` has another signature. */
void fab_lane_mismatch(const struct fab_lane *lane, const struct fab_signature *ours, int rank,
                       const struct fab_signature *theirs);

#endif
