/* A trial: one call with its buffers and their expected contents, all drawn from a seed. */
#ifndef FAB_TESTS_COLLECTIVES_TRIAL_H
#define FAB_TESTS_COLLECTIVES_TRIAL_H

#include "tests/collectives/check.h"
#include "tests/reduce/reference.h"

enum kind {
    BARRIER,
    BROADCAST,
    ALLREDUCE,
    REDUCE,
    SCAN,
    EXSCAN,
    REDUCE_SCATTER,
    REDUCE_SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLTOALL,
    ALLTOALLV,
    SEND_RECV, /* each rank sends to the one that is `root` places on */
    KIND_COUNT
};

enum trait {
    SENDS_EACH = 1 << 0, /* a block for each rank, not just one */
    RECEIVES_EACH = 1 << 1,
    ROOT_SENDS = 1 << 2, /* and no other rank */
    ROOT_RECEIVES = 1 << 3,
    UNEVEN = 1 << 4,
    REDUCES = 1 << 5,
};

extern const struct kind_info {
    const char *name;
    unsigned traits;
} kinds[KIND_COUNT];

enum mode { BLOCKING, NON_BLOCKING, PERSISTENT, MODE_COUNT };

/* These follow the built-in operations. */
enum {
    USER_COMMUTATIVE = OP_COUNT,
    USER_IN_ORDER, /* associative, but not commutative */
    USER_ROUNDING, /* commutative but, like a float sum, not associative */
    ALL_OP_COUNT
};

struct side {
    char *base; /* NULL if this rank has no such buffer */
    int blocks;
    size_t *counts, *offsets;
    size_t extent;
};

struct trial {
    /* The same on all ranks. */
    uint64_t seed;
    enum kind kind;
    enum mode mode;
    fab_dtype dtype;
    int op, root, size;
    size_t count; /* of a block, or its upper bound in the uneven forms */
    const char *algorithm;
    bool reproducible;
    bool inexact;  /* an AllReduce whose last bits are open, but must agree */
    bool portable; /* only what MPI defines too */

    fab_comm *comm;
    int rank;
    bool in_place;
    bool packed; /* null offsets */
    struct side send, recv;
    char *memory, *expected; /* both buffers, among guard bytes */
    size_t memory_bytes;
    fab_mem *mem; /* NULL if `memory` is ordinary */
    fab_request *requests[2];
    fab_envelope envelope;
};

static inline bool has(const struct trial *trial, unsigned traits)
{
    return (kinds[trial->kind].traits & traits) != 0;
}

/* draw.c. No buffer is much above `max_bytes`. If `exact`, none is much below it either. */
struct trial trial_draw(fab_comm *comm, uint64_t seed, enum kind kind, size_t max_bytes, bool exact,
                        bool portable);
void trial_describe(const struct trial *trial, char *text, size_t room);

/* buffers.c. Each `round` has different data. */
void trial_allocate(struct trial *trial);
void trial_fill(struct trial *trial, int round);
void trial_compare(const struct trial *trial);
void trial_free(struct trial *trial);

/* values.c */
void draw_operands(const struct trial *trial, uint64_t *random, uint64_t *codes);
uint64_t reduce_operands(const struct trial *trial, const uint64_t *codes, int ranks);
void apply_user_op(int op, const void *left, void *right, size_t count, fab_dtype dtype);

/* call.c. A trial can be started again once it has finished. */
void trial_start(struct trial *trial);
void trial_finish(struct trial *trial, bool poll);

#endif
