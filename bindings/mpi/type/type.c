/* Building a type, and working out its size and bounds. */
#include "bindings/mpi/type/type.h"

struct bounds {
    bool any;
    MPI_Count low, high;
};

static bool in_range(MPI_Count value)
{
    return value >= -TYPE_BYTES_MAX && value <= TYPE_BYTES_MAX;
}

MPI_Count mpi_affine(MPI_Count base, MPI_Count count, MPI_Count step)
{
    MPI_Count product;
    if (!in_range(base) || __builtin_mul_overflow(count, step, &product) || !in_range(product))
        return 2 * TYPE_BYTES_MAX;
    return base + product;
}

static int refuse_size(void)
{
    return mpi_fail(MPI_ERR_VALUE_TOO_LARGE, "the datatype would span more than 2^60 bytes");
}

int mpi_type_create(MPI_Count blocks, struct mpi_type **type)
{
    *type = blocks < TYPE_BYTES_MAX / (MPI_Count)sizeof(struct mpi_block)
                ? malloc(sizeof **type + blocks * sizeof(struct mpi_block))
                : NULL;
    if (!*type)
        return mpi_fail_memory("a datatype");
    **type = (struct mpi_type){NEW_OBJECT(KIND_TYPE), .repeats = 1, .handles = 1,
                               .blocks = (struct mpi_block *)(*type + 1),
                               .attributes = {KIND_TYPE, *type, NULL}};
    return MPI_SUCCESS;
}

void mpi_type_put(struct mpi_type *type, MPI_Count offset, MPI_Count length, struct mpi_type *of)
{
    if (length == 0 || (of->size == 0 && !of->resized))
        return;
    mpi_retain(&of->object);
    type->blocks[type->block_count++] = (struct mpi_block){offset, length, of};
}

/* Takes in `count` stretches of `length`, the first at `start` and each `step` after the last. */
static bool widen(struct bounds *bounds, MPI_Count start, MPI_Count length, MPI_Count count,
                  MPI_Count step)
{
    MPI_Count last = mpi_affine(start, count - 1, step);
    if (!in_range(last))
        return false;
    MPI_Count low = step < 0 ? last : start, high = (step < 0 ? start : last) + length;
    if (!bounds->any || low < bounds->low)
        bounds->low = low;
    if (!bounds->any || high > bounds->high)
        bounds->high = high;
    bounds->any = true;
    return in_range(high);
}

static bool repeat(struct bounds *bounds, const struct mpi_type *type)
{
    return !bounds->any ||
           widen(bounds, bounds->low, bounds->high - bounds->low, type->repeats, type->stride);
}

static bool take_data(struct mpi_type *type, const struct mpi_block *block, struct bounds *data)
{
    const struct mpi_type *of = block->type;
    MPI_Count start = block->offset + of->true_lb;
    type->solid &= mpi_type_is_contiguous(of, block->length) && (!data->any || start == data->high);
    type->basic = !data->any || type->basic == of->basic ? of->basic : NULL;
    type->size = mpi_affine(type->size, block->length, of->size);
    type->elements = mpi_affine(type->elements, block->length, of->elements);
    if (of->alignment > type->alignment)
        type->alignment = of->alignment;
    return widen(data, start, of->true_extent, block->length, of->extent);
}

int mpi_type_seal(struct mpi_type *type)
{
    struct bounds data = {0}, natural = {0}, set = {0};
    type->solid = true;
    type->alignment = 1;
    for (MPI_Count i = 0; i < type->block_count && type->repeats > 0; i++) {
        const struct mpi_block *block = &type->blocks[i];
        const struct mpi_type *of = block->type;
        if (!in_range(block->offset) || (of->size > 0 && !take_data(type, block, &data)) ||
            !widen(of->resized ? &set : &natural, block->offset + of->lb, of->extent, block->length,
                   of->extent))
            return refuse_size();
    }

    struct bounds *bounds = set.any ? &set : &natural;
    type->solid &= type->repeats <= 1 || type->size == 0 || type->stride == type->size;
    type->size = mpi_affine(0, type->repeats, type->size);
    type->elements = mpi_affine(0, type->repeats, type->elements);
    if (!in_range(type->size) || !repeat(&data, type) || !repeat(bounds, type))
        return refuse_size();
    type->true_lb = data.low;
    type->true_extent = data.high - data.low;
    TRY(mpi_type_resize(type, bounds->low, bounds->high - bounds->low));
    type->resized = set.any;
    return MPI_SUCCESS;
}

int mpi_type_resize(struct mpi_type *type, MPI_Count lb, MPI_Count extent)
{
    if (!in_range(lb) || !in_range(extent))
        return refuse_size();
    type->lb = lb;
    type->extent = extent;
    type->resized = true;
    type->dense = type->solid && (type->extent == type->size || type->size == 0);
    return MPI_SUCCESS;
}

void mpi_type_release(struct mpi_type *type)
{
    if (!type || !mpi_let_go(&type->object))
        return;
    for (MPI_Count i = 0; i < type->block_count; i++)
        mpi_type_release(type->blocks[i].type);
    for (MPI_Count i = 0; i < type->recipe.type_count; i++)
        mpi_type_release(type->recipe.types[i]);
    free(type->recipe.wides);
    mpi_object_free(&type->object);
}
