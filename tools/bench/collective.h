/* One table describes every collective: buffers, expected results and bandwidths follow from it. */
#ifndef FAB_TOOLS_BENCH_COLLECTIVE_H
#define FAB_TOOLS_BENCH_COLLECTIVE_H

#include "fabcoll.h"

/* What one side of a call holds. */
enum bench_side {
    BENCH_NOTHING,
    BENCH_ONE,       /* one block */
    BENCH_EACH,      /* a block for each rank */
    BENCH_ROOT_ONE,  /* as BENCH_ONE on the root, and nothing elsewhere */
    BENCH_ROOT_EACH, /* likewise */
};

/* Where a received block comes from. */
enum bench_source {
    BENCH_FROM_OWNER, /* block r from rank r */
    BENCH_FROM_ROOT,
    BENCH_FROM_PREVIOUS,
    BENCH_REDUCE_ALL,
    BENCH_REDUCE_THROUGH, /* ranks up to and including this one */
    BENCH_REDUCE_BELOW,
};

struct bench_arguments {
    fab_comm *comm;
    void *send, *recv;
    size_t count;   /* in the uneven forms, of this rank's own block */
    size_t *counts; /* a block for each rank, packed */
    fab_dtype dtype;
    fab_op op;
    int root;
};

typedef fab_status bench_call_fn(const struct bench_arguments *arguments, const fab_opts *opts);

struct bench_collective {
    const char *name;
    bench_call_fn *call;
    enum bench_side send, recv;
    enum bench_source source;
    bool uneven;
    bench_call_fn *listen; /* a receive to post before `call`, which then is no collective */
};

/* From index 0 until NULL. */
const struct bench_collective *bench_collective_at(int index);

static inline bool bench_side_has_each(enum bench_side side)
{
    return side == BENCH_EACH || side == BENCH_ROOT_EACH;
}

static inline bool bench_collective_reduces(const struct bench_collective *collective)
{
    return collective->source >= BENCH_REDUCE_ALL;
}

static inline bool bench_collective_has_data(const struct bench_collective *collective)
{
    return collective->send != BENCH_NOTHING;
}

/* As in nccl-tests: algorithm bandwidth counts this many blocks, and bus bandwidth is that times
 * the factor, so that it can be compared with a link's speed. */
int bench_collective_blocks(const struct bench_collective *collective, int ranks);
double bench_collective_bus_factor(const struct bench_collective *collective, int ranks);

#endif
