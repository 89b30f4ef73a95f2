/* Sums and products of just two fp8 operands, as in every message, a whole vector of bytes at once.
 *
 * The result is rounded to f16 by the processor, and from there in 16-bit lanes. For one operation
 * on two values, that gives the same bits as rounding once: f16 has over twice their precision. */
#ifndef FAB_COLL_REDUCE_FP8_PAIRS_H
#define FAB_COLL_REDUCE_FP8_PAIRS_H

#include "coll/reduce/floats.h"

#if LANES(1) > 1

/* The instruction set supplies it. Through memory, the load would have to wait for both stores. */
INLINE u16s join_halves(packed16 low, packed16 high);

/* On vectors of f16. A product is also multiplied by `scale`. */
INLINE u16s combine_f16(u16s a, u16s b, fab_op op, float scale)
{
    union {
        u16s whole;
        packed16 halves[2];
    } left = {a}, right = {b};
    packed16 results[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++) {
        f32s x = widen_f16(left.halves[half]), y = widen_f16(right.halves[half]);
        results[half] = round_f16(op == FAB_SUM ? x + y : x * y * scale);
    }
    return join_halves(results[0], results[1]);
}

/* The high bytes of `odd` and `even`, as those of each lane. */
INLINE u8s interleave(u16s odd, u16s even)
{
    return (u8s)((odd & 0xff00) | even >> 8);
}

/* Makes the high byte the nearest even one. */
INLINE u16s round_to_byte(u16s x)
{
    return x + 0x7f + (x >> 8 & 1);
}

INLINE u8s combine_e5m2(u8s a, u8s b, fab_op op)
{
    u16s odd = combine_f16((u16s)a & 0xff00, (u16s)b & 0xff00, op, 1);
    u16s even = combine_f16((u16s)a << 8, (u16s)b << 8, op, 1);
    u8s x = interleave(round_to_byte(odd), round_to_byte(even));
    return SELECT(u8s, (i8s)(x & 0x7f) > E5M2_INFINITY, SPLAT(u8s, E5M2_NAN), x);
}

/* As in widen_e4m3(), the f16 is 256 times too small. But a NaN is taken for a number. */
INLINE u16s high_e4m3_as_f16(u16s x)
{
    return (u16s)((i16s)x >> 1) & 0xbf80;
}

INLINE u8s combine_e4m3(u8s a, u8s b, fab_op op)
{
    u16s odd = combine_f16(high_e4m3_as_f16((u16s)a), high_e4m3_as_f16((u16s)b), op, 256);
    u16s even =
        combine_f16(high_e4m3_as_f16((u16s)a << 8), high_e4m3_as_f16((u16s)b << 8), op, 256);
    u8s magnitude = interleave(round_to_byte(odd << 1), round_to_byte(even << 1));
    u8s largest = SPLAT(u8s, E4M3_LARGEST);
    u8s x = SELECT(u8s, magnitude < largest, magnitude, largest) | (interleave(odd, even) & 0x80);
    x = SELECT(u8s, (a & 0x7f) == E4M3_NAN, SPLAT(u8s, E4M3_NAN), x);
    return SELECT(u8s, (b & 0x7f) == E4M3_NAN, SPLAT(u8s, E4M3_NAN), x);
}

/* Defines the kernel name_any(), which leaves to name() what is no whole vector of two operands. */
#define DEFINE_FP8_PAIRS(name, combine)                                                            \
    DEFINE_TREE(name##_pair, LANES(1), u8s, u8s, x, combine)                                       \
    DEFINE_LOOP(name##_pairs, LANES(1), name##_pair, u8s, x)                                       \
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
