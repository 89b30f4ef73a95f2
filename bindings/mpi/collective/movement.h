/* The collectives that only move data. It moves as bytes, so ranks may describe it differently.
 * They are inlined into each of their forms, where most of their branches fall away. */
#ifndef FAB_MPI_COLLECTIVE_MOVEMENT_H
#define FAB_MPI_COLLECTIVE_MOVEMENT_H

#include "bindings/mpi/collective/collective.h"

#define STAGE(buffer, blocks, use, span)                                                           \
    mpi_stage_buffer(call, (buffer)->base, (buffer)->count, (buffer)->type, blocks, use, span)

static inline int check_own_block(size_t sent, size_t expected)
{
    if (sent == expected)
        return MPI_SUCCESS;
    return mpi_fail(sent > expected ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT,
                    "the rank sends itself %zu bytes, but expects %zu", sent, expected);
}

/* This rank's own buffer. Where it has the whole too, `block` is its part of that. */
static ALWAYS_INLINE int stage_own(struct mpi_request *call, const struct mpi_buffer *buffer,
                                   enum mpi_use use, const struct mpi_span *block,
                                   struct mpi_span *span)
{
    if (block && buffer->base == MPI_IN_PLACE) {
        *span = *block;
        return MPI_SUCCESS;
    }
    TRY(STAGE(buffer, 1, use, span));
    if (!block)
        return MPI_SUCCESS;
    return use == READ ? check_own_block(span->bytes, block->bytes)
                       : check_own_block(block->bytes, span->bytes);
}

static inline enum mpi_use use_of_result(const void *send)
{
    return send == MPI_IN_PLACE ? UPDATED : WRITTEN;
}

#define OWN_BLOCK(all)                                                                             \
    (&(struct mpi_span){mpi_address((all).at, call->comm->rank * (all).bytes), (all).bytes})
#define OWN_UNEVEN_BLOCK(all)                                                                      \
    (&(struct mpi_span){mpi_address((all).at, (all).offsets[call->comm->rank]),                    \
                        (all).counts[call->comm->rank]})

static ALWAYS_INLINE int mpi_barrier(struct mpi_request *call)
{
    if (call->form == PERSISTENT)
        TRY(mpi_prepare_collective(call));
    return mpi_from_fab(fab_barrier(call->fab, mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_bcast(struct mpi_request *call, const struct mpi_buffer *buffer,
                                   int root)
{
    struct mpi_span span;
    TRY(mpi_enter_collective(call, root));
    TRY(STAGE(buffer, 1, call->comm->rank == root ? READ : WRITTEN, &span));
    return mpi_from_fab(
        fab_broadcast(call->fab, span.at, span.bytes, FAB_U8, root, mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_allgather(struct mpi_request *call, const struct mpi_buffer *send,
                                       const struct mpi_buffer *recv)
{
    struct mpi_span own, all;
    TRY(mpi_enter_collective(call, 0));
    TRY(STAGE(recv, call->comm->size, use_of_result(send->base), &all));
    TRY(stage_own(call, send, READ, OWN_BLOCK(all), &own));
    return mpi_from_fab(
        fab_allgather(call->fab, own.at, all.at, own.bytes, FAB_U8, mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_gather(struct mpi_request *call, const struct mpi_buffer *send,
                                    const struct mpi_buffer *recv, int root)
{
    struct mpi_span own, all = {0};
    bool is_root = call->comm->rank == root;
    TRY(mpi_enter_collective(call, root));
    if (is_root)
        TRY(STAGE(recv, call->comm->size, use_of_result(send->base), &all));
    TRY(stage_own(call, send, READ, is_root ? OWN_BLOCK(all) : NULL, &own));
    return mpi_from_fab(
        fab_gather(call->fab, own.at, all.at, own.bytes, FAB_U8, root, mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_scatter(struct mpi_request *call, const struct mpi_buffer *send,
                                     const struct mpi_buffer *recv, int root)
{
    struct mpi_span own, all = {0};
    bool is_root = call->comm->rank == root;
    TRY(mpi_enter_collective(call, root));
    if (is_root)
        TRY(STAGE(send, call->comm->size, READ, &all));
    TRY(stage_own(call, recv, WRITTEN, is_root ? OWN_BLOCK(all) : NULL, &own));
    return mpi_from_fab(
        fab_scatter(call->fab, all.at, own.at, own.bytes, FAB_U8, root, mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_alltoall(struct mpi_request *call, const struct mpi_buffer *send,
                                      const struct mpi_buffer *recv)
{
    struct mpi_span out, in;
    TRY(mpi_enter_collective(call, 0));
    TRY(STAGE(recv, call->comm->size, use_of_result(send->base), &in));
    out = in;
    if (send->base != MPI_IN_PLACE)
        TRY(STAGE(send, call->comm->size, READ, &out));
    TRY(check_own_block(out.bytes, in.bytes));
    return mpi_from_fab(
        fab_alltoall(call->fab, out.at, in.at, in.bytes, FAB_U8, mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_allgatherv(struct mpi_request *call, const struct mpi_buffer *send,
                                        const struct mpi_blocks *recv)
{
    struct mpi_span own;
    struct mpi_spans all;
    TRY(mpi_enter_collective(call, 0));
    TRY(mpi_stage_blocks(call, recv, use_of_result(send->base), &all));
    TRY(stage_own(call, send, READ, OWN_UNEVEN_BLOCK(all), &own));
    return mpi_from_fab(fab_allgatherv(call->fab, own.at, all.at, all.counts, all.offsets, FAB_U8,
                                       mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_gatherv(struct mpi_request *call, const struct mpi_buffer *send,
                                     const struct mpi_blocks *recv, int root)
{
    struct mpi_span own;
    struct mpi_spans all;
    bool is_root = call->comm->rank == root;
    TRY(mpi_enter_collective(call, root));
    TRY(is_root ? mpi_stage_blocks(call, recv, use_of_result(send->base), &all)
                : mpi_spans_init(call, &all));
    TRY(stage_own(call, send, READ, is_root ? OWN_UNEVEN_BLOCK(all) : NULL, &own));
    return mpi_from_fab(fab_gatherv(call->fab, own.at, own.bytes, all.at, all.counts, all.offsets,
                                    FAB_U8, root, mpi_last_part(call)));
}

static ALWAYS_INLINE int mpi_scatterv(struct mpi_request *call, const struct mpi_blocks *send,
                                      const struct mpi_buffer *recv, int root)
{
    struct mpi_span own;
    struct mpi_spans all;
    bool is_root = call->comm->rank == root;
    TRY(mpi_enter_collective(call, root));
    TRY(is_root ? mpi_stage_blocks(call, send, READ, &all) : mpi_spans_init(call, &all));
    TRY(stage_own(call, recv, WRITTEN, is_root ? OWN_UNEVEN_BLOCK(all) : NULL, &own));
    return mpi_from_fab(fab_scatterv(call->fab, all.at, all.counts, all.offsets, own.at, own.bytes,
                                     FAB_U8, root, mpi_last_part(call)));
}

int mpi_alltoallv_anyhow(struct mpi_request *call, struct mpi_blocks send, struct mpi_blocks recv);

/* Plain data of one type goes in one pass over the lists. Whatever is amiss, the
 * long way finds it again and says what. */
static ALWAYS_INLINE int mpi_alltoallv(struct mpi_request *call, const struct mpi_blocks *send,
                                       const struct mpi_blocks *recv)
{
    TRY(mpi_enter_collective(call, 0));
    const struct mpi_type *type = mpi_type_if_plain(send->type);
    int size = call->comm->size;
    if (type && recv->type == send->type && size <= FEW_RANKS && send->counts.at &&
        send->offsets.at && recv->counts.at && recv->offsets.at && mpi_is_modest(send->base, 0) &&
        mpi_is_modest(recv->base, 0)) {
        size_t lists[4][FEW_RANKS];
        MPI_Count all_bits = 0;
        for (int rank = 0; rank < size; rank++) {
            MPI_Count numbers[] = {mpi_number(send->counts, rank), mpi_number(send->offsets, rank),
                                   mpi_number(recv->counts, rank), mpi_number(recv->offsets, rank)};
            all_bits |= numbers[0] | numbers[1] | numbers[2] | numbers[3];
            lists[0][rank] = (size_t)numbers[0] * type->size;
            lists[1][rank] = (size_t)numbers[1] * type->size;
            lists[2][rank] = (size_t)numbers[2] * type->size;
            lists[3][rank] = (size_t)numbers[3] * type->size;
        }
        if (mpi_is_modest(send->base, all_bits)) {
            fab_status status =
                fab_alltoallv(call->fab, send->base, lists[0], lists[1], (void *)recv->base,
                              lists[2], lists[3], FAB_U8, mpi_last_part(call));
            if (status != FAB_ERR_ARGUMENT)
                return mpi_from_fab(status);
            call->part_count = 0;
        }
    }
    return mpi_alltoallv_anyhow(call, *send, *recv);
}

#endif
