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

int mpi_barrier(struct mpi_request *call);
int mpi_bcast(struct mpi_request *call, const struct mpi_buffer *buffer, int root);

int mpi_allgather(struct mpi_request *call, const struct mpi_buffer *send,
                  const struct mpi_buffer *recv);
int mpi_alltoall(struct mpi_request *call, const struct mpi_buffer *send,
                 const struct mpi_buffer *recv);
int mpi_gather(struct mpi_request *call, const struct mpi_buffer *send,
               const struct mpi_buffer *recv, int root);
int mpi_scatter(struct mpi_request *call, const struct mpi_buffer *send,
                const struct mpi_buffer *recv, int root);

int mpi_allgatherv(struct mpi_request *call, const struct mpi_buffer *send,
                   const struct mpi_blocks *recv);
int mpi_alltoallv(struct mpi_request *call, const struct mpi_blocks *send,
                  const struct mpi_blocks *recv);
int mpi_gatherv(struct mpi_request *call, const struct mpi_buffer *send,
                const struct mpi_blocks *recv, int root);
int mpi_scatterv(struct mpi_request *call, const struct mpi_blocks *send,
                 const struct mpi_buffer *recv, int root);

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

int mpi_reduce(struct mpi_request *call, const struct mpi_reduction *reduction);

int mpi_prepare_collective(struct mpi_request *call);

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
