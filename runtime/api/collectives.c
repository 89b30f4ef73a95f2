/* The collectives' public functions. Each only says what its arguments mean. */
#include "runtime/api/collectives.h"

#include "runtime/api/buffers.h"
#include "runtime/api/submit.h"
#include "runtime/engine/call.h"
#include "runtime/engine/routine.h"

#include <stdlib.h>

static inline fab_status check_choices(const fab_comm *comm, const struct fab_arguments *arguments)
{
    if (arguments->root < 0 || arguments->root >= comm->size)
        return fab_fail(FAB_ERR_ARGUMENT, "the root is %d, but the ranks are 0 to %d",
                        arguments->root, comm->size - 1);
    if (arguments->op == FAB_AVG &&
        (arguments->collective == FAB_SCAN || arguments->collective == FAB_EXSCAN))
        return fab_fail(FAB_ERR_ARGUMENT, "a scan cannot take the operation avg");
    return FAB_OK;
}

static size_t extent(const struct fab_buffer *buffer, int blocks)
{
    if (!buffer->has_blocks || !buffer->counts)
        return buffer->count * (buffer->has_blocks ? blocks : 1);
    size_t end = 0;
    for (int block = 0; block < blocks; block++)
        if (buffer->counts[block] > 0)
            end = fab_max(end, buffer->offsets[block] + buffer->counts[block]);
    return end;
}

static void register_buffers(fab_request *request, bool sends, bool receives)
{
    const struct fab_call *call = fab_container_of(request, struct fab_call, request);
    const fab_comm *comm = request->comm;
    size_t element = call->schedule->element_bytes;
    if (receives)
        fab_request_register(request, call->output.base,
                             extent(&call->output, comm->size) * element, true);
    if (sends)
        fab_request_register(request, call->input.base, extent(&call->input, comm->size) * element,
                             false);
}

/* Inlined into each function, where most of the questions about the collective fall away. They do
 * so only as long as no other function is given the address of `arguments`. */
static inline __attribute__((always_inline)) fab_status
run(fab_comm *comm, const struct fab_arguments *arguments, const fab_opts *opts)
{
    struct fab_options options;
    FAB_TRY(fab_options_read(comm, opts, &options));
    FAB_TRY(check_choices(comm, arguments));

    struct fab_call call;
    uint64_t digest = 0;
    struct fab_shape shape = {
        .preferred = options.algorithm,
        .root = arguments->root,
        .dtype = arguments->dtype,
        .op = arguments->op,
        .collective = arguments->collective,
        .uneven = arguments->uneven != NULL,
        .reproducible = options.reproducible && fab_collectives[arguments->collective].reduces,
        .on_hosts = arguments->finalizing,
    };
    if (arguments->uneven) {
        struct fab_arguments copy = *arguments;
        FAB_TRY(fab_buffers_describe_uneven(comm, &copy, &call, &shape, &digest));
    } else {
        FAB_TRY(fab_buffers_describe(comm, arguments, &call, &shape));
    }

    struct fab_lock *lock = &comm->engine->net.lock;
    fab_lock(lock);
    fab_status status = fab_schedule_get(comm, &comm->schedules, shape, &call.schedule);
    if (status == FAB_OK) {
        call.signature = call.schedule->signature;
        if (arguments->uneven)
            call.signature.count = digest;
        if (arguments->finalizing)
            call.signature.finalizing = true;
        call.blocks = !options.request;
        call.bookmark = NULL;
        if (!options.request && fab_routine_try(comm, &call))
            fab_schedule_release(call.schedule);
        else
            status = fab_submit(comm, &fab_call_ops, &call.request, sizeof call, &options);
        if (status == FAB_OK && options.request && options.persistent)
            register_buffers(*options.request, fab_uses_send(arguments, comm->rank),
                             fab_uses_recv(arguments, comm->rank));
    } else {
        free(call.tables);
    }
    fab_unlock(lock);
    return status;
}

#define RUN(...) fab_refused_by(__func__, run(comm, &(struct fab_arguments){__VA_ARGS__}, opts))

#define EVEN dtype, send, recv, .count = count
#define UNEVEN(...)                                                                                \
    dtype, send, recv, .uneven = &(struct fab_uneven)                                              \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

/* The count of the buffer that holds only this rank's block. Null counts are refused later. */
static size_t own_count(const fab_comm *comm, const size_t *counts)
{
    return comm && counts ? counts[comm->rank] : 0;
}

fab_status fab_barrier(fab_comm *comm, const fab_opts *opts)
{
    return RUN(.collective = FAB_BARRIER);
}

fab_status fab_final_barrier(fab_comm *comm, double timeout)
{
    fab_opts opts = FAB_OPTS_INIT;
    opts.timeout = timeout;
    return run(comm, &(struct fab_arguments){FAB_BARRIER, .finalizing = true}, &opts);
}

fab_status fab_broadcast(fab_comm *comm, void *buffer, size_t count, fab_dtype dtype, int root,
                         const fab_opts *opts)
{
    return RUN(FAB_BROADCAST, dtype, .recv = buffer, .count = count, .root = root);
}

fab_status fab_allreduce(fab_comm *comm, const void *send, void *recv, size_t count,
                         fab_dtype dtype, fab_op op, const fab_opts *opts)
{
    return RUN(FAB_ALLREDUCE, EVEN, .op = op);
}

fab_status fab_reduce(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                      fab_op op, int root, const fab_opts *opts)
{
    return RUN(FAB_REDUCE, EVEN, .op = op, .root = root);
}

fab_status fab_scan(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                    fab_op op, const fab_opts *opts)
{
    return RUN(FAB_SCAN, EVEN, .op = op);
}

fab_status fab_exscan(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                      fab_op op, const fab_opts *opts)
{
    return RUN(FAB_EXSCAN, EVEN, .op = op);
}

fab_status fab_reduce_scatter(fab_comm *comm, const void *send, void *recv, size_t count,
                              fab_dtype dtype, fab_op op, const fab_opts *opts)
{
    return RUN(FAB_REDUCE_SCATTER, EVEN, .op = op);
}

fab_status fab_reduce_scatterv(fab_comm *comm, const void *send, void *recv, const size_t *counts,
                               fab_dtype dtype, fab_op op, const fab_opts *opts)
{
    return RUN(FAB_REDUCE_SCATTER, UNEVEN({.counts = counts}, {.count = own_count(comm, counts)}),
               .op = op);
}

fab_status fab_allgather(fab_comm *comm, const void *send, void *recv, size_t count,
                         fab_dtype dtype, const fab_opts *opts)
{
    return RUN(FAB_ALLGATHER, EVEN);
}

fab_status fab_allgatherv(fab_comm *comm, const void *send, void *recv, const size_t *counts,
                          const size_t *offsets, fab_dtype dtype, const fab_opts *opts)
{
    return RUN(FAB_ALLGATHER, UNEVEN({.count = own_count(comm, counts)}, {0, counts, offsets}));
}

fab_status fab_gather(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                      int root, const fab_opts *opts)
{
    return RUN(FAB_GATHER, EVEN, .root = root);
}

fab_status fab_gatherv(fab_comm *comm, const void *send, size_t count, void *recv,
                       const size_t *counts, const size_t *offsets, fab_dtype dtype, int root,
                       const fab_opts *opts)
{
    return RUN(FAB_GATHER, UNEVEN({.count = count}, {0, counts, offsets}), .root = root);
}

fab_status fab_scatter(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                       int root, const fab_opts *opts)
{
    return RUN(FAB_SCATTER, EVEN, .root = root);
}

fab_status fab_scatterv(fab_comm *comm, const void *send, const size_t *counts,
                        const size_t *offsets, void *recv, size_t count, fab_dtype dtype, int root,
                        const fab_opts *opts)
{
    return RUN(FAB_SCATTER, UNEVEN({0, counts, offsets}, {.count = count}), .root = root);
}

fab_status fab_alltoall(fab_comm *comm, const void *send, void *recv, size_t count, fab_dtype dtype,
                        const fab_opts *opts)
{
    return RUN(FAB_ALLTOALL, EVEN);
}

fab_status fab_alltoallv(fab_comm *comm, const void *send, const size_t *send_counts,
                         const size_t *send_offsets, void *recv, const size_t *recv_counts,
                         const size_t *recv_offsets, fab_dtype dtype, const fab_opts *opts)
{
    return RUN(FAB_ALLTOALL,
               UNEVEN({0, send_counts, send_offsets}, {0, recv_counts, recv_offsets}));
}
