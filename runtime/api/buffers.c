#include "runtime/api/buffers.h"

static inline fab_status check(const char *name, const void *base, size_t count, size_t blocks,
                               fab_dtype dtype, size_t element, size_t *bytes)
{
    if (element == 0)
        return fab_fail(FAB_ERR_ARGUMENT, "%d is not a known type", (int)dtype);
    if (__builtin_mul_overflow(count, element * blocks, bytes) || *bytes > FAB_BUFFER_BYTES_MAX ||
        (uintptr_t)base + *bytes < *bytes)
        return fab_refuse_size(name, count, dtype);
    if (count > 0 && !base)
        return fab_fail(FAB_ERR_ARGUMENT, "the %s is null", name);
    if (count > 0 && ((uintptr_t)base & (element - 1)) && !fab_dtype_is_record(dtype))
        return fab_fail(FAB_ERR_ARGUMENT, "the %s at %p is not aligned for %s elements", name, base,
                        fab_dtype_name(dtype));
    return FAB_OK;
}

fab_status fab_buffer_check(const char *name, const void *base, size_t count, fab_dtype dtype,
                            size_t *bytes)
{
    return check(name, base, count, 1, dtype, fab_dtype_size(dtype), bytes);
}

fab_status fab_buffers_describe(const fab_comm *comm, const struct fab_arguments *arguments,
                                struct fab_call *call, struct fab_shape *shape)
{
    enum fab_collective collective = arguments->collective;
    bool blocks_in = fab_collectives[collective].blocks_in,
         blocks_out = fab_collectives[collective].blocks_out;
    bool sends = fab_uses_send(arguments, comm->rank),
         receives = fab_uses_recv(arguments, comm->rank);
    const void *send = arguments->send, *recv = arguments->recv;
    size_t count = arguments->count, element = fab_dtype_size(arguments->dtype);
    size_t send_bytes = 0, recv_bytes = 0;
    if (sends)
        FAB_TRY(check("send buffer", send, count, blocks_in ? comm->size : 1, arguments->dtype,
                      element, &send_bytes));
    if (receives)
        FAB_TRY(check(collective == FAB_BROADCAST ? "buffer" : "receive buffer", recv, count,
                      blocks_out ? comm->size : 1, arguments->dtype, element, &recv_bytes));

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
