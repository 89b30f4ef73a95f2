/* The product of two fp8 values, whose code is about the sum of their codes. */
#ifndef FAB_COLL_REDUCE_FP8_PRODUCTS_H
#define FAB_COLL_REDUCE_FP8_PRODUCTS_H

#include "coll/reduce/fp8_logs.h"

struct fp8_products {
    const struct fp8 *format;
    /* For which pairs of mantissas the code is one more, and for which the exact product lies below
     * it. Where it is exact and would be a tie among subnormals, it counts as below if it should
     * round down. One mantissa gives the entry, and the other the bit. */
    byte_table is_more, is_below;
    byte_table subnormal[2]; /* the nearest code, by the logarithm just below, plus 8 and 24 */
};

static const struct fp8_products e4m3_products = {
    .format = &e4m3,
    .is_more = {TWICE(0x00, 0x70, 0x78, 0x7c, 0x3e, 0x3e, 0x0e, 0x00)},
    .is_below = {TWICE(0x27, 0x71, 0x49, 0x64, 0x32, 0x3b, 0x0e, 0x00)},
    .subnormal = {{2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 7, 8},
                  {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2}},
};

static const struct fp8_products e5m2_products = {
    .format = &e5m2,
    .is_more = {TWICE(TWICE(0x0, 0x4, 0x2, 0x0))},
    .is_below = {TWICE(TWICE(0x3, 0x5, 0x2, 0x0))},
    .subnormal = {{1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4}},
};

/* -1 where the entry for `row` has the bit `column`. */
INLINE bytes is_listed(const byte_table table, bytes row, bytes column)
{
    return equal(bit_and(look_up(table, row), column), column);
}

/* If even the larger operand is subnormal, the product is zero with or without its logarithm. */
INLINE bytes multiply_fp8(const struct fp8_products *products, bytes a, bytes b)
{
    const struct fp8 *format = products->format;
    static const byte_table bits = {1, 2, 4, 8, 16, 32, 64, -128};
    bytes left = magnitude(a), right = magnitude(b);
    bytes larger = greater(left, right), smaller = lesser(left, right);
    bytes low = logarithm(format, smaller);
    bytes column = look_up(bits, bit_and(low, all(format->binade - 1)));

    bytes high =
        minus(minus(larger, all(format->one)), is_listed(products->is_more, larger, column));
    bytes x = plus_saturating(high, low);
    bytes below = plus(x, is_listed(products->is_below, larger, column));
    x = greater(x, look_up_rising(products->subnormal, format->binade / 4, plus(below, all(8))));
    x = bit_or(lesser(x, all(format->overflow)), bit_and(bit_xor(a, b), all(INT8_MIN)));
    return or_special(format, x, larger, smaller, 0);
}

#endif
