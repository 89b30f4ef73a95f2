/* The types that are lists of blocks. Builders find their arguments by position. */
#include "bindings/mpi/type/recipe.h"

static struct mpi_type *old_type(const struct mpi_arguments *arguments, MPI_Count index)
{
    return mpi_type_at(arguments->types[arguments->type_count == 1 ? 0 : index]);
}

/* Strides and displacements are in the old type's extents, or else in bytes. */
static MPI_Count in_bytes(const struct mpi_arguments *arguments, MPI_Count distance)
{
    int combiner = arguments->combiner;
    bool in_extents = combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_INDEXED ||
                      combiner == MPI_COMBINER_INDEXED_BLOCK;
    return in_extents ? mpi_affine(0, distance, old_type(arguments, 0)->extent) : distance;
}

static int build_run(const struct mpi_arguments *arguments, MPI_Count count, struct mpi_type **type)
{
    TRY(NOT_NEGATIVE(MPI_ERR_COUNT, count));
    TRY(mpi_type_create(1, type));
    mpi_type_put(*type, 0, count, old_type(arguments, 0));
    return mpi_type_seal(*type);
}

static int build_contiguous(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    return build_run(arguments, mpi_argument(arguments, 0, 0), type);
}

static int build_resized(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    TRY(build_run(arguments, 1, type));
    return mpi_type_resize(*type, mpi_argument(arguments, 0, 0), mpi_argument(arguments, 1, 0));
}

static int build_copy(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    struct mpi_type *old = old_type(arguments, 0);
    TRY(build_run(arguments, 1, type));
    (*type)->committed = old->committed;
    int error = mpi_attributes_copy(&old->attributes, &(*type)->attributes);
    if (error)
        mpi_attributes_clear(&(*type)->attributes);
    return error;
}

static int build_vector(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    MPI_Count count = mpi_argument(arguments, 0, 0), blocklength = mpi_argument(arguments, 1, 0);
    TRY(NOT_NEGATIVE(MPI_ERR_COUNT, count));
    TRY(NOT_NEGATIVE(MPI_ERR_ARG, blocklength));
    TRY(mpi_type_create(1, type));
    mpi_type_put(*type, 0, blocklength, old_type(arguments, 0));
    (*type)->repeats = count;
    (*type)->stride = in_bytes(arguments, mpi_argument(arguments, 2, 0));
    return mpi_type_seal(*type);
}

static int build_list(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    MPI_Count count = mpi_argument(arguments, 0, 0);
    TRY(mpi_type_create(count, type));
    for (MPI_Count i = 0; i < count; i++) {
        MPI_Count blocklength = mpi_argument(arguments, 1, i);
        TRY(NOT_NEGATIVE(MPI_ERR_ARG, blocklength));
        mpi_type_put(*type, in_bytes(arguments, mpi_argument(arguments, 2, i)), blocklength,
                     old_type(arguments, i));
    }
    return mpi_type_seal(*type);
}

/* Its extent is padded as C pads a struct. */
static int build_struct(const struct mpi_arguments *arguments, struct mpi_type **type)
{
    TRY(build_list(arguments, type));
    struct mpi_type *self = *type;
    if (self->resized)
        return MPI_SUCCESS;
    TRY(mpi_type_resize(self, self->lb, self->extent + (-self->extent & (self->alignment - 1))));
    self->resized = false;
    return MPI_SUCCESS;
}

#define FROM_OLD     &oldtype, 1
#define NEW_FROM_OLD MPI_Datatype oldtype, MPI_Datatype *newtype

/* `Step` is the type of a stride or a displacement. */
#define VECTOR(name, combiner, Count, Step)                                                        \
    FUNCTION(name, Count count, Count blocklength, Step stride, NEW_FROM_OLD)                      \
    {                                                                                              \
        return CONSTRUCT(build_vector, combiner, Count, FROM_OLD,                                  \
                         {ONE(count), ONE(blocklength), ONE(stride)});                             \
    }

#define INDEXED(name, combiner, Count, Step)                                                       \
    FUNCTION(name, Count count, const Count blocklengths[], const Step displacements[],            \
             NEW_FROM_OLD)                                                                         \
    {                                                                                              \
        return CONSTRUCT(build_list, combiner, Count, FROM_OLD,                                    \
                         {ONE(count), MANY(blocklengths, count), MANY(displacements, count)});     \
    }

#define INDEXED_BLOCK(name, combiner, Count, Step)                                                 \
    FUNCTION(name, Count count, Count blocklength, const Step displacements[], NEW_FROM_OLD)       \
    {                                                                                              \
        return CONSTRUCT(build_list, combiner, Count, FROM_OLD,                                    \
                         {ONE(count), ONE(blocklength), MANY(displacements, count)});              \
    }

#define CONSTRUCTORS(_c, Count)                                                                    \
    FUNCTION(Type_contiguous##_c, Count count, NEW_FROM_OLD)                                       \
    {                                                                                              \
        return CONSTRUCT(build_contiguous, CONTIGUOUS, Count, FROM_OLD, {ONE(count)});             \
    }                                                                                              \
    FUNCTION(Type_create_resized##_c, MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent,          \
             MPI_Datatype *newtype)                                                                \
    {                                                                                              \
        return CONSTRUCT(build_resized, RESIZED, Count, FROM_OLD, {ONE(lb), ONE(extent)});         \
    }                                                                                              \
    FUNCTION(Type_create_struct##_c, Count count, const Count blocklengths[],                      \
             const MPI_Aint displacements[], const MPI_Datatype types[], MPI_Datatype *newtype)    \
    {                                                                                              \
        return CONSTRUCT(build_struct, STRUCT, Count, types, count,                                \
                         {ONE(count), MANY(blocklengths, count), MANY(displacements, count)});     \
    }                                                                                              \
    VECTOR(Type_vector##_c, VECTOR, Count, Count)                                                  \
    VECTOR(Type_create_hvector##_c, HVECTOR, Count, MPI_Aint)                                      \
    INDEXED(Type_indexed##_c, INDEXED, Count, Count)                                               \
    INDEXED(Type_create_hindexed##_c, HINDEXED, Count, MPI_Aint)                                   \
    INDEXED_BLOCK(Type_create_indexed_block##_c, INDEXED_BLOCK, Count, Count)                      \
    INDEXED_BLOCK(Type_create_hindexed_block##_c, HINDEXED_BLOCK, Count, MPI_Aint)

BOTH_WIDTHS(CONSTRUCTORS)

FUNCTION(Type_dup, NEW_FROM_OLD)
{
    return CONSTRUCT(build_copy, DUP, int, FROM_OLD, .numbers[0].count = 0);
}
