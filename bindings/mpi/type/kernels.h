/* Predefined operations on the types that fabcoll has no kernels for. */
#ifndef FAB_MPI_TYPE_KERNELS_H
#define FAB_MPI_TYPE_KERNELS_H

#include "bindings/mpi/type/type.h"

#define PAIR_OF(Value, Index)                                                                      \
    struct {                                                                                       \
        Value value;                                                                               \
        Index index;                                                                               \
    }

mpi_kernel mpi_long_double, mpi_float_complex, mpi_double_complex, mpi_long_double_complex;
mpi_kernel mpi_short_int, mpi_int_int, mpi_long_int, mpi_float_int, mpi_double_int,
    mpi_long_double_int, mpi_float_float, mpi_double_double;

#endif
