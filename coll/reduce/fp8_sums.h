/* The sum of two fp8 values, from their logarithms. Its own is raised so that the format's
 * `overflow` becomes INT8_MAX, where addition saturates. */
#ifndef FAB_COLL_REDUCE_FP8_SUMS_H
#define FAB_COLL_REDUCE_FP8_SUMS_H

#include "coll/reduce/fp8_logs.h"

/* Adding this to a sum's raised code lowers it again and gives it its sign. */
INLINE bytes sign_of_sum(const struct fp8 *format, bytes a, bytes b, bytes larger)
{
    bytes is_positive = equal(greater(a, b), larger); /* a tie counts too */
    return mean_unsigned(is_positive, all(2 * (format->overflow - INT8_MAX)));
}

/* How far the sum's raised logarithm lies from the larger operand's depends only on whether the
 * signs differ, the gap between the operands' logarithms, and the larger one's mantissa. The first
 * two give a rough distance, and a window of `ripples` in which the mantissa finds the rest. */
INLINE bytes distance_e5m2(bytes differ, bytes nearness, bytes high)
{
    /* clang-format off */
    static const byte_table
        rough[2] = {{-3, -3,  1,  1,  1,  1,  1,  1,  1,  2,  2, -1,  3,   3,   0,    4},
                    {-4, -4, -1, -1, -1, -1, -1, -5, -2, -3, -3, -4, -5, -10, -13, -128}},
        window[2] = {{ 7,  7, 15, 15, 0,  0,  0, 1, 1, 0,  0, 8, 15, 0, 9, 0},
                     {11, 11,  0,  0, 0, 15, 15, 8, 0, 1, 15, 0, 15, 6, 4, 4}},
        place = {TWICE(TWICE(0, 1, 3, 2))},
        ripples = {3, 3, 3, 3, 4, 7, 5, 6, 6, 7, 6, 6, 7, 6, 7, 2};
    /* clang-format on */
    bytes start = if_negative(differ, look_up(window[1], nearness), look_up(window[0], nearness));
    bytes at = plus(start, look_up(place, high));
    bytes x = if_negative(differ, look_up(rough[1], nearness), look_up(rough[0], nearness));
    return plus(x, look_up(ripples, at));
}

INLINE bytes add_e5m2(bytes a, bytes b)
{
    /* As e5m2.to_log, plus 15: a gap of 16 or more changes nothing. */
    static const byte_table to_nearness = {LOG_OF_ZERO + 15, 10, 13, 14, 15};
    /* Raised codes of the subnormals, and of zero. Operands that cancel leave a multiple of 4. */
    static const byte_table from_log = {
        3, [4] = 3, [7] = 3, 3, [12] = 3, [15] = 4, [3] = 5, [5] = 6};

    bytes left = magnitude(a), right = magnitude(b);
    bytes larger = greater(left, right), smaller = lesser(left, right);
    bytes high = logarithm(&e5m2, larger);
    bytes lack = look_up_subnormal(&e5m2, to_nearness, smaller);
    bytes sign = sign_of_sum(&e5m2, a, b, larger);
    bytes differ = bit_xor(a, b);
    bytes nearness = plus_saturating(minus(smaller, high), lack);

    bytes x = plus_saturating(high, distance_e5m2(differ, nearness, high));
    x = greater(x, look_up(from_log, magnitude(x)));
    return or_special(&e5m2, plus(x, sign), larger, differ, INT8_MIN);
}

/* E4M3 has too many cases for that, so its operands are really added, in a frame: the larger one's
 * binade, or the one below if the signs differ. They count in quarters of the frame's last place,
 * and are odd if anything below was lost. This gives the sum's code, from the frame's first. */
INLINE bytes round_in_frame(bytes quarters)
{
    static const byte_table to_even = {0, -1, -2, -3, -4, 3, 2, 1, 0, -1, -2, -3, 4, 3, 2, 1};
    /* The distance where n places are left, below the frame; by n - 8. */
    static const byte_table cancelled = {[8] = -126, -24, -16, -12, -8, -6, -4, -2};

    /* In the next binade, codes are twice as far apart. */
    bytes eighths = plus(quarters, lesser(quarters, all(4 * e4m3.binade)));
    bytes code = eighth_unsigned(plus(eighths, look_up(to_even, eighths)));
    return if_negative(eighths, look_up(cancelled, code), code);
}

/* The subnormals span more than 16 logarithms, but take only every other one. */
INLINE bytes from_log_e4m3(bytes raised)
{
    static const byte_table from_half = {[8] = 1, 2, 1, [13] = 3, [15] = 4, [1] = 5, 6, 7, 8};
    raised = greater(raised, all(-17)); /* just below the least subnormal's */
    return greater(raised, look_up(from_half, mean_unsigned(raised, all(0))));
}

/* The frame is known by its second code. That raises the sum's, and keeps `step` from being 0, so
 * that it can lend its sign. */
INLINE bytes add_e4m3(bytes a, bytes b)
{
    /* clang-format off */
    static const byte_table
        to_log_plus_1 = {LOG_OF_ZERO + 1, -16, -9, -6, -3, -2, -1, 0, 1},
        /* Quarters from the frame's first value, by distance from its second code. */
        augends = {4, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 72, 80, 88},
        /* Quarters from zero, by distance from the frame's first code, plus 0, 16 and 32. */
        addends[3] = {{32, 36, 40, 44, 48, 52, 56, 60, 64, 72, 80, 88, 96, 104, 112, 120},
                      { 8,  9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24,  26,  28,  30},
                      { 2,  3,  3,  3,  3,  3,  3,  3,  4,  5,  5,  5,  6,   7,   7,   7}};
    /* clang-format on */
    bytes left = magnitude(a), right = magnitude(b);
    bytes larger = greater(left, right), smaller = lesser(left, right);
    bytes high = logarithm(&e4m3, larger);
    bytes step = if_negative(bit_xor(a, b), all(1 - e4m3.binade), all(1));
    bytes low = plus(smaller, look_up_subnormal(&e4m3, to_log_plus_1, smaller));
    bytes sign = sign_of_sum(&e4m3, a, b, larger);
    bytes frame = plus(bit_and(high, all(-e4m3.binade)), step);

    bytes addend = signed_as(step, look_up_rising(addends, 3, minus_saturating(low, frame)));
    bytes quarters = plus(look_up(augends, minus(high, frame)), addend);
    bytes x = from_log_e4m3(plus_saturating(frame, round_in_frame(quarters)));
    return or_special(&e4m3, plus(x, sign), larger, larger, 0);
}

#endif
