/* As in fabcoll's own minimum and maximum, a NaN wins, so the operands' order does not matter. */
#include "bindings/mpi/type/kernels.h"

#include <math.h>

void mpi_long_double(MPI_Op op, const void *left, void *right, size_t count)
{
    const long double *a = left;
    long double *b = right;
    for (size_t i = 0; i < count; i++) {
        if (op == MPI_SUM || op == MPI_PROD) {
            b[i] = op == MPI_SUM ? a[i] + b[i] : a[i] * b[i];
            continue;
        }
        bool lower = a[i] < b[i] || (a[i] == b[i] && signbit(a[i]));
        if (isnan(a[i]) || (!isnan(b[i]) && lower == (op == MPI_MIN)))
            b[i] = a[i];
    }
}

#define COMPLEX(name, Complex)                                                                     \
    void name(MPI_Op op, const void *left, void *right, size_t count)                              \
    {                                                                                              \
        typedef Complex number;                                                                    \
        const number *a = left;                                                                    \
        number *b = right;                                                                         \
        for (size_t i = 0; i < count; i++)                                                         \
            b[i] = op == MPI_SUM ? a[i] + b[i] : a[i] * b[i];                                      \
    }

COMPLEX(mpi_float_complex, float _Complex)
COMPLEX(mpi_double_complex, double _Complex)
COMPLEX(mpi_long_double_complex, long double _Complex)

#define LOCATE(name, Value, Index)                                                                 \
    void name(MPI_Op op, const void *left, void *right, size_t count)                              \
    {                                                                                              \
        typedef PAIR_OF(Value, Index) pair;                                                        \
        const pair *a = left;                                                                      \
        for (pair *b = right; count > 0; count--, a++, b++) {                                      \
            int wins = op == MPI_MINLOC ? (a->value < b->value) - (a->value > b->value)            \
                                        : (a->value > b->value) - (a->value < b->value);           \
            wins += !!isnan((double)a->value) - !!isnan((double)b->value);                         \
            if (wins > 0 || (wins == 0 && a->index < b->index))                                    \
                *b = *a;                                                                           \
        }                                                                                          \
    }

LOCATE(mpi_short_int, short, int)
LOCATE(mpi_int_int, int, int)
LOCATE(mpi_long_int, long, int)
LOCATE(mpi_float_int, float, int)
LOCATE(mpi_double_int, double, int)
LOCATE(mpi_long_double_int, long double, int)
LOCATE(mpi_float_float, float, float)
LOCATE(mpi_double_double, double, double)
