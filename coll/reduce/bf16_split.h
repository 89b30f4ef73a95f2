/* Arithmetic on bf16, a whole vector at once. Its odd and even elements widen where they lie, so
 * nothing is shuffled, and both halves are rounded together in 16-bit lanes. */
#ifndef FAB_COLL_REDUCE_BF16_SPLIT_H
#define FAB_COLL_REDUCE_BF16_SPLIT_H

#include "coll/reduce/floats.h"

#if LANES(2) > 1

typedef struct {
    f32s odd, even;
} split_floats;

INLINE split_floats split_bf16(u32s x)
{
    return (split_floats){(f32s)(x & 0xffff0000), (f32s)(x << 16)};
}

/* A NaN here has an operand's payload or none, so its low half is zero and it is not rounded. */
INLINE u16s merge_bf16(split_floats x)
{
    u32s odd = (u32s)x.odd, even = (u32s)x.even;
    u16s high = (u16s)((odd & 0xffff0000) | even >> 16), low = (u16s)(odd << 16 | (even & 0xffff));
    u16s nearest = high - (u16s)((i16s)(low ^ 0x8000) > -(i16s)(high & 1));
    return SELECT(u16s, (i16s)(high & 0x7fff) > BF16_INFINITY, SPLAT(u16s, BF16_NAN), nearest);
}

INLINE split_floats scale_split(split_floats x, struct fab_average average)
{
    return (split_floats){x.odd * (float)average.scale, x.even * (float)average.scale};
}

/* For a power of two of ranks, scaling has done all of it. */
INLINE split_floats divide_split(split_floats x, struct fab_average average)
{
    if (average.divisor == 1)
        return x;
    return (split_floats){x.odd / (float)average.divisor, x.even / (float)average.divisor};
}

/* Defines the kernel name_any(), which leaves to name() what is no whole vector. */
#define DEFINE_BF16_SPLIT(name, enter, operator, leave)                                            \
    DEFINE_TREE(name##_halves, LANES(2), u32s, split_floats, enter, \
                ((split_floats){a.odd operator b.odd, a.even operator b.even}))                    \
    DEFINE_KERNEL(name##_split, LANES(2), name##_halves, u16s, merge_bf16(leave))                  \
    static TARGET size_t name##_any(const struct fab_fold *fold, size_t i,                         \
                                    const struct fab_average *by)                                  \
    {                                                                                              \
        return name(fold, name##_split(fold, i, by), by);                                          \
    }

#else

#define DEFINE_BF16_SPLIT(name, enter, operator, leave)

#endif

#endif
