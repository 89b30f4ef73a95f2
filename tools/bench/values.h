/* Test data, and its reduction worked out without the library. The values are chosen so that any
 * order of reduction gives exactly the same result, in every type and on any number of ranks.
 * Only an average of floats must round. */
#ifndef FAB_TOOLS_BENCH_VALUES_H
#define FAB_TOOLS_BENCH_VALUES_H

#include "fabcoll.h"

struct bench_values {
    fab_dtype dtype;
    fab_op op;
    int ranks;
};

/* An element is held in the low bits of 64. `place` is a hash of its position and round. */
uint64_t bench_values_input(const struct bench_values *values, uint64_t place, int rank);

/* The reduction of the inputs of the first `ranks` ranks. */
uint64_t bench_values_reduce(const struct bench_values *values, uint64_t place, int ranks);

/* Whether `actual` differs from a reduction by no more than rounding explains. */
bool bench_values_close(const struct bench_values *values, uint64_t actual, uint64_t expected);

/* For messages. */
void bench_values_format(fab_dtype dtype, uint64_t element, char *text, size_t size);

bool bench_dtype_is_float(fab_dtype dtype);

#endif
