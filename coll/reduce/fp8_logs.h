/* What the byte-lane kernels of fp8_pairs.h share. The code of a magnitude is its logarithm, drawn
 * as a straight line across each binade. Only subnormals break that pattern, so here they get the
 * codes that they would have if the exponent went lower. */
#ifndef FAB_COLL_REDUCE_FP8_LOGS_H
#define FAB_COLL_REDUCE_FP8_LOGS_H

#include "coll/reduce/bytes.h"
#include "coll/reduce/floats.h"

/* So low that zero adds nothing and any product with it underflows. */
enum { LOG_OF_ZERO = -96 };

struct fp8 {
    int binade;             /* the number of codes in one */
    int one, overflow, nan; /* codes */
    byte_table to_log;      /* what a subnormal's code lacks of its logarithm */
};

static const struct fp8 e4m3 = {
    8, 0x38, E4M3_LARGEST, E4M3_NAN, {LOG_OF_ZERO, -17, -10, -7, -4, -3, -2, -1}};
static const struct fp8 e5m2 = {4, 0x3c, E5M2_INFINITY, E5M2_NAN, {LOG_OF_ZERO, -5, -2, -1}};

/* clang-format off */
#define TWICE(...) __VA_ARGS__, __VA_ARGS__
/* clang-format on */

INLINE bytes magnitude(bytes x)
{
    return bit_and(x, all(INT8_MAX));
}

/* Each subnormal magnitude has an entry, and all normal ones share the next. */
INLINE bytes look_up_subnormal(const struct fp8 *format, const byte_table table, bytes x)
{
    return look_up(table, lesser(x, all(format->binade)));
}

INLINE bytes logarithm(const struct fp8 *format, bytes x)
{
    return plus(x, look_up_subnormal(format, format->to_log, x));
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
 * `witness` equals `invalid`: times zero, or less another. */
INLINE bytes or_special(const struct fp8 *format, bytes x, bytes larger, bytes witness, int invalid)
{
    bool has_infinity = format->overflow == E5M2_INFINITY;
    if (__builtin_expect(!any_above(larger, format->overflow - has_infinity), 1))
        return x;

    bytes is_nan = plus(larger, all(INT8_MAX - format->overflow));
    if (has_infinity) {
        bytes infinity = bit_or(bit_and(x, all(INT8_MIN)), larger);
        x = if_negative(plus(larger, all(128 - E5M2_INFINITY)), infinity, x);
        is_nan = minus(is_nan, equal(witness, all(invalid)));
    }
    return if_negative(is_nan, all(format->nan), x);
}

#endif
