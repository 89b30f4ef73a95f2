/* Sums and products of just two fp8 operands, as in every message, without leaving byte lanes.
 * Widening would make four vectors of each, and conversions are slow.
 *
 * The code of a magnitude is its logarithm, drawn as a straight line across each binade. Only
 * subnormals break that pattern, so here they get the codes that they would have if the exponent
 * went lower. The rest is done by small tables, and tested on every pair of values. */
#ifndef FAB_COLL_REDUCE_FP8_PAIRS_H
#define FAB_COLL_REDUCE_FP8_PAIRS_H

#include "coll/reduce/floats.h"

#if LANES(1) > 1

#include "coll/reduce/bytes.h"

/* So low that zero adds nothing and any product with it underflows. */
enum { LOG_OF_ZERO = -96 };

struct fp8 {
    int binade;             /* the number of codes in one */
    int one, overflow, nan; /* codes */
    byte_table to_log[2];   /* what a subnormal's code lacks of its logarithm, and of 1 more */

    /* A sum is formed in a frame: the larger operand's binade, or the one below if the signs
     * differ. It counts in quarters of the frame's last place, from the frame's first value, and is
     * odd if anything below was lost. */
    byte_table larger;     /* by distance from the frame's second code */
    byte_table smaller[3]; /* from zero, by distance from its first code, plus 0, 16 and 32 */

    /* The sum's logarithm is then raised so that `overflow` becomes INT8_MAX, where it saturates.
     * The frame brings 1 of that, and these tables the rest. */
    byte_table to_even;   /* what rounds eighths of a code to a multiple of 8 */
    byte_table cancelled; /* the distance where n places are left, below the frame; by n - binade */
    int floor;            /* a raised logarithm just below the least subnormal's */
    byte_table from_log;  /* raised codes of zero and the subnormals; see subnormal_index() */

    /* A product's code is about the sum of the codes. These say for which pairs of mantissas it is
     * one more, and for which the exact product lies below it. Where it is exact and would be a tie
     * among subnormals, it counts as below if it should round down. One mantissa gives the entry,
     * and the other the bit. */
    byte_table is_more, is_below;
    byte_table subnormal[2]; /* the nearest code, by the logarithm just below, plus 8 and 24 */
};

/* clang-format off */
#define TWICE(...) __VA_ARGS__, __VA_ARGS__

static const struct fp8 e4m3 = {
    .binade = 8, .one = 0x38, .overflow = E4M3_LARGEST, .nan = E4M3_NAN,
    .to_log = {{LOG_OF_ZERO, -17, -10, -7, -4, -3, -2, -1, 0},
               {LOG_OF_ZERO + 1, -16, -9, -6, -3, -2, -1, 0, 1}},
    .larger = {4, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 72, 80, 88},
    .smaller = {{32, 36, 40, 44, 48, 52, 56, 60, 64, 72, 80, 88, 96, 104, 112, 120},
                { 8,  9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24,  26,  28,  30},
                { 2,  3,  3,  3,  3,  3,  3,  3,  4,  5,  5,  5,  6,   7,   7,   7}},
    .to_even = {0, -1, -2, -3, -4, 3, 2, 1, 0, -1, -2, -3, 4, 3, 2, 1},
    .cancelled = {[8] = -126, -24, -16, -12, -8, -6, -4, -2},
    .floor = -17, .from_log = {[8] = 1, 2, 1, [13] = 3, [15] = 4, [1] = 5, 6, 7, 8},
    .is_more = {TWICE(0x00, 0x70, 0x78, 0x7c, 0x3e, 0x3e, 0x0e, 0x00)},
    .is_below = {TWICE(0x27, 0x71, 0x49, 0x64, 0x32, 0x3b, 0x0e, 0x00)},
    .subnormal = {{2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 7, 8},
                  {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2}},
};

static const struct fp8 e5m2 = {
    .binade = 4, .one = 0x3c, .overflow = E5M2_INFINITY, .nan = E5M2_NAN,
    .to_log = {{LOG_OF_ZERO, -5, -2, -1, 0}, {LOG_OF_ZERO + 1, -4, -1, 0, 1}},
    .larger = {4, 8, 12, 16, 24, 32, 40},
    .smaller = {{16, 20, 24, 28, 32, 40, 48, 56},
                { 1,  1,  1,  1,  2,  3,  3,  3, 4, 5, 6, 7, 8, 10, 12, 14}},
    .to_even = {16, 15, 14, 13, 12, 19, 18, 17, 16, 15, 14, 13, 20, 19, 18, 17},
    .cancelled = {[12] = -128, -6, -2, 0},
    .floor = -2, .from_log = {3, 4, [5] = 5, [7] = 6},
    .is_more = {TWICE(TWICE(0x0, 0x4, 0x2, 0x0))},
    .is_below = {TWICE(TWICE(0x3, 0x5, 0x2, 0x0))},
    .subnormal = {{1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4}},
};
/* clang-format on */

INLINE bytes magnitude(bytes x)
{
    return bit_and(x, all(INT8_MAX));
}

INLINE bytes logarithm(const struct fp8 *format, bytes x, int raised_by)
{
    return plus(x, look_up(format->to_log[raised_by], lesser(x, all(format->binade))));
}

/* Tables that each take over from the next, 16 entries further on. Their values only rise. */
INLINE bytes look_up_rising(const byte_table *tables, int count, bytes index)
{
    bytes x = look_up(tables[0], index);
#pragma GCC unroll 2
    for (int i = 1; i < count; i++) {
        index = plus(index, all(16));
        x = greater(x, look_up(tables[i], index));
    }
    return x;
}

/* Mends the results of infinities and NaNs, which few steps meet. An infinity gives no number where
 * `witness` equals `zero`: times zero, or less another. */
INLINE bytes or_special(const struct fp8 *format, bytes x, bytes larger, bytes witness, int zero)
{
    bool has_infinity = format->overflow == E5M2_INFINITY;
    if (__builtin_expect(!any_above(larger, format->overflow - has_infinity), 1))
        return x;

    bytes is_nan = plus(larger, all(INT8_MAX - format->overflow));
    if (has_infinity) {
        bytes infinity = bit_or(bit_and(x, all(INT8_MIN)), larger);
        x = if_negative(plus(larger, all(128 - E5M2_INFINITY)), infinity, x);
        is_nan = minus(is_nan, equal(witness, all(zero)));
    }
    return if_negative(is_nan, all(format->nan), x);
}

/* The code of a sum, counted from the frame's first. */
INLINE bytes round_in_frame(const struct fp8 *format, bytes quarters)
{
    /* In the next binade, codes are twice as far apart. */
    bytes eighths = plus(quarters, lesser(quarters, all(4 * format->binade)));
    bytes code = eighth_unsigned(plus(eighths, look_up(format->to_even, eighths)));
    return if_negative(eighths, look_up(format->cancelled, code), code);
}

/* E4M3's subnormals span more than 16 logarithms, but take only every other one. */
INLINE bytes subnormal_index(const struct fp8 *format, bytes x)
{
    return format->floor < -8 ? mean_unsigned(x, all(0)) : minus(x, all(format->floor));
}

INLINE bytes add_fp8(const struct fp8 *format, bytes a, bytes b)
{
    bytes left = magnitude(a), right = magnitude(b);
    bytes larger = greater(left, right), smaller = lesser(left, right);
    bytes high = logarithm(format, larger, 0);
    /* The frame is known by its second code, so this step is never 0 and can lend its sign. */
    bytes step = if_negative(bit_xor(a, b), all(1 - format->binade), all(1));
    bytes low = logarithm(format, smaller, 1);
    bytes is_positive = equal(greater(a, b), larger); /* a tie counts too */
    bytes frame = plus(bit_and(high, all(-format->binade)), step);

    bytes addend = signed_as(step, look_up_rising(format->smaller, format->binade / 4 + 1,
                                                  minus_saturating(low, frame)));
    /* Adding this to a raised code lowers it again and gives it its sign. */
    bytes sign = mean_unsigned(is_positive, all(2 * (format->overflow - INT8_MAX)));
    bytes quarters = plus(look_up(format->larger, minus(high, frame)), addend);

    bytes x = plus_saturating(frame, round_in_frame(format, quarters));
    x = greater(x, all(format->floor));
    x = greater(x, look_up(format->from_log, subnormal_index(format, x)));
    return or_special(format, plus(x, sign), larger, quarters, -4 * format->binade);
}

/* -1 where the entry for `row` has the bit `column`. */
INLINE bytes is_listed(const byte_table table, bytes row, bytes column)
{
    return equal(bit_and(look_up(table, row), column), column);
}

/* If even the larger operand is subnormal, the product is zero with or without its logarithm. */
INLINE bytes multiply_fp8(const struct fp8 *format, bytes a, bytes b)
{
    static const byte_table bits = {1, 2, 4, 8, 16, 32, 64, -128};
    bytes left = magnitude(a), right = magnitude(b);
    bytes larger = greater(left, right), smaller = lesser(left, right);
    bytes low = logarithm(format, smaller, 0);
    bytes column = look_up(bits, bit_and(low, all(format->binade - 1)));

    bytes high = minus(minus(larger, all(format->one)), is_listed(format->is_more, larger, column));
    bytes x = plus_saturating(high, low);
    bytes below = plus(x, is_listed(format->is_below, larger, column));
    x = greater(x, look_up_rising(format->subnormal, format->binade / 4, plus(below, all(8))));
    x = bit_or(lesser(x, all(format->overflow)), bit_and(bit_xor(a, b), all(INT8_MIN)));
    return or_special(format, x, larger, smaller, 0);
}

/* Defines the kernel name_any(), which leaves to name() what is no whole step of two operands. */
#define DEFINE_FP8_PAIRS(name, combine)                                                            \
    DEFINE_TREE(name##_pair, BYTES_LANES, bytes, bytes, x, combine)                                \
    DEFINE_LOOP(name##_pairs, BYTES_LANES, name##_pair, bytes, x)                                  \
    static TARGET size_t name##_any(const struct fab_fold *fold, size_t i,                         \
                                    const struct fab_average *by)                                  \
    {                                                                                              \
        const void *const *operands = fold->operands;                                              \
        if (fold->operand_count == 2)                                                              \
            i = name##_pairs(fold, (const void *[]){operands[0], operands[1]}, 2, i, by);          \
        return name(fold, i, by);                                                                  \
    }

#else

#define DEFINE_FP8_PAIRS(name, combine)

#endif

#endif
