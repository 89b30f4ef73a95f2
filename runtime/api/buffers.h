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

/* For `blocks` times `count` elements of `element` bytes at `base`: whether they make a buffer, and
 * then its bytes. */
static inline bool fab_buffer_is_sound(const void *base, size_t count, size_t blocks,
                                       size_t element, size_t *bytes)
{
    return element > 0 && !__builtin_mul_overflow(count, element * blocks, bytes) &&
           *bytes <= FAB_BUFFER_BYTES_MAX && (uintptr_t)base + *bytes >= *bytes && base &&
           !((uintptr_t)base & (element - 1));
}

/* The same at length: some buffers need no address or alignment, and the rest are refused as the
 * one called `name`. */
fab_status fab_buffer_examine(const char *name, const void *base, size_t count, size_t blocks,
                              fab_dtype dtype, size_t *bytes);

static inline fab_status fab_buffer_check(const char *name, const void *base, size_t count,
                                          fab_dtype dtype, size_t *bytes)
{
    return fab_buffer_is_sound(base, count, 1, fab_element_bytes(dtype), bytes)
               ? FAB_OK
               : fab_buffer_examine(name, base, count, 1, dtype, bytes);
}

/* Both fill in the call's buffers and tables, and the shape's counts and `in_place`. After success
 * the caller must free the tables. `*digest` is a hash of the counts, if all ranks share them. */
fab_status fab_buffers_describe_uneven(const fab_comm *comm, const struct fab_arguments *arguments,
                                       struct fab_call *call, struct fab_shape *shape,
                                       uint64_t *digest);

static inline __attribute__((always_inline)) fab_status
fab_buffers_describe(const fab_comm *comm, const struct fab_arguments *arguments,
                     struct fab_call *call, struct fab_shape *shape)
{
    enum fab_collective collective = arguments->collective;
    bool blocks_in = fab_collectives[collective].blocks_in,
         blocks_out = fab_collectives[collective].blocks_out;
    bool sends = fab_uses_send(arguments, comm->rank),
         receives = fab_uses_recv(arguments, comm->rank);
    const void *send = arguments->send, *recv = arguments->recv;
    size_t count = arguments->count, element = fab_element_bytes(arguments->dtype);
    size_t send_blocks = blocks_in ? comm->size : 1, recv_blocks = blocks_out ? comm->size : 1;
    size_t send_bytes = 0, recv_bytes = 0;
    if (sends && !fab_buffer_is_sound(send, count, send_blocks, element, &send_bytes))
        FAB_TRY(fab_buffer_examine("send buffer", send, count, send_blocks, arguments->dtype,
                                   &send_bytes));
    if (receives && !fab_buffer_is_sound(recv, count, recv_blocks, element, &recv_bytes))
        FAB_TRY(fab_buffer_examine(collective == FAB_BROADCAST ? "buffer" : "receive buffer", recv,
                                   count, recv_blocks, arguments->dtype, &recv_bytes));

    uintptr_t from = (uintptr_t)send, into = (uintptr_t)recv, own = comm->rank * count * element;
    bool in_place = from + (blocks_in ? own : 0) == into + (blocks_out ? own : 0) ||
                    (collective == FAB_REDUCE_SCATTER && from == into);
    if (!in_place && send_bytes > 0 && recv_bytes > 0 && from < into + recv_bytes &&
        into < from + send_bytes)
        return fab_refuse_overlap();

    call->input = (struct fab_buffer){(char *)send, blocks_in, .count = count};
    call->output = (struct fab_buffer){(char *)recv, blocks_out, .count = count};
    call->tables = NULL;
    shape->count = shape->mean_count = count;
    shape->in_place = in_place && sends && receives;
    return FAB_OK;
}

#endif
