/* One exchange brings each rank the operands of its result, and it combines them in rank order.
 * That takes room for all of them. A long blocking call therefore shares the items out, and
 * gathers the results in a second step, which a request would have nobody to start. */
#include "bindings/mpi/collective/wide.h"

enum { SHARED_OUT_BYTES = 64 * 1024 };

struct fold {
    struct mpi_combiner *combiner;
    char *operands, *result;
    size_t count, bytes; /* of each operand */
    int operand_count;
};

static int fold(void *chore, const struct mpi_request *request)
{
    const struct fold *job = chore;
    (void)request;
    if (job->operand_count == 0 || job->bytes == 0)
        return MPI_SUCCESS;
    memcpy(job->result, job->operands + (job->operand_count - 1) * job->bytes, job->bytes);
    for (int rank = job->operand_count - 2; rank >= 0; rank--)
        mpi_combine(job->combiner, job->operands + rank * job->bytes, job->result, job->count);
    return MPI_SUCCESS;
}

/* The result of `rank` is of this many ranks, from 0 on. */
static int operands_of(enum mpi_reduction_kind kind, int root, int rank, int size)
{
    if (kind == SCAN || kind == EXSCAN)
        return kind == SCAN ? rank + 1 : rank;
    return kind != REDUCE || rank == root ? size : 0;
}

/* `out` has the stretch of `send` that each rank's result is of. */
static int exchange(struct mpi_request *call, enum mpi_reduction_kind kind, int root,
                    const struct mpi_reducer *reducer, struct mpi_spans *out, struct fold *job)
{
    int rank = call->comm->rank, size = call->comm->size;
    struct mpi_spans in;
    size_t total;
    *job = (struct fold){reducer->combiner, .bytes = out->counts[rank],
                         .operand_count = operands_of(kind, root, rank, size)};
    job->count = job->bytes > 0 ? job->bytes / reducer->width : 0;
    if (__builtin_mul_overflow(job->bytes, job->operand_count, &total))
        return mpi_fail_memory("the operands");
    TRY(mpi_scratch(call, total, &job->operands));
    TRY(mpi_spans_init(call, &in));
    for (int other = 0; other < size; other++) {
        in.counts[other] = other < job->operand_count ? job->bytes : 0;
        if (rank >= operands_of(kind, root, other, size))
            out->counts[other] = 0;
    }
    return mpi_from_fab(fab_alltoallv(call->fab, out->at, out->counts, out->offsets, job->operands,
                                      in.counts, NULL, FAB_U8, mpi_last_part(call)));
}

static int reduce_in_shares(struct mpi_request *call, const struct mpi_reduction *reduction,
                            const struct mpi_reducer *reducer, struct mpi_spans *shares, char *recv)
{
    struct fold job;
    size_t size = call->comm->size, count = reduction->count, start = 0;
    for (size_t rank = 0; rank < size; rank++) {
        shares->offsets[rank] = start;
        start += shares->counts[rank] = (count / size + (rank < count % size)) * reducer->width;
    }
    TRY(exchange(call, REDUCE_SCATTER, 0, reducer, shares, &job));
    TRY(mpi_scratch(call, job.bytes, &job.result));
    fold(&job, call);
    return mpi_from_fab(
        reduction->kind == ALLREDUCE
            ? fab_allgatherv(call->fab, job.result, recv, shares->counts, NULL, FAB_U8, NULL)
            : fab_gatherv(call->fab, job.result, job.bytes, recv, shares->counts, NULL, FAB_U8,
                          reduction->root, NULL));
}

int mpi_reduce_wide(struct mpi_request *call, const struct mpi_reduction *reduction,
                    const struct mpi_reducer *reducer, const char *send, char *recv,
                    const size_t *counts)
{
    static const struct mpi_chore_ops ops = {.after = fold};
    enum mpi_reduction_kind kind = reduction->kind;
    size_t bytes = reduction->count * reducer->width, start = 0;
    struct mpi_spans out;
    TRY(mpi_spans_init(call, &out));
    out.at = (char *)send;
    if (call->form == BLOCKING && (kind == ALLREDUCE || kind == REDUCE) &&
        bytes > (size_t)SHARED_OUT_BYTES / call->comm->size)
        return reduce_in_shares(call, reduction, reducer, &out, recv);

    for (int rank = 0; rank < call->comm->size; rank++) {
        out.counts[rank] = counts ? counts[rank] * reducer->width : bytes;
        out.offsets[rank] = start;
        start += kind == REDUCE_SCATTER ? out.counts[rank] : 0;
    }
    struct fold *job = mpi_add_chore(call, &ops, sizeof *job);
    if (!job)
        return MPI_ERR_NO_MEM;
    TRY(exchange(call, kind, reduction->root, reducer, &out, job));
    job->result = recv;
    return MPI_SUCCESS;
}
