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
enum { BF16_INFINITY = 0x7f80, BF16_NAN = 0x7fc0 };
enum { E4M3_LARGEST = 0x7e, E4M3_NAN = 0x7f, E5M2_INFINITY = 0x7c, E5M2_NAN = 0x7e };

struct minifloat {
    int sign_bit, mantissa_bits, bias;
    int overflow, nan; /* the codes that results get which are too large, or no number */
};

#define E4M3 ((struct minifloat){7, 3, 7, E4M3_LARGEST, E4M3_NAN})
#define E5M2 ((struct minifloat){7, 2, 15, E5M2_INFINITY, E5M2_NAN})
#define F16  ((struct minifloat){15, 10, 15, 0x7c00, 0x7e00})

/* Adds what makes cutting off the `dropped` low bits round to nearest even. */
INLINE u32s add_rounding(u32s bits, int dropped)
{
    return bits + ((1U << (dropped - 1)) - 1) + (bits >> dropped & 1);
}

/* The adder does the rounding. The anchor's last place is worth one step of the format at this
 * exponent, and its low bits hold the codes of the lower exponents, so the sum ends in the code. */
INLINE u32s narrow_minifloat(f32s x, struct minifloat format)
{
    int least = F32_BIAS + 1 - format.bias, dropped = F32_MANTISSA_BITS - format.mantissa_bits;
    int most = (format.overflow << dropped) + ((least - 1) << F32_MANTISSA_BITS);
    i32s magnitude = (i32s)x & F32_MAGNITUDE;
    i32s clamped = lesser_i32(magnitude, SPLAT(i32s, most));
    i32s exponent = greater_i32(clamped >> F32_MANTISSA_BITS, SPLAT(i32s, least));
    i32s anchor =
        ((exponent + dropped) << F32_MANTISSA_BITS) + ((exponent - least) << format.mantissa_bits);
    u32s sign = SPLAT(u32s, 1U << format.sign_bit);
    u32s code = ((u32s)((f32s)clamped + (f32s)anchor) & (sign - 1)) |
                ((u32s)x >> (31 - format.sign_bit) & sign);
    return SELECT(u32s, magnitude > F32_INFINITY, SPLAT(i32s, format.nan), code);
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

/* The fp8 formats widen by way of f16, which processors convert in one instruction. */
INLINE f32s widen_e5m2(packed8 x)
{
    return widen_f16(unpack_high8(x));
}

/* One place to the right it is an f16 that is 256 times too small. Only the NaN's bits, all ones,
 * carry into the exponent's free top bit. */
INLINE f32s widen_e4m3(packed8 x)
{
    packed16 half = (packed16)((signed16)unpack_high8(x) >> 1) & 0xbfff;
    return widen_f16(half | ((half + 0x80) & 0x4000)) * 256.0F;
}

#define narrow_e4m3(x) pack_low8(narrow_minifloat(x, E4M3))
#define narrow_e5m2(x) pack_low8(narrow_minifloat(x, E5M2))

/* Brings finite values down to `largest`, and leaves infinities and NaNs alone. */
INLINE f32s clamp_finite(f32s x, float largest)
{
    i32s magnitude = (i32s)x & F32_MAGNITUDE;
    i32s limit = (i32s)SPLAT(f32s, largest);
    i32s beyond = (magnitude > limit) & (magnitude < F32_INFINITY);
    return (f32s)((i32s)x ^ (beyond & (magnitude ^ limit)));
}

#endif
