/* What docs/numbers.md promises, worked out one element at a time and sharing nothing with the
 * library. An element is held as its code: its bits, in the low end of a uint64_t. */
#ifndef FAB_TESTS_REDUCE_REFERENCE_H
#define FAB_TESTS_REDUCE_REFERENCE_H

#include "fabcoll.h"

enum { DTYPE_COUNT = FAB_F64 + 1, OP_COUNT = FAB_BXOR + 1 };

static inline bool is_float(fab_dtype dtype)
{
    return dtype > FAB_U64;
}

static inline bool op_applies(fab_dtype dtype, fab_op op)
{
    return !is_float(dtype) || op <= FAB_AVG;
}

uint64_t code_at(const void *buffer, size_t index, fab_dtype dtype);
void set_code(void *buffer, size_t index, fab_dtype dtype, uint64_t code);

/* For float types. */
double value_of(fab_dtype dtype, uint64_t code);
uint64_t code_of(fab_dtype dtype, double value);
double largest_value(fab_dtype dtype);

/* One code from each rank, reduced as the rank tree. */
uint64_t reference_reduce(fab_dtype dtype, fab_op op, const uint64_t *codes, int ranks);

/* The size of the rank tree's left half. */
int left_ranks(int ranks);

uint64_t random_bits(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);

/* Any code, with ordinary values and the edges of the type both common. */
uint64_t random_code(uint64_t *state, fab_dtype dtype);

#endif
