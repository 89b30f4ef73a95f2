/* Checking a collective's buffers, and describing them to the engine. */
#ifndef FAB_RUNTIME_API_BUFFERS_H
#define FAB_RUNTIME_API_BUFFERS_H

#include "runtime/engine/lane.h"

/* A buffer of an uneven call: blocks with `counts`, or else one block of `count`. */
struct fab_given {
    size_t count;
    const size_t *counts, *offsets;
};

struct fab_uneven {
    struct fab_given send, recv;
};

/* Any collective's arguments. */
struct fab_arguments {
    enum fab_collective collective;
    fab_dtype dtype;
    const void *send;
    void *recv;
    size_t count;
    const struct fab_uneven *uneven; /* in place of `count` */
    fab_op op;
    int root;
    bool finalizing;
};

/* More than any process can address, and small enough that sums of sizes cannot overflow. */
#define FAB_BUFFER_BYTES_MAX (SIZE_MAX >> 8)

static inline bool fab_uses_send(const struct fab_arguments *arguments, int rank)
{
    enum fab_collective collective = arguments->collective;
    return collective != FAB_BROADCAST && (collective != FAB_SCATTER || rank == arguments->root);
}

static inline bool fab_uses_recv(const struct fab_arguments *arguments, int rank)
{
    if (arguments->collective == FAB_REDUCE || arguments->collective == FAB_GATHER)
        return rank == arguments->root;
    return arguments->collective != FAB_EXSCAN || rank > 0;
}

/* Both fill in the call's buffers and tables, and the shape's counts and `in_place`. After success
 * the caller must free the tables. `*digest` is a hash of the counts, if all ranks share them. */
fab_status fab_buffers_describe(const fab_comm *comm, const struct fab_arguments *arguments,
                                struct fab_call *call, struct fab_shape *shape);
fab_status fab_buffers_describe_uneven(const fab_comm *comm, const struct fab_arguments *arguments,
                                       struct fab_call *call, struct fab_shape *shape,
                                       uint64_t *digest);

/* For `count` elements at `base`: gives their bytes, or refuses them as the buffer called `name`.
 */
fab_status fab_buffer_check(const char *name, const void *base, size_t count, fab_dtype dtype,
                            size_t *bytes);

static inline fab_status fab_refuse_size(const char *name, size_t count, fab_dtype dtype)
{
    return fab_fail(FAB_ERR_ARGUMENT,
                    "the size of the %s overflows, with a count or offset of %zu %s elements", name,
                    count, fab_dtype_name(dtype));
}

static inline fab_status fab_refuse_overlap(void)
{
    return fab_fail(
        FAB_ERR_ARGUMENT,
        "the send and receive buffers overlap, and not as the call's in-place form does");
}

#endif
