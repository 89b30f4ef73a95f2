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

static inline int mpi_stage_data(struct mpi_request *call, const struct mpi_data *data,
                                 enum mpi_use use, struct mpi_span *span)
{
    if (UNLIKELY(!mpi_type_is_contiguous(data->type, data->count)))
        return mpi_stage_copy(call, data, use, span);
    *span = (struct mpi_span){mpi_address(data->base, data->type->true_lb), data->bytes};
    return MPI_SUCCESS;
}

static inline int mpi_stage_buffer(struct mpi_request *call, const void *buffer, MPI_Count count,
                                   MPI_Datatype datatype, enum mpi_use use, struct mpi_span *span)
{
    struct mpi_data data;
    TRY(mpi_data_describe(buffer, count, datatype, &data));
    return mpi_stage_data(call, &data, use, span);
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
int mpi_spans_init(struct mpi_request *call, struct mpi_spans *spans);
int mpi_stage_blocks(struct mpi_request *call, const struct mpi_blocks *blocks, enum mpi_use use,
                     struct mpi_spans *spans);

#endif
