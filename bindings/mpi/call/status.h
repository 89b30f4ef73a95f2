/* Statuses. The private part holds the length in bytes, and then whether it was cancelled. */
#ifndef FAB_MPI_CALL_STATUS_H
#define FAB_MPI_CALL_STATUS_H

#include "bindings/mpi/call/request.h"

enum { STATUS_CANCELLED = sizeof(MPI_Count) / sizeof(int) };

/* These leave MPI_ERROR alone, as the standard asks. */
static inline void mpi_status_set(MPI_Status *status, int source, int tag, MPI_Count bytes)
{
    if (!status)
        return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    memcpy(status->MPI_internal, &bytes, sizeof bytes);
    status->MPI_internal[STATUS_CANCELLED] = false;
}

static inline void mpi_status_from(MPI_Status *status, const struct mpi_comm *comm,
                                   fab_envelope envelope, size_t room)
{
    mpi_status_set(status, envelope.rank < 0 ? envelope.rank : envelope.rank - comm->peer_base,
                   envelope.tag, (MPI_Count)(envelope.bytes < room ? envelope.bytes : room));
}

#endif
