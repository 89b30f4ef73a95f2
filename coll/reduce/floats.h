/* The float formats. widen_T() is exact. narrow_T() rounds to nearest even, and gives one NaN for
 * all, because processors differ in which payload and sign they pass on. */
#ifndef FAB_COLL_REDUCE_FLOATS_H
#define FAB_COLL_REDUCE_FLOATS_H

#include "coll/reduce/lanes.h"

#define F32_NAN       0x7fc00000
#define F32_INFINITY  0x7f800000
#define F32_MAGNITUDE 0x7fffffff
#define F64_NAN       INT64_C(0x7ff8000000000000)
#define F64_INFINITY  INT64_C(0x7ff0000000000000)

enum { F32_MANTISSA_BITS = 23, F32_BIAS = 127 };
enum { F16_INFINITY = 0x7c00, F16_NAN = 0x7e00 };
enum { BF16_INFINITY = 0x7f80, BF16_NAN = 0x7fc0 };
enum { E4M3_LARGEST = 0x7e, E4M3_NAN = 0x7f, E5M2_INFINITY = 0x7c, E5M2_NAN = 0x7e };

/* Adds what makes cutting off the `dropped` low bits round to nearest even. */
INLINE u32s add_rounding(u32s bits, int dropped)
{
    return bits + ((1U << (dropped - 1)) - 1) + (bits >> dropped & 1);
}

INLINE f64s narrow_f64(f64s x)
{
    // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
    return (f64s)SELECT(i64s, x != x, SPLAT(i64s, F64_NAN), x);
}

INLINE f32s narrow_f32(f32s x)
{
    // NOLINTNEXTLINE(misc-redundant-expression)
    return (f32s)SELECT(i32s, x != x, SPLAT(i32s, F32_NAN), x);
}

INLINE f32s widen_bf16(packed16 x)
{
    return (f32s)unpack_high16(x);
}

INLINE packed16 narrow_bf16(f32s x)
{
    return pack_high16(add_rounding((u32s)narrow_f32(x), 16));
}

INLINE packed16 narrow_f16(f32s x)
{
    return round_f16(narrow_f32(x));
}

/* Brings finite values down to `largest`, and leaves infinities and NaNs alone. */
INLINE f32s clamp_finite(f32s x, float largest)
{
    i32s magnitude = (i32s)x & F32_MAGNITUDE;
    i32s limit = (i32s)SPLAT(f32s, largest);
    i32s beyond = (magnitude > limit) & (magnitude < F32_INFINITY);
    return (f32s)((i32s)x ^ (beyond & (magnitude ^ limit)));
}

#endif
