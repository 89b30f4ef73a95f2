/* Parts of arrays. Each dimension is a type made of the faster one, with the whole row's extent. */
#include "bindings/mpi/type/recipe.h"

/* Of a dimension with `size` places: up to `length` from `first`, again every `period`. */
struct selection {
    MPI_Count size, first, length, period;
};

typedef int selector(const struct mpi_arguments *arguments, int dimension,
                     struct selection *selection);

/* The whole runs, and after them one that the row's end cuts short. */
static int fill_row(struct mpi_type *row, struct mpi_type *runs, struct mpi_type *item,
                    struct selection part)
{
    MPI_Count left = part.size - part.first;
    runs->repeats = left < part.length ? 0 : (left - part.length) / part.period + 1;
    runs->stride = mpi_affine(0, part.period, item->extent);
    mpi_type_put(runs, 0, part.length, item);
    TRY(mpi_type_seal(runs));

    MPI_Count rest = mpi_affine(part.first, runs->repeats, part.period);
    mpi_type_put(row, mpi_affine(0, part.first, item->extent), 1, runs);
    if (rest < part.size && part.length > 0)
        mpi_type_put(row, mpi_affine(0, rest, item->extent), part.size - rest, item);
    TRY(mpi_type_seal(row));
    return mpi_type_resize(row, 0, mpi_affine(0, part.size, item->extent));
}

/* Replaces `*type`. */
static int add_dimension(struct mpi_type **type, struct selection part)
{
    struct mpi_type *item = *type, *runs = NULL;
    int error = mpi_type_create(2, type);
    if (!error)
        error = mpi_type_create(1, &runs);
    if (!error)
        error = fill_row(*type, runs, item, part);
    mpi_type_release(runs);
    mpi_type_release(item);
    return error;
}

static int build(const struct mpi_arguments *arguments, selector *select, int ndims, int order,
                 struct mpi_type **type)
{
    if (ndims < 1)
        return mpi_fail(MPI_ERR_ARG, "an array cannot have %d dimensions", ndims);
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return mpi_fail(MPI_ERR_ARG, "%d is no order", order);
    TRY(mpi_type_get(arguments->types[0], type));
    mpi_retain(&(*type)->object);
    for (int i = 0; i < ndims; i++) {
        struct selection part;
        TRY(select(arguments, order == MPI_ORDER_C ? ndims - 1 - i : i, &part));
        TRY(add_dimension(type, part));
    }
    return MPI_SUCCESS;
}

static int select_range(const struct mpi_arguments *arguments, int dimension,
                        struct selection *selection)
{
    MPI_Count size = mpi_argument(arguments, 1, dimension),
              length = mpi_argument(arguments, 2, dimension),
              start = mpi_argument(arguments, 3, dimension);
    if (size < 1 || length < 0 || start < 0 || start > size - length)
        return mpi_fail(MPI_ERR_ARG, "dimension %d has size %lld, so not %lld from %lld", dimension,
                        (long long)size, (long long)length, (long long)start);
    *selection = (struct selection){size, start, length, size};
    return MPI_SUCCESS;
}

static int build_subarray(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    return build(arguments, select_range, (int)mpi_argument(arguments, 0, 0),
                 (int)mpi_argument(arguments, 4, 0), type);
}

enum { RANKS, RANK, DIMENSIONS, SIZES, DISTRIBUTIONS, BLOCK_LENGTHS, GRID, ORDER };

/* The grid of ranks is in C's order, whatever the array's. */
static int select_share(const struct mpi_arguments *arguments, int dimension,
                        struct selection *selection)
{
    MPI_Count size = mpi_argument(arguments, SIZES, dimension),
              distribution = mpi_argument(arguments, DISTRIBUTIONS, dimension),
              length = mpi_argument(arguments, BLOCK_LENGTHS, dimension),
              ranks = mpi_argument(arguments, GRID, dimension),
              place = mpi_argument(arguments, RANK, 0);
    for (MPI_Count i = mpi_argument(arguments, DIMENSIONS, 0) - 1; i > dimension; i--)
        place /= mpi_argument(arguments, GRID, i);

    if (distribution == MPI_DISTRIBUTE_NONE)
        length = size;
    else if (length == MPI_DISTRIBUTE_DFLT_DARG && size > 0)
        length = distribution == MPI_DISTRIBUTE_BLOCK ? (size - 1) / ranks + 1 : 1;
    MPI_Count period = mpi_affine(0, ranks, length);
    bool covers = distribution == MPI_DISTRIBUTE_CYCLIC || period >= size;
    if (size < 1 || length < 1 || !covers || distribution < MPI_DISTRIBUTE_NONE ||
        distribution > MPI_DISTRIBUTE_CYCLIC)
        return mpi_fail(MPI_ERR_ARG, "dimension %d cannot be distributed so", dimension);
    *selection = (struct selection){size, mpi_affine(0, place % ranks, length), length, period};
    return MPI_SUCCESS;
}

static int build_darray(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    int ndims = (int)mpi_argument(arguments, DIMENSIONS, 0);
    MPI_Count ranks = 1, rank = mpi_argument(arguments, RANK, 0);
    for (int i = 0; i < ndims && ranks > 0; i++)
        ranks = mpi_affine(0, ranks, mpi_argument(arguments, GRID, i));
    if (ranks != mpi_argument(arguments, RANKS, 0) || rank < 0 || rank >= ranks)
        return mpi_fail(MPI_ERR_ARG, "the grid does not fit the size and the rank");
    return build(arguments, select_share, ndims, (int)mpi_argument(arguments, ORDER, 0), type);
}

#define CONSTRUCTORS(_c, Count)                                                                    \
    FUNCTION(Type_create_subarray##_c, int ndims, const Count sizes[], const Count subsizes[],     \
             const Count starts[], int order, MPI_Datatype oldtype, MPI_Datatype *newtype)         \
    {                                                                                              \
        return CONSTRUCT(build_subarray, SUBARRAY, Count, &oldtype, 1,                             \
                         {ONE(ndims), MANY(sizes, ndims), MANY(subsizes, ndims),                   \
                          MANY(starts, ndims), ONE(order)});                                       \
    }                                                                                              \
    FUNCTION(Type_create_darray##_c, int size, int rank, int ndims, const Count gsizes[],          \
             const int distribs[], const int dargs[], const int psizes[], int order,               \
             MPI_Datatype oldtype, MPI_Datatype *newtype)                                          \
    {                                                                                              \
        return CONSTRUCT(build_darray, DARRAY, Count, &oldtype, 1,                                 \
                         {ONE(size), ONE(rank), ONE(ndims), MANY(gsizes, ndims),                   \
                          MANY(distribs, ndims), MANY(dargs, ndims), MANY(psizes, ndims),          \
                          ONE(order)});                                                            \
    }

BOTH_WIDTHS(CONSTRUCTORS)
