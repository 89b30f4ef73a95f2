/* Handing a new type to the program, with the arguments that made it. */
#ifndef FAB_MPI_TYPE_RECIPE_H
#define FAB_MPI_TYPE_RECIPE_H

#include "bindings/mpi/type/type.h"

struct mpi_argument {
    struct mpi_numbers values;
    MPI_Count count;
};

struct mpi_arguments {
    int combiner;
    bool large;
    const MPI_Datatype *types;
    MPI_Count type_count;
    struct mpi_argument numbers[8]; /* in the constructor's order, up to one with no width */
};

/* clang-format off */
#define ONE(value)          {{&(value), sizeof(value)}, 1}
#define MANY(array, count)  {{(array), sizeof *(array)}, (count)}
/* clang-format on */

/* Makes `*type`, which the caller releases if this fails. The arguments' types are valid. */
typedef int mpi_builder(const struct mpi_arguments *arguments, struct mpi_type **type);

int mpi_type_construct(mpi_builder *build, const struct mpi_arguments *arguments,
                       MPI_Datatype *newtype);

#define CONSTRUCT(build, combiner, Count, ...)                                                     \
    RAISE(mpi_type_construct(build,                                                                \
                             &(struct mpi_arguments){MPI_COMBINER_##combiner,                      \
                                                     sizeof(Count) > sizeof(int), __VA_ARGS__},    \
                             newtype))

/* A single value stands for every index. */
static inline MPI_Count mpi_argument(const struct mpi_arguments *arguments, int which,
                                     MPI_Count index)
{
    const struct mpi_argument *argument = &arguments->numbers[which];
    return mpi_number(argument->values, argument->count == 1 ? 0 : index);
}

#endif
