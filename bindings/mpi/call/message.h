/* The checks and options that all functions on messages share. */
#ifndef FAB_MPI_CALL_MESSAGE_H
#define FAB_MPI_CALL_MESSAGE_H

#include "bindings/mpi/call/stage.h"
#include "bindings/mpi/call/status.h"

#define SEND_PARAMETERS(Count)                                                                     \
    const void *buf, Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm

/* The other end, in fabcoll's terms. The rank may also be MPI_PROC_NULL. */
struct mpi_peer {
    int rank, tag;
};

static inline int mpi_peer_find(const struct mpi_comm *comm, int rank, int tag, bool wildcards,
                                struct mpi_peer *peer)
{
    _Static_assert(MPI_ANY_SOURCE == FAB_ANY_RANK, "it is passed on as it is");
    bool is_member = (unsigned)rank < (unsigned)comm->peers;
    if (!is_member && rank != MPI_PROC_NULL && !(wildcards && rank == MPI_ANY_SOURCE))
        return mpi_fail(MPI_ERR_RANK, "the rank is %d, but the ranks are 0 to %d", rank,
                        comm->peers - 1);
    if (tag < 0 && !(wildcards && tag == MPI_ANY_TAG))
        return mpi_fail(MPI_ERR_TAG, "the tag is %d, but must not be negative", tag);
    *peer =
        (struct mpi_peer){is_member ? comm->peer_base + rank : rank, tag < 0 ? FAB_ANY_TAG : tag};
    return MPI_SUCCESS;
}

/* From mpi_part() or mpi_last_part(). */
static inline fab_opts *mpi_message_opts(struct mpi_request *call, fab_opts *opts)
{
    if (!opts)
        call->opts = (fab_opts)FAB_OPTS_INIT;
    call->opts.timeout = mpi_message_defaults.timeout;
    return &call->opts;
}

#define ENVELOPE_OF_NOBODY ((fab_envelope){MPI_PROC_NULL, MPI_ANY_TAG, 0})

static inline void mpi_expect_message(struct mpi_request *call, size_t room)
{
    call->receives = true;
    call->envelope = ENVELOPE_OF_NOBODY;
    call->room = room;
}

/* As mpi_end_blocking(), for a call that may have received. */
static inline int mpi_end_receiving(struct mpi_request *call, int error, MPI_Status *status)
{
    error = mpi_end_blocking(call, error);
    if (!UNLIKELY(!call->receives || (error && error != MPI_ERR_TRUNCATE)))
        mpi_status_from(status, call->comm, call->envelope, call->room);
    return error;
}

#endif
