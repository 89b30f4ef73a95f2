/* Probes, and the receives of matched messages. */
#include "bindings/mpi/call/message.h"
#include "bindings/mpi/call/stray.h"

struct message {
    struct mpi_object object;
    struct mpi_comm *comm;
    fab_claim *claim;
};

/* With no `flag` it waits. */
static int probe(struct mpi_comm *comm, int source, int tag, int *flag, fab_claim **claim,
                 MPI_Status *status)
{
    struct mpi_peer peer;
    fab_envelope envelope = ENVELOPE_OF_NOBODY;
    fab_opts opts = FAB_OPTS_INIT;
    bool found = true;
    opts.timeout = mpi_message_defaults.timeout;
    TRY(mpi_peer_find(comm, source, tag, true, &peer));
    if (source != MPI_PROC_NULL)
        TRY(mpi_from_fab(
            flag ? fab_try_probe(comm->fab, peer.rank, peer.tag, &envelope, claim, &found)
                 : fab_probe(comm->fab, peer.rank, peer.tag, &envelope, claim, &opts)));
    if (flag)
        *flag = found;
    if (found)
        mpi_status_from(status, comm, envelope, SIZE_MAX);
    mpi_strays_deliver();
    return MPI_SUCCESS;
}

static int match(struct mpi_comm *comm, int source, int tag, int *flag, MPI_Message *message,
                 MPI_Status *status)
{
    TRY(GIVEN(message));
    struct message *matched = malloc(sizeof *matched);
    if (!matched)
        return mpi_fail_memory("a message");
    *matched = (struct message){NEW_OBJECT(KIND_MESSAGE), comm, NULL};
    int error = probe(comm, source, tag, flag, &matched->claim, status);
    if (matched->claim) {
        mpi_retain(&comm->object);
        *message = (MPI_Message)matched;
    } else {
        free(matched);
        *message = source == MPI_PROC_NULL ? MPI_MESSAGE_NO_PROC : MPI_MESSAGE_NULL;
    }
    return error;
}

FUNCTION(Probe, int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    return RAISE_ON(comm, probe(self, source, tag, NULL, NULL, status));
}

FUNCTION(Iprobe, int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, GIVEN(flag));
    return RAISE_ON(comm, probe(self, source, tag, flag, NULL, status));
}

FUNCTION(Mprobe, int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    return RAISE_ON(comm, match(self, source, tag, NULL, message, status));
}

FUNCTION(Improbe, int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
         MPI_Status *status)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, GIVEN(flag));
    return RAISE_ON(comm, match(self, source, tag, flag, message, status));
}

static int find_comm(const MPI_Message *message, MPI_Comm *comm)
{
    TRY(GIVEN(message));
    const struct message *matched = mpi_object_at(*message, KIND_MESSAGE);
    if (!matched && *message != MPI_MESSAGE_NO_PROC)
        return mpi_fail(MPI_ERR_REQUEST, "the message is null or not valid");
    *comm = matched ? matched->comm->attributes.owner : MPI_COMM_SELF;
    return MPI_SUCCESS;
}

/* The caller holds the communicator, whose last other reference the message may have. */
static int receive(struct mpi_request *call, void *buffer, MPI_Count count, MPI_Datatype datatype,
                   MPI_Message *message)
{
    struct message *matched = mpi_object_at(*message, KIND_MESSAGE);
    struct mpi_span span;
    mpi_expect_message(call, 0);
    TRY(mpi_stage_buffer(call, buffer, count, datatype, 1, WRITTEN, &span));
    call->room = span.bytes;
    *message = MPI_MESSAGE_NULL;
    if (!matched)
        return MPI_SUCCESS;
    fab_claim *claim = matched->claim;
    mpi_let_go(&call->comm->object);
    mpi_object_free(&matched->object);
    return mpi_from_fab(fab_recv_claimed(call->fab, span.at, span.bytes, FAB_U8, claim,
                                         &call->envelope,
                                         mpi_message_opts(call, mpi_last_part(call))));
}

#define RECEIVES(_c, Count)                                                                        \
    FUNCTION(Mrecv##_c, void *buf, Count count, MPI_Datatype datatype, MPI_Message *message,       \
             MPI_Status *status)                                                                   \
    {                                                                                              \
        MPI_Comm comm;                                                                             \
        struct mpi_request call[1];                                                                \
        ENSURE(find_comm(message, &comm));                                                         \
        ENSURE(mpi_begin_blocking(comm, call));                                                    \
        mpi_retain(&call->comm->object);                                                           \
        int error = receive(call, buf, count, datatype, message);                                  \
        error = RAISE_ON(comm, mpi_end_receiving(call, error, status));                            \
        mpi_comm_release(call->comm);                                                              \
        return error;                                                                              \
    }                                                                                              \
    FUNCTION(Imrecv##_c, void *buf, Count count, MPI_Datatype datatype, MPI_Message *message,      \
             MPI_Request *request)                                                                 \
    {                                                                                              \
        MPI_Comm comm;                                                                             \
        struct mpi_request *call;                                                                  \
        ENSURE(find_comm(message, &comm));                                                         \
        ENSURE_ON(comm, mpi_begin(comm, IMMEDIATE, request, &call));                               \
        mpi_retain(&call->comm->object);                                                           \
        int error = receive(call, buf, count, datatype, message);                                  \
        error = RAISE_ON(comm, mpi_end(call, error, request));                                     \
        mpi_comm_release(mpi_comm_at(comm));                                                       \
        return error;                                                                              \
    }

BOTH_WIDTHS(RECEIVES)
