/* Staging: from the program's buffers to the stretches of bytes that fabcoll moves. Contiguous data
 * is used where it lies. Other data is packed into a copy, or unpacked from one, by a chore. */
#ifndef FAB_MPI_CALL_STAGE_H
#define FAB_MPI_CALL_STAGE_H

#include "bindings/mpi/call/request.h"
#include "bindings/mpi/type/pack.h"

enum mpi_use { READ = 1, WRITTEN = 2, UPDATED = READ | WRITTEN };

struct mpi_span {
    char *at;
    size_t bytes;
};

int mpi_stage_copy(struct mpi_request *call, const struct mpi_data *data, enum mpi_use use,
                   struct mpi_span *span);

int mpi_stage_data(struct mpi_request *call, const struct mpi_data *data, enum mpi_use use,
                   struct mpi_span *span);

/* For `blocks` blocks of `count`, one after another. The span's length is that of one. */
int mpi_stage_any(struct mpi_request *call, const void *buffer, MPI_Count count,
                  MPI_Datatype datatype, int blocks, enum mpi_use use, struct mpi_span *span);

static ALWAYS_INLINE int mpi_stage_buffer(struct mpi_request *call, const void *buffer,
                                          MPI_Count count, MPI_Datatype datatype, int blocks,
                                          enum mpi_use use, struct mpi_span *span)
{
    const struct mpi_type *type = mpi_type_if_plain(datatype);
    if (UNLIKELY(!type || !mpi_is_modest(buffer, count)))
        return mpi_stage_any(call, buffer, count, datatype, blocks, use, span);
    *span = (struct mpi_span){(char *)buffer, count * type->size};
    return MPI_SUCCESS;
}

/* A buffer with a block for each rank or neighbor. With no `counts`, each has `count` items, and
 * they are `step` items apart. Offsets are in items, but with `types` in bytes. */
struct mpi_blocks {
    const void *base;
    MPI_Count count, step;
    struct mpi_numbers counts, offsets;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

int mpi_block_describe(const struct mpi_blocks *blocks, int index, struct mpi_data *data);

enum { FEW_RANKS = 32 };

/* In bytes, by rank. */
struct mpi_spans {
    char *at;
    size_t *counts, *offsets;
    size_t few[2 * FEW_RANKS];
};

/* Only makes room for the two lists. */
static inline int mpi_spans_init(struct mpi_request *call, struct mpi_spans *spans)
{
    int size = call->comm->size;
    spans->at = NULL;
    spans->counts = spans->few;
    if (size > FEW_RANKS)
        TRY(mpi_scratch(call, 2 * sizeof(size_t) * size, &spans->counts));
    spans->offsets = spans->counts + size;
    return MPI_SUCCESS;
}

int mpi_stage_any_blocks(struct mpi_request *call, const struct mpi_blocks *blocks,
                         enum mpi_use use, struct mpi_spans *spans);

static ALWAYS_INLINE int mpi_stage_blocks(struct mpi_request *call, const struct mpi_blocks *blocks,
                                          enum mpi_use use, struct mpi_spans *spans)
{
    const struct mpi_type *type = mpi_type_if_plain(blocks->type);
    TRY(mpi_spans_init(call, spans));
    if (type && blocks->counts.at && blocks->offsets.at) {
        MPI_Count all_bits = 0;
        for (int rank = 0; rank < call->comm->size; rank++) {
            MPI_Count count = mpi_number(blocks->counts, rank),
                      offset = mpi_number(blocks->offsets, rank);
            all_bits |= count | offset;
            spans->counts[rank] = (size_t)count * type->size;
            spans->offsets[rank] = (size_t)offset * type->size;
        }
        spans->at = (char *)blocks->base;
        if (mpi_is_modest(blocks->base, all_bits))
            return MPI_SUCCESS;
    }
    /* A copy, so that the short way need not put the original in memory. */
    struct mpi_blocks copy = *blocks;
    return mpi_stage_any_blocks(call, &copy, use, spans);
}

/* For blocks that have been staged: moves them all to copies. */
int mpi_stage_block_copies(struct mpi_request *call, const struct mpi_blocks *blocks,
                           enum mpi_use use, struct mpi_spans *spans);

#endif
