/* The long way of the uneven AlltoAlls: any types, any number of ranks, in place or not. */
#include "bindings/mpi/collective/movement.h"

static fab_status exchange(struct mpi_request *call, const struct mpi_spans *out,
                           const struct mpi_spans *in)
{
    return fab_alltoallv(call->fab, out->at, out->counts, out->offsets, in->at, in->counts,
                         in->offsets, FAB_U8, mpi_last_part(call));
}

int mpi_alltoallv_anyhow(struct mpi_request *call, struct mpi_blocks send, struct mpi_blocks recv)
{
    struct mpi_spans apart, in, *out = send.base == MPI_IN_PLACE ? &in : &apart;
    TRY(mpi_stage_blocks(call, &recv, use_of_result(send.base), &in));
    if (out == &apart)
        TRY(mpi_stage_blocks(call, &send, READ, out));
    TRY(check_own_block(out->counts[call->comm->rank], in.counts[call->comm->rank]));
    fab_status status = exchange(call, out, &in);
    if (status != FAB_ERR_ARGUMENT)
        return mpi_from_fab(status);

    /* Blocks overlap. The standard forbids that, but programs do it, since other libraries let
     * them. */
    call->part_count = 0;
    TRY(mpi_stage_block_copies(call, &recv, use_of_result(send.base), &in));
    return mpi_from_fab(exchange(call, out, &in));
}
