#include "runtime/api/buffers.h"
#include "runtime/api/submit.h"
#include "runtime/engine/message.h"

static fab_status run(fab_comm *comm, const struct fab_request_ops *ops,
                      struct fab_message *message, size_t count, fab_dtype dtype,
                      const fab_opts *opts)
{
    bool receiving = ops == &fab_receive_ops;
    struct fab_options options;
    FAB_TRY(fab_options_read(comm, opts, &options));
    FAB_TRY(fab_buffer_check("buffer", message->buffer, count, dtype, &message->bytes));
    if (message->rank < (receiving ? FAB_ANY_RANK : 0) || message->rank >= comm->size)
        return fab_fail(FAB_ERR_ARGUMENT, "the rank is %d, but the ranks are 0 to %d",
                        message->rank, comm->size - 1);
    if (message->tag < (receiving ? FAB_ANY_TAG : 0))
        return fab_fail(FAB_ERR_ARGUMENT, "the tag is %d, but must not be negative", message->tag);

    fab_lock(&comm->engine->net.lock);
    fab_status status = fab_submit(comm, ops, &message->request, sizeof *message, &options);
    fab_unlock(&comm->engine->net.lock);
    return status;
}

fab_status fab_send(fab_comm *comm, const void *buffer, size_t count, fab_dtype dtype, int rank,
                    int tag, const fab_opts *opts)
{
    struct fab_message message = {.buffer = (char *)buffer, .rank = rank, .tag = tag};
    return fab_refused_by(__func__, run(comm, &fab_send_ops, &message, count, dtype, opts));
}

fab_status fab_recv(fab_comm *comm, void *buffer, size_t count, fab_dtype dtype, int rank, int tag,
                    fab_envelope *envelope, const fab_opts *opts)
{
    struct fab_message message = {.buffer = buffer, .rank = rank, .tag = tag, .report = envelope};
    return fab_refused_by(__func__, run(comm, &fab_receive_ops, &message, count, dtype, opts));
}
