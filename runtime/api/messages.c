#include "runtime/api/buffers.h"
#include "runtime/api/submit.h"
#include "runtime/engine/message.h"
#include "runtime/engine/progress.h"

static fab_status check_envelope(const fab_comm *comm, const struct fab_message *message,
                                 bool wildcards)
{
    if (message->rank < (wildcards ? FAB_ANY_RANK : 0) || message->rank >= comm->size)
        return fab_fail(FAB_ERR_ARGUMENT, "the rank is %d, but the ranks are 0 to %d",
                        message->rank, comm->size - 1);
    if (message->tag < (wildcards ? FAB_ANY_TAG : 0))
        return fab_fail(FAB_ERR_ARGUMENT, "the tag is %d, but must not be negative", message->tag);
    return FAB_OK;
}

static fab_status check_claim(const fab_comm *comm, const fab_claim *claim, bool persistent)
{
    if (persistent)
        return fab_fail(FAB_ERR_ARGUMENT, "a claim is taken once, so it cannot be persistent");
    if (!fab_message_is_claimed(comm, claim))
        return fab_fail(FAB_ERR_ARGUMENT, "the claim is of another communicator, or was taken");
    return FAB_OK;
}

static fab_status run(fab_comm *comm, const struct fab_request_ops *ops,
                      struct fab_message *message, size_t count, fab_dtype dtype,
                      const fab_opts *opts)
{
    struct fab_options options;
    FAB_TRY(fab_options_read(comm, opts, &options));
    FAB_TRY(fab_buffer_check("buffer", message->buffer, count, dtype, &message->bytes));
    FAB_TRY(check_envelope(comm, message, ops != &fab_send_ops));
    message->synchronous = options.synchronous;
    message->request.blocking = !options.request;

    fab_lock(&comm->engine->net.lock);
    fab_status status =
        message->claimed ? check_claim(comm, message->claimed, options.persistent) : FAB_OK;
    if (status == FAB_OK)
        status = fab_submit(comm, ops, &message->request, sizeof *message, &options);
    if (status == FAB_OK && options.persistent)
        fab_request_register(*options.request, message->buffer, message->bytes,
                             ops != &fab_send_ops);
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

fab_status fab_recv_claimed(fab_comm *comm, void *buffer, size_t count, fab_dtype dtype,
                            fab_claim *claim, fab_envelope *envelope, const fab_opts *opts)
{
    if (!claim)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_recv_claimed: the claim is null");
    struct fab_message message = {.buffer = buffer, .report = envelope, .claimed = claim};
    return fab_refused_by(__func__, run(comm, &fab_receive_ops, &message, count, dtype, opts));
}

fab_status fab_probe(fab_comm *comm, int rank, int tag, fab_envelope *envelope, fab_claim **claim,
                     const fab_opts *opts)
{
    struct fab_message probe = {.rank = rank, .tag = tag, .report = envelope, .claim = claim};
    return fab_refused_by(__func__, run(comm, &fab_probe_ops, &probe, 0, FAB_U8, opts));
}

fab_status fab_try_probe(fab_comm *comm, int rank, int tag, fab_envelope *envelope,
                         fab_claim **claim, bool *found)
{
    if (!comm || !found)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_try_probe: the %s is null",
                        comm ? "pointer to the answer" : "communicator");
    struct fab_message probe = {{.ops = &fab_probe_ops, .comm = comm},
                                .rank = rank,
                                .tag = tag,
                                .report = envelope,
                                .claim = claim};
    FAB_TRY(fab_refused_by(__func__, check_envelope(comm, &probe, true)));
    fab_list_init(&probe.request.node);

    fab_lock(&comm->engine->net.lock);
    fab_progress_poll(comm->engine);
    fab_progress_start(&probe.request);
    fab_message_cancel(&probe.request);
    fab_status status = probe.cancelled ? FAB_OK : fab_progress_collect(&probe.request);
    fab_unlock(&comm->engine->net.lock);
    *found = !probe.cancelled && status == FAB_OK;
    return status;
}
