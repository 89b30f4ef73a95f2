#include "bindings/mpi/collective/reduce.h"

#include "bindings/mpi/collective/wide.h"

/* In items. */
struct lengths {
    MPI_Count sent, received;
    size_t *blocks; /* NULL unless each has a count of its own */
};

static int measure_blocks(struct mpi_request *call, const struct mpi_reduction *reduction,
                          struct mpi_spans *room, struct lengths *lengths)
{
    const struct mpi_numbers *counts = reduction->counts;
    if (counts && !counts->at)
        return mpi_fail(MPI_ERR_ARG, "the list of counts is null");
    TRY(mpi_spans_init(call, room));
    *lengths = (struct lengths){.blocks = counts ? room->counts : NULL};
    for (int rank = 0; rank < call->comm->size; rank++) {
        MPI_Count count = counts ? mpi_number(*counts, rank) : reduction->count;
        TRY(NOT_NEGATIVE(MPI_ERR_COUNT, count));
        if (__builtin_add_overflow(lengths->sent, count, &lengths->sent))
            return mpi_fail(MPI_ERR_COUNT, "the sum of the counts overflows");
        room->counts[rank] = count;
        if (rank == call->comm->rank)
            lengths->received = count;
    }
    return MPI_SUCCESS;
}

int mpi_reduce_anything(struct mpi_request *call, const struct mpi_reduction *reduction)
{
    struct mpi_type *type;
    struct mpi_reducer reducer;
    struct mpi_spans room;
    struct lengths lengths = {reduction->count, reduction->count, NULL};
    char *send, *recv = NULL;
    TRY(mpi_type_get(reduction->type, &type));
    TRY(mpi_reducer_init(call, reduction->op, type, &reducer));
    if (reduction->kind == REDUCE_SCATTER)
        TRY(measure_blocks(call, reduction, &room, &lengths));

    int rank = call->comm->rank;
    bool has_buffer = reduction->kind != REDUCE || rank == reduction->root;
    bool has_result = has_buffer && (reduction->kind != EXSCAN || rank > 0);
    if (has_buffer && reduction->send == MPI_IN_PLACE) {
        TRY(mpi_reducer_stage(call, &reducer, reduction->recv, lengths.sent, UPDATED, &recv));
        send = recv;
    } else {
        TRY(mpi_reducer_stage(call, &reducer, reduction->send, lengths.sent, READ, &send));
        if (has_result)
            TRY(mpi_reducer_stage(call, &reducer, reduction->recv, lengths.received, WRITTEN,
                                  &recv));
    }
    if (UNLIKELY(reducer.combiner && reducer.elements == 0))
        return mpi_reduce_wide(call, reduction, &reducer, send, recv, lengths.blocks);
    return mpi_from_fab(mpi_reduction_run(call, reduction, &reducer, send, recv, lengths.blocks));
}

static int reduce_locally(struct mpi_request *call, const void *inbuf, void *inoutbuf,
                          MPI_Count count, MPI_Datatype datatype, MPI_Op op)
{
    struct mpi_type *type;
    struct mpi_reducer reducer;
    char *left, *right;
    TRY(mpi_type_get(datatype, &type));
    TRY(mpi_reducer_init(call, op, type, &reducer));
    TRY(mpi_reducer_stage(call, &reducer, inbuf, count, READ, &left));
    TRY(mpi_reducer_stage(call, &reducer, inoutbuf, count, UPDATED, &right));
    if (!reducer.combiner)
        return mpi_from_fab(
            fab_reduce_local(left, right, count * reducer.elements, reducer.dtype, reducer.op));
    mpi_combine(reducer.combiner, left, right, count);
    return MPI_SUCCESS;
}

/* An operation's function may call it while fabcoll is busy, so it leaves the strays alone. */
#define REDUCE_LOCAL(_c, Count)                                                                    \
    FUNCTION(Reduce_local##_c, const void *inbuf, void *inoutbuf, Count count,                     \
             MPI_Datatype datatype, MPI_Op op)                                                     \
    {                                                                                              \
        struct mpi_request call[1];                                                                \
        ENSURE(mpi_begin_blocking(MPI_COMM_SELF, call));                                           \
        return RAISE(                                                                              \
            mpi_end_locally(call, reduce_locally(call, inbuf, inoutbuf, count, datatype, op)));    \
    }

BOTH_WIDTHS(REDUCE_LOCAL)
