/* Sums and products of just two fp8 operands, as in every message, without leaving byte lanes.
 * Widening would make four vectors of each, and conversions are slow. Small tables do the work
 * instead, and are tested on every pair of values. */
#ifndef FAB_COLL_REDUCE_FP8_PAIRS_H
#define FAB_COLL_REDUCE_FP8_PAIRS_H

#include "coll/reduce/lanes.h"

#if LANES(1) > 1

#include "coll/reduce/fp8_products.h"
#include "coll/reduce/fp8_sums.h"

/* Defines the kernel name_any(), which leaves to rest() what is no whole step of two operands. */
#define DEFINE_FP8_PAIRS(name, rest, combine)                                                      \
    DEFINE_TREE(name##_pair, BYTES_LANES, bytes, bytes, x, combine)                                \
    DEFINE_LOOP(name##_pairs, BYTES_LANES, name##_pair, bytes, x)                                  \
    static TARGET size_t name##_any(const struct fab_fold *fold, size_t i,                         \
                                    const struct fab_average *by)                                  \
    {                                                                                              \
        const void *const *operands = fold->operands;                                              \
        if (fold->operand_count == 2)                                                              \
            i = name##_pairs(fold, (const void *[]){operands[0], operands[1]}, 2, 1, i, by);       \
        return rest(fold, i, by);                                                                  \
    }

#else

#define DEFINE_FP8_PAIRS(name, rest, combine)

#endif

#endif
