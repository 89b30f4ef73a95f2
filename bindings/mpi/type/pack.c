#include "bindings/mpi/type/pack.h"

struct cursor {
    char *packed;
    size_t left;
    bool unpacking;
};

int mpi_data_describe(const void *buffer, MPI_Count count, MPI_Datatype datatype,
                      struct mpi_data *data)
{
    data->base = (void *)buffer;
    data->count = count;
    TRY(NOT_NEGATIVE(MPI_ERR_COUNT, count));
    /* Nothing needs no type. */
    TRY(mpi_type_get(count == 0 && datatype == MPI_DATATYPE_NULL ? MPI_BYTE : datatype,
                     &data->type));
    if (!data->type->committed)
        return mpi_fail(MPI_ERR_TYPE, "the datatype is not committed");
    if (__builtin_mul_overflow(count, data->type->size, &data->bytes) ||
        data->bytes > TYPE_BYTES_MAX)
        return mpi_fail(MPI_ERR_COUNT, "the size of %lld items overflows", (long long)count);
    bool absent = buffer == MPI_IN_PLACE || (!buffer && data->type->true_lb == 0);
    if (absent && data->bytes > 0)
        return mpi_fail(MPI_ERR_BUFFER, "the buffer %s",
                        buffer ? "cannot be MPI_IN_PLACE here" : "is null");
    return MPI_SUCCESS;
}

/* `count` stretches of `bytes`. Inlined, so that a constant length needs no call to memcpy. */
static ALWAYS_INLINE void copy_each(struct cursor *cursor, char *at, size_t bytes, size_t count,
                                    MPI_Count step)
{
    char *packed = cursor->packed;
    if (cursor->unpacking)
        for (size_t i = 0; i < count; i++)
            memcpy(mpi_address(at, (MPI_Count)i * step), packed + i * bytes, bytes);
    else
        for (size_t i = 0; i < count; i++)
            memcpy(packed + i * bytes, mpi_address(at, (MPI_Count)i * step), bytes);
    cursor->packed += count * bytes;
    cursor->left -= count * bytes;
}

static void copy(struct cursor *cursor, char *at, size_t bytes, size_t count, MPI_Count step)
{
    size_t whole = count * bytes <= cursor->left ? count : cursor->left / bytes;
    if (bytes == 4)
        copy_each(cursor, at, 4, whole, step);
    else if (bytes == 8)
        copy_each(cursor, at, 8, whole, step);
    else
        copy_each(cursor, at, bytes, whole, step);
    if (whole < count && cursor->left > 0)
        copy_each(cursor, mpi_address(at, (MPI_Count)whole * step), cursor->left, 1, 0);
}

static void walk(struct cursor *cursor, const struct mpi_type *type, char *base, MPI_Count count);

static void walk_item(struct cursor *cursor, const struct mpi_type *type, char *base)
{
    const struct mpi_block *blocks = type->blocks;
    if (type->block_count == 1 && mpi_type_is_contiguous(blocks->type, blocks->length)) {
        copy(cursor, mpi_address(base, type->blocks->offset + blocks->type->true_lb),
             blocks->length * blocks->type->size, type->repeats, type->stride);
        return;
    }
    for (MPI_Count repeat = 0; repeat < type->repeats && cursor->left > 0; repeat++)
        for (MPI_Count i = 0; i < type->block_count; i++)
            walk(cursor, blocks[i].type,
                 mpi_address(base, repeat * type->stride + blocks[i].offset), blocks[i].length);
}

static void walk(struct cursor *cursor, const struct mpi_type *type, char *base, MPI_Count count)
{
    if (type->size == 0 || cursor->left == 0)
        return;
    if (type->dense)
        copy(cursor, mpi_address(base, type->true_lb), count * type->size, 1, 0);
    else if (type->solid)
        copy(cursor, mpi_address(base, type->true_lb), type->size, count, type->extent);
    else
        for (MPI_Count i = 0; i < count && cursor->left > 0; i++)
            walk_item(cursor, type, mpi_address(base, i * type->extent));
}

void mpi_pack(const struct mpi_data *data, void *packed)
{
    walk(&(struct cursor){packed, data->bytes, false}, data->type, data->base, data->count);
}

void mpi_unpack(const struct mpi_data *data, const void *packed, size_t bytes)
{
    walk(&(struct cursor){(char *)packed, bytes, true}, data->type, data->base, data->count);
}

static MPI_Count convert(const struct mpi_type *type, MPI_Count amount, bool to_elements)
{
    MPI_Count from = to_elements ? type->size : type->elements,
              to = to_elements ? type->elements : type->size;
    if (from == 0)
        return 0;
    if (type->block_count > 0) {
        from /= type->repeats;
        to /= type->repeats;
    }
    MPI_Count converted = amount / from * to, rest = amount % from;
    for (MPI_Count i = 0; i < type->block_count && rest > 0; i++) {
        const struct mpi_block *block = &type->blocks[i];
        MPI_Count most = block->length * (to_elements ? block->type->size : block->type->elements);
        MPI_Count taken = rest < most ? rest : most,
                  part = convert(block->type, taken, to_elements);
        if (part < 0)
            return -1;
        converted += part;
        rest -= taken;
    }
    return rest > 0 ? -1 : converted;
}

MPI_Count mpi_elements_in(const struct mpi_type *type, MPI_Count bytes)
{
    return convert(type, bytes, true);
}

MPI_Count mpi_bytes_in(const struct mpi_type *type, MPI_Count elements)
{
    return convert(type, elements, false);
}

/* ---- The program's own packing ---- */

static int check_room(const struct mpi_data *data, const void *packed, MPI_Count size,
                      MPI_Count position)
{
    TRY(NOT_NEGATIVE(MPI_ERR_ARG, size));
    TRY(NOT_NEGATIVE(MPI_ERR_ARG, position));
    if (data->bytes > 0 && !packed)
        return mpi_fail(MPI_ERR_BUFFER, "the packed buffer is null");
    if ((MPI_Count)data->bytes > size - position)
        return mpi_fail(MPI_ERR_TRUNCATE, "%zu bytes from position %lld overrun the %lld there are",
                        data->bytes, (long long)position, (long long)size);
    return MPI_SUCCESS;
}

#define PACKING(_c, Count)                                                                         \
    FUNCTION(Pack##_c, const void *inbuf, Count incount, MPI_Datatype datatype, void *outbuf,      \
             Count outsize, Count position[], MPI_Comm comm)                                       \
    {                                                                                              \
        struct mpi_data data;                                                                      \
        ENSURE_ON(comm, mpi_data_describe(inbuf, incount, datatype, &data));                       \
        ENSURE_ON(comm, GIVEN(position));                                                          \
        ENSURE_ON(comm, check_room(&data, outbuf, outsize, *position));                            \
        mpi_pack(&data, mpi_address(outbuf, *position));                                           \
        *position += data.bytes;                                                                   \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    FUNCTION(Unpack##_c, const void *inbuf, Count insize, Count position[], void *outbuf,          \
             Count outcount, MPI_Datatype datatype, MPI_Comm comm)                                 \
    {                                                                                              \
        struct mpi_data data;                                                                      \
        ENSURE_ON(comm, mpi_data_describe(outbuf, outcount, datatype, &data));                     \
        ENSURE_ON(comm, GIVEN(position));                                                          \
        ENSURE_ON(comm, check_room(&data, inbuf, insize, *position));                              \
        mpi_unpack(&data, mpi_address(inbuf, *position), data.bytes);                              \
        *position += data.bytes;                                                                   \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    FUNCTION(Pack_size##_c, Count incount, MPI_Datatype datatype, MPI_Comm comm, Count size[])     \
    {                                                                                              \
        struct mpi_type *type;                                                                     \
        ENSURE_ON(comm, NOT_NEGATIVE(MPI_ERR_COUNT, incount));                                     \
        ENSURE_ON(comm, mpi_type_get(datatype, &type));                                            \
        ENSURE_ON(comm, GIVEN(size));                                                              \
        MPI_Count bytes = mpi_affine(0, incount, type->size);                                      \
        STORE(size, bytes > TYPE_BYTES_MAX ? MPI_UNDEFINED : bytes);                               \
        return MPI_SUCCESS;                                                                        \
    }

BOTH_WIDTHS(PACKING)
