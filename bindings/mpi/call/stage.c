#include "bindings/mpi/call/stage.h"

struct transfer {
    struct mpi_data data;
    char *packed;
    enum mpi_use use;
};

static int pack(void *chore, struct mpi_request *request)
{
    const struct transfer *transfer = chore;
    (void)request;
    if (transfer->use & READ)
        mpi_pack(&transfer->data, transfer->packed);
    return MPI_SUCCESS;
}

static int unpack(void *chore, const struct mpi_request *request)
{
    const struct transfer *transfer = chore;
    size_t bytes = transfer->data.bytes;
    if (request->receives && request->envelope.bytes < bytes)
        bytes = request->envelope.bytes;
    if (transfer->use & WRITTEN)
        mpi_unpack(&transfer->data, transfer->packed, bytes);
    return MPI_SUCCESS;
}

static void release(void *chore)
{
    mpi_type_release(((struct transfer *)chore)->data.type);
}

static int add_transfer(struct mpi_request *call, const struct mpi_data *data, enum mpi_use use,
                        char *packed)
{
    static const struct mpi_chore_ops ops = {pack, unpack, release};
    struct transfer *transfer = mpi_add_chore(call, &ops, sizeof *transfer);
    if (!transfer)
        return MPI_ERR_NO_MEM;
    *transfer = (struct transfer){*data, packed, use};
    mpi_retain(&data->type->object);
    return call->form == PERSISTENT ? MPI_SUCCESS : pack(transfer, call);
}

int mpi_stage_copy(struct mpi_request *call, const struct mpi_data *data, enum mpi_use use,
                   struct mpi_span *span)
{
    span->bytes = data->bytes;
    TRY(mpi_scratch(call, data->bytes, &span->at));
    return add_transfer(call, data, use, span->at);
}

int mpi_stage_data(struct mpi_request *call, const struct mpi_data *data, enum mpi_use use,
                   struct mpi_span *span)
{
    if (!mpi_type_is_contiguous(data->type, data->count))
        return mpi_stage_copy(call, data, use, span);
    *span = (struct mpi_span){mpi_address(data->base, data->type->true_lb), data->bytes};
    return MPI_SUCCESS;
}

int mpi_stage_any(struct mpi_request *call, const void *buffer, MPI_Count count,
                  MPI_Datatype datatype, int blocks, enum mpi_use use, struct mpi_span *span)
{
    struct mpi_data data;
    TRY(mpi_data_describe(buffer, count, datatype, &data));
    size_t block = data.bytes;
    if (__builtin_mul_overflow(block, blocks, &data.bytes) || data.bytes > TYPE_BYTES_MAX)
        return mpi_fail(MPI_ERR_COUNT, "the size of all the ranks' blocks overflows");
    data.count = block > 0 ? count * blocks : 0;
    TRY(mpi_stage_data(call, &data, use, span));
    span->bytes = block;
    return MPI_SUCCESS;
}

int mpi_block_describe(const struct mpi_blocks *blocks, int index, struct mpi_data *data)
{
    bool listed = blocks->counts.width > 0;
    if (listed && (!blocks->counts.at || !blocks->offsets.at || (!blocks->type && !blocks->types)))
        return mpi_fail(MPI_ERR_ARG, "a list of counts, displacements or datatypes is null");
    MPI_Count count = listed ? mpi_number(blocks->counts, index) : blocks->count;
    /* An empty block need have no type of its own. */
    MPI_Datatype datatype = !blocks->types ? blocks->type : count ? blocks->types[index] : MPI_BYTE;
    struct mpi_type *type;
    TRY(mpi_type_get(datatype, &type));

    MPI_Count offset =
        listed ? mpi_number(blocks->offsets, index) : mpi_affine(0, index, blocks->step);
    offset = count > 0 ? mpi_affine(0, offset, blocks->types ? 1 : type->extent) : 0;
    if (offset > TYPE_BYTES_MAX)
        return mpi_fail(MPI_ERR_ARG, "the displacement of block %d overflows", index);
    bool is_address =
        blocks->base != MPI_IN_PLACE && (blocks->base || blocks->types || type->true_lb);
    return mpi_data_describe(is_address ? mpi_address(blocks->base, offset) : blocks->base, count,
                             datatype, data);
}

int mpi_stage_block_copies(struct mpi_request *call, const struct mpi_blocks *blocks,
                           enum mpi_use use, struct mpi_spans *spans)
{
    size_t total = 0;
    for (int rank = 0; rank < call->comm->size; rank++) {
        spans->offsets[rank] = total;
        total += total <= TYPE_BYTES_MAX ? spans->counts[rank] : 0;
    }
    TRY(mpi_scratch(call, total, &spans->at));
    for (int rank = 0; rank < call->comm->size; rank++) {
        struct mpi_data data;
        TRY(mpi_block_describe(blocks, rank, &data));
        if (data.bytes > 0)
            TRY(add_transfer(call, &data, use, spans->at + spans->offsets[rank]));
    }
    return MPI_SUCCESS;
}

/* Displacements may be negative, so fabcoll's offsets count from the lowest block. */
int mpi_stage_any_blocks(struct mpi_request *call, const struct mpi_blocks *blocks,
                         enum mpi_use use, struct mpi_spans *spans)
{
    bool contiguous = true;
    uintptr_t lowest = 0;
    for (int rank = 0; rank < call->comm->size; rank++) {
        struct mpi_data data;
        TRY(mpi_block_describe(blocks, rank, &data));
        uintptr_t address = (uintptr_t)mpi_address(data.base, data.type->true_lb);
        contiguous &= mpi_type_is_contiguous(data.type, data.count);
        spans->counts[rank] = data.bytes;
        spans->offsets[rank] = address;
        if (data.bytes > 0 && (!lowest || address < lowest))
            lowest = address;
    }
    if (!contiguous)
        return mpi_stage_block_copies(call, blocks, use, spans);
    spans->at = (char *)lowest;
    for (int rank = 0; rank < call->comm->size; rank++)
        spans->offsets[rank] = spans->counts[rank] > 0 ? spans->offsets[rank] - lowest : 0;
    return MPI_SUCCESS;
}
