/* The reductions. Those that fabcoll has as they are take a short way, inlined into each form. */
#ifndef FAB_MPI_COLLECTIVE_REDUCE_H
#define FAB_MPI_COLLECTIVE_REDUCE_H

#include "bindings/mpi/collective/collective.h"
#include "bindings/mpi/collective/op.h"

int mpi_reduce_anything(struct mpi_request *call, const struct mpi_reduction *reduction);

static ALWAYS_INLINE fab_status mpi_reduction_run(struct mpi_request *call,
                                                  const struct mpi_reduction *reduction,
                                                  const struct mpi_reducer *reducer,
                                                  const char *send, char *recv, size_t *blocks)
{
    size_t count = reduction->count * reducer->elements;
    fab_dtype dtype = reducer->dtype;
    /* fabcoll would turn a lone true operand into 1, where other libraries leave it as it is. */
    bool is_logical = reducer->op >= FAB_LAND && reducer->op <= FAB_LXOR;
    fab_op op = is_logical && call->comm->size == 1 ? FAB_BOR : reducer->op;
    const fab_opts *opts = mpi_last_part(call);
    switch (reduction->kind) {
    case ALLREDUCE:
        return fab_allreduce(call->fab, send, recv, count, dtype, op, opts);
    case REDUCE:
        return fab_reduce(call->fab, send, recv, count, dtype, op, reduction->root, opts);
    case SCAN:
        return fab_scan(call->fab, send, recv, count, dtype, op, opts);
    case EXSCAN:
        return fab_exscan(call->fab, send, recv, count, dtype, op, opts);
    default:
        if (!blocks)
            return fab_reduce_scatter(call->fab, send, recv, count, dtype, op, opts);
        for (int rank = 0; rank < call->comm->size; rank++)
            blocks[rank] *= reducer->elements;
        return fab_reduce_scatterv(call->fab, send, recv, blocks, dtype, op, opts);
    }
}

static ALWAYS_INLINE int mpi_reduce(struct mpi_request *call, const struct mpi_reduction *reduction)
{
    struct mpi_reducer reducer;
    TRY(mpi_enter_collective(call, reduction->root));
    bool has_buffer = reduction->kind != REDUCE || call->comm->rank == reduction->root;
    const void *send =
        has_buffer && reduction->send == MPI_IN_PLACE ? reduction->recv : reduction->send;
    const void *recv = has_buffer ? reduction->recv : send;
    if (mpi_reducer_init_plain(reduction->op, reduction->type, &reducer) && !reduction->counts &&
        mpi_is_modest(send, reduction->count) && mpi_is_modest(recv, 0) &&
        !(((uintptr_t)send | (uintptr_t)recv) & (reducer.width - 1)))
        return mpi_from_fab(
            mpi_reduction_run(call, reduction, &reducer, send, reduction->recv, NULL));
    /* A copy, so that the short way need not put the original in memory. */
    struct mpi_reduction copy = *reduction;
    return mpi_reduce_anything(call, &copy);
}

#endif
