/* The collectives, each written once for all its forms. */
#ifndef FAB_MPI_COLLECTIVE_COLLECTIVE_H
#define FAB_MPI_COLLECTIVE_COLLECTIVE_H

#include "bindings/mpi/call/stage.h"

/* Of one block. In the even forms, a buffer with a block for each rank has them one after another.
 */
struct mpi_buffer {
    const void *base;
    MPI_Count count;
    MPI_Datatype type;
};

/* Block i of `send` goes to destination i, and block i of `recv` comes from source i. */
int mpi_neighbor_exchange(struct mpi_request *call, const struct mpi_blocks *send,
                          const struct mpi_blocks *recv);

enum mpi_reduction_kind { ALLREDUCE, REDUCE, SCAN, EXSCAN, REDUCE_SCATTER };

struct mpi_reduction {
    enum mpi_reduction_kind kind;
    int root;
    const void *send;
    void *recv;
    MPI_Count count;                  /* for REDUCE_SCATTER, of each block */
    const struct mpi_numbers *counts; /* or else of each by itself */
    MPI_Datatype type;
    MPI_Op op;
};

/* Ranks may start persistent collectives in different orders, so each has a communicator. */
static inline int mpi_prepare_collective(struct mpi_request *call)
{
    return mpi_from_fab(fab_comm_dup(call->comm->fab, &call->fab));
}

/* Every collective but the barrier and those among neighbors starts with this. */
static inline int mpi_enter_collective(struct mpi_request *call, int root)
{
    if (UNLIKELY(mpi_comm_is_inter(call->comm)))
        return mpi_fail(MPI_ERR_UNSUPPORTED_OPERATION,
                        "fabcoll supports it on intracommunicators only");
    if (root < 0 || root >= call->comm->size)
        return mpi_fail(MPI_ERR_ROOT, "the root is %d, but the ranks are 0 to %d", root,
                        call->comm->size - 1);
    return call->form == PERSISTENT ? mpi_prepare_collective(call) : MPI_SUCCESS;
}

#endif
