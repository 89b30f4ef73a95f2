/* Sends and receives. A ready send is a standard one. */
#include "bindings/mpi/call/message.h"

/* Data for MPI_PROC_NULL is only checked. */
static ALWAYS_INLINE int stage(struct mpi_request *call, const void *buffer, MPI_Count count,
                               MPI_Datatype datatype, int rank, enum mpi_use use,
                               struct mpi_span *span)
{
    return mpi_stage_buffer(call, buffer, count, datatype, rank != MPI_PROC_NULL, use, span);
}

static ALWAYS_INLINE const fab_opts *last_opts(struct mpi_request *call, uint32_t flags)
{
    if (call->form == BLOCKING && !flags)
        return &mpi_message_defaults;
    fab_opts *opts = mpi_message_opts(call, mpi_last_part(call));
    opts->flags |= flags;
    return opts;
}

static ALWAYS_INLINE int send(struct mpi_request *call, const void *buffer, MPI_Count count,
                              MPI_Datatype datatype, int rank, int tag, uint32_t flags)
{
    struct mpi_peer peer;
    struct mpi_span span;
    TRY(stage(call, buffer, count, datatype, rank, READ, &span));
    TRY(mpi_peer_find(call->comm, rank, tag, false, &peer));
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    const fab_opts *opts = last_opts(call, flags);
    return mpi_from_fab(
        fab_send(call->fab, span.at, span.bytes, FAB_U8, peer.rank, peer.tag, opts));
}

static ALWAYS_INLINE int receive(struct mpi_request *call, void *buffer, MPI_Count count,
                                 MPI_Datatype datatype, int rank, int tag)
{
    struct mpi_peer peer;
    struct mpi_span span;
    TRY(stage(call, buffer, count, datatype, rank, WRITTEN, &span));
    TRY(mpi_peer_find(call->comm, rank, tag, true, &peer));
    mpi_expect_message(call, span.bytes);
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return mpi_from_fab(fab_recv(call->fab, span.at, span.bytes, FAB_U8, peer.rank, peer.tag,
                                 &call->envelope, last_opts(call, 0)));
}

struct half {
    const void *buffer;
    MPI_Count count;
    MPI_Datatype datatype;
    int rank, tag;
};

/* All that can be refused comes first, since a receive that has begun cannot be taken back. */
static int exchange(struct mpi_request *call, struct half out, struct half in, bool replacing)
{
    struct mpi_peer to, from;
    struct mpi_data sent;
    struct mpi_span source, target;
    if (replacing) {
        TRY(mpi_data_describe(out.buffer, out.count, out.datatype, &sent));
        TRY(mpi_stage_copy(call, &sent, READ, &source));
    } else {
        TRY(stage(call, out.buffer, out.count, out.datatype, out.rank, READ, &source));
    }
    TRY(stage(call, in.buffer, in.count, in.datatype, in.rank, WRITTEN, &target));
    TRY(mpi_peer_find(call->comm, out.rank, out.tag, false, &to));
    TRY(mpi_peer_find(call->comm, in.rank, in.tag, true, &from));
    mpi_expect_message(call, target.bytes);
    if (in.rank != MPI_PROC_NULL) {
        TRY(mpi_from_fab(fab_recv(call->fab, target.at, target.bytes, FAB_U8, from.rank, from.tag,
                                  &call->envelope, mpi_message_opts(call, mpi_part(call)))));
    }
    if (out.rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return mpi_from_fab(
        fab_send(call->fab, source.at, source.bytes, FAB_U8, to.rank, to.tag, last_opts(call, 0)));
}

/* The communicator, if a blocking message is plain data for or from one rank, and so needs no
 * request. Otherwise NULL. */
static ALWAYS_INLINE const struct mpi_comm *comm_if_plain(const void *buffer, MPI_Count count,
                                                          MPI_Datatype datatype, int rank, int tag,
                                                          MPI_Comm handle, size_t *bytes)
{
    const struct mpi_comm *comm = mpi_stage == STAGE_RUNNING ? mpi_comm_at(handle) : NULL;
    const struct mpi_type *type = mpi_type_if_plain(datatype);
    if (UNLIKELY(!comm || !type || !mpi_is_modest(buffer, count) ||
                 (unsigned)rank >= (unsigned)comm->peers || tag < 0 || mpi_stray_receives))
        return NULL;
    *bytes = count * type->size;
    return comm;
}

__attribute__((noinline)) static int send_anything(SEND_PARAMETERS(MPI_Count))
{
    struct mpi_request call[1];
    TRY(mpi_begin_blocking(comm, call));
    return mpi_end_blocking(call, send(call, buf, count, datatype, dest, tag, 0));
}

static ALWAYS_INLINE int send_now(SEND_PARAMETERS(MPI_Count))
{
    size_t bytes;
    const struct mpi_comm *plain = comm_if_plain(buf, count, datatype, dest, tag, comm, &bytes);
    if (!plain)
        return send_anything(buf, count, datatype, dest, tag, comm);
    return mpi_from_fab(fab_send(plain->fab, buf, bytes, FAB_U8, plain->peer_base + dest, tag,
                                 &mpi_message_defaults));
}

#define RECEIVE receive(call, buf, count, datatype, source, tag)
#define RECEIVE_PARAMETERS(Count)                                                                  \
    void *buf, Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm

__attribute__((noinline)) static int receive_anything(RECEIVE_PARAMETERS(MPI_Count),
                                                      MPI_Status *status)
{
    struct mpi_request call[1];
    TRY(mpi_begin_blocking(comm, call));
    return mpi_end_receiving(call, RECEIVE, status);
}

static ALWAYS_INLINE int receive_now(RECEIVE_PARAMETERS(MPI_Count), MPI_Status *status)
{
    size_t room;
    const struct mpi_comm *plain = comm_if_plain(buf, count, datatype, source, tag, comm, &room);
    if (!plain)
        return receive_anything(buf, count, datatype, source, tag, comm, status);
    fab_envelope envelope;
    fab_status outcome = fab_recv(plain->fab, buf, room, FAB_U8, plain->peer_base + source, tag,
                                  &envelope, &mpi_message_defaults);
    if (outcome == FAB_OK || outcome == FAB_ERR_TRUNCATED)
        mpi_status_set(status, source, tag, (MPI_Count)(outcome == FAB_OK ? envelope.bytes : room));
    return mpi_from_fab(outcome);
}

#define LATER_SENDS(_c, Count, Name, Iname, flags)                                                 \
    REQUEST_FUNCTION(Iname##_c, IMMEDIATE, send(call, buf, count, datatype, dest, tag, flags),     \
                     SEND_PARAMETERS(Count))                                                       \
    REQUEST_FUNCTION(Name##_init##_c, PERSISTENT,                                                  \
                     send(call, buf, count, datatype, dest, tag, flags), SEND_PARAMETERS(Count))

#define SENDS(_c, Count, Name, Iname)                                                              \
    FUNCTION(Name##_c, SEND_PARAMETERS(Count))                                                     \
    {                                                                                              \
        return RAISE_ON(comm, send_now(buf, count, datatype, dest, tag, comm));                    \
    }                                                                                              \
    LATER_SENDS(_c, Count, Name, Iname, 0)

#define RECEIVING(Name, Iname, body, ...)                                                          \
    FUNCTION(Name, __VA_ARGS__, MPI_Status *status)                                                \
    {                                                                                              \
        struct mpi_request call[1];                                                                \
        ENSURE(mpi_begin_blocking(comm, call));                                                    \
        return RAISE_ON(comm, mpi_end_receiving(call, body, status));                              \
    }                                                                                              \
    REQUEST_FUNCTION(Iname, IMMEDIATE, body, __VA_ARGS__)

#define HALF(...) ((struct half){__VA_ARGS__})

#define MESSAGES(_c, Count)                                                                        \
    SENDS(_c, Count, Send, Isend)                                                                  \
    SENDS(_c, Count, Rsend, Irsend)                                                                \
    BLOCKING_FUNCTION(Ssend##_c, send(call, buf, count, datatype, dest, tag, FAB_SYNCHRONOUS),     \
                      SEND_PARAMETERS(Count))                                                      \
    LATER_SENDS(_c, Count, Ssend, Issend, FAB_SYNCHRONOUS)                                         \
    FUNCTION(Recv##_c, RECEIVE_PARAMETERS(Count), MPI_Status *status)                              \
    {                                                                                              \
        return RAISE_ON(comm, receive_now(buf, count, datatype, source, tag, comm, status));       \
    }                                                                                              \
    REQUEST_FUNCTION(Irecv##_c, IMMEDIATE, RECEIVE, RECEIVE_PARAMETERS(Count))                     \
    REQUEST_FUNCTION(Recv_init##_c, PERSISTENT, RECEIVE, RECEIVE_PARAMETERS(Count))                \
    RECEIVING(Sendrecv##_c, Isendrecv##_c,                                                         \
              exchange(call, HALF(sendbuf, sendcount, sendtype, dest, sendtag),                    \
                       HALF(recvbuf, recvcount, recvtype, source, recvtag), false),                \
              const void *sendbuf, Count sendcount, MPI_Datatype sendtype, int dest, int sendtag,  \
              void *recvbuf, Count recvcount, MPI_Datatype recvtype, int source, int recvtag,      \
              MPI_Comm comm)                                                                       \
    RECEIVING(Sendrecv_replace##_c, Isendrecv_replace##_c,                                         \
              exchange(call, HALF(buf, count, datatype, dest, sendtag),                            \
                       HALF(buf, count, datatype, source, recvtag), true),                         \
              void *buf, Count count, MPI_Datatype datatype, int dest, int sendtag, int source,    \
              int recvtag, MPI_Comm comm)

BOTH_WIDTHS(MESSAGES)
