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

struct minifloat {
    int sign_bit, mantissa_bits, bias;
    int first_special; /* the lowest code that is not finite */
    int overflow, nan; /* the codes that such results get */
};

#define E4M3 ((struct minifloat){7, 3, 7, 0x7f, 0x7e, 0x7f})
#define E5M2 ((struct minifloat){7, 2, 15, 0x7c, 0x7c, 0x7e})
#define F16  ((struct minifloat){15, 10, 15, 0x7c00, 0x7c00, 0x7e00})

INLINE f32s power_of_two(int exponent)
{
    return (f32s)SPLAT(i32s, (exponent + F32_BIAS) << F32_MANTISSA_BITS);
}

INLINE f32s widen_minifloat(u32s code, struct minifloat format)
{
    i32s magnitude = (i32s)code & ((1 << format.sign_bit) - 1);
    i32s normal = (magnitude << (F32_MANTISSA_BITS - format.mantissa_bits)) +
                  ((F32_BIAS - format.bias) << F32_MANTISSA_BITS);
    f32s subnormal = __builtin_convertvector(magnitude, f32s) *
                     power_of_two(1 - format.bias - format.mantissa_bits);
    i32s bits = SELECT(i32s, magnitude < (1 << format.mantissa_bits), subnormal, normal);
    bits |= (magnitude >= format.first_special) & F32_INFINITY;
    return (f32s)((u32s)bits | code >> format.sign_bit << 31);
}

/* Adds what makes cutting off the `dropped` low bits round to nearest even. */
INLINE u32s add_rounding(u32s bits, int dropped)
{
    return bits + ((1U << (dropped - 1)) - 1) + (bits >> dropped & 1);
}

INLINE u32s narrow_minifloat(f32s x, struct minifloat format)
{
    int dropped = F32_MANTISSA_BITS - format.mantissa_bits;
    i32s magnitude = (i32s)x & F32_MAGNITUDE;
    i32s normal = (i32s)(add_rounding((u32s)magnitude, dropped) >> dropped) -
                  ((F32_BIAS - format.bias) << format.mantissa_bits);
    normal = SELECT(i32s, normal > format.overflow, SPLAT(i32s, format.overflow), normal);

    /* The anchor's last place is worth one subnormal step, so the adder does the rounding. */
    f32s anchor = power_of_two(1 - format.bias + dropped);
    i32s subnormal = (i32s)((f32s)magnitude + anchor) - (i32s)anchor;

    u32s code = SELECT(u32s, magnitude < (i32s)power_of_two(1 - format.bias), subnormal, normal);
    code |= (u32s)x >> 31 << format.sign_bit;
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

#define widen_e4m3(x)  widen_minifloat(unpack_low8(x), E4M3)
#define widen_e5m2(x)  widen_minifloat(unpack_low8(x), E5M2)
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
