/* Arithmetic on any number of fp8 operands, in f32. Both formats are an f16 with its low bits cut
 * off, so the processor's conversions do most of the work, and 16-bit lanes the rest. */
#ifndef FAB_COLL_REDUCE_FP8_FLOATS_H
#define FAB_COLL_REDUCE_FP8_FLOATS_H

#include "coll/reduce/floats.h"

enum { PARTS = LANES(2) / LANES(4) };

/* As many as a vector has 16-bit lanes. */
typedef struct {
    f32s parts[PARTS];
} floats;

#define DEFINE_BY_PARTS(name, result, ...)                                                         \
    INLINE floats name(floats all, __VA_ARGS__)                                                    \
    {                                                                                              \
        FOR_EACH_STEP (part, PARTS) {                                                              \
            f32s x = all.parts[part];                                                              \
            all.parts[part] = (result);                                                            \
        }                                                                                          \
        return all;                                                                                \
    }

DEFINE_BY_PARTS(add_floats, x + other.parts[part], floats other)
DEFINE_BY_PARTS(multiply_floats, (x * other.parts[part]), floats other)
DEFINE_BY_PARTS(scale_floats, (x * factor), float factor)
DEFINE_BY_PARTS(divide_floats, x / divisor, float divisor)
DEFINE_BY_PARTS(clamp_floats, clamp_finite(x, largest), float largest)

/* One step takes a sum to its average: for a power of two of ranks, a multiplication. */
struct share {
    bool divides;
    float by;
};

INLINE struct share share_of(struct fab_average average)
{
    unsigned ranks = (unsigned)(average.divisor / average.scale);
    bool divides = (ranks & (ranks - 1)) != 0;
    return (struct share){divides, divides ? (float)ranks : (float)average.scale};
}

INLINE floats average_floats(floats sum, struct share share)
{
    return share.divides ? divide_floats(sum, share.by) : scale_floats(sum, share.by);
}

INLINE floats widen_f16s(u16s bits)
{
    union {
        u16s whole;
        packed16 parts[PARTS];
    } from = {bits};
    floats x;
    FOR_EACH_STEP (part, PARTS)
        x.parts[part] = widen_f16(from.parts[part]);
    return x;
}

/* Rounding twice could make a tie of what was none. So this rounds toward zero, and sets the last
 * bit kept if any after it were set. An f16 holds that bit wherever fp8 tells values apart. */
INLINE u16s f16s_to_odd(floats x)
{
    packed16 parts[PARTS];
    FOR_EACH_STEP (part, PARTS) {
        u32s bits = (u32s)x.parts[part];
        parts[part] = cut_to_f16((f32s)(bits | ((bits + LAST_KEPT_BIT - 1) & LAST_KEPT_BIT)));
    }
    return join16(parts);
}

INLINE u16s round_off(u16s bits, int dropped)
{
    return (bits + (uint16_t)((1 << (dropped - 1)) - 1) + (bits >> dropped & 1)) >> dropped;
}

INLINE packed8 pack_or_nan(u16s half, u16s code, uint16_t nan)
{
    return pack_low8(SELECT(u16s, (i16s)(half & INT16_MAX) > F16_INFINITY, SPLAT(u16s, nan), code));
}

/* These four count in units: an f16 has one more bit of exponent than E4M3, so there it is 256. */
INLINE floats widen_e5m2(packed8 x)
{
    return widen_f16s(extend_sign8(x) << 8);
}

/* The exponent's spare top bit starts as a copy of the sign. Adding one flips it only for a NaN. */
INLINE floats widen_e4m3(packed8 x)
{
    u16s half = extend_sign8(x) << 7;
    return widen_f16s(half ^ ((half + 0x80) & 0x4000));
}

INLINE packed8 narrow_e5m2(floats x)
{
    u16s half = f16s_to_odd(x);
    return pack_or_nan(half, round_off(half, 8), E5M2_NAN);
}

INLINE packed8 narrow_e4m3(floats x)
{
    u16s half = f16s_to_odd(x);
    i16s magnitude = lesser_i16((i16s)(half & INT16_MAX), SPLAT(i16s, E4M3_LARGEST << 7));
    return pack_or_nan(half, round_off((u16s)magnitude, 7) | (half >> 8 & 0x80), E4M3_NAN);
}

/* Sums of fp8 come nowhere near the ends of f32's range, so they are scaled only at the end. */
#define DEFINE_FP8(name, unit, keep_finite)                                                        \
    INLINE packed8 store_##name(floats x)                                                          \
    {                                                                                              \
        return narrow_##name(scale_floats(x, 1 / (unit)));                                         \
    }                                                                                              \
    DEFINE_TREE(name##_sum, LANES(2), packed8, floats, widen_##name(x), add_floats(a, b))          \
    DEFINE_KERNEL(sum_##name, LANES(2), name##_sum, packed8, narrow_##name(x))                     \
    DEFINE_KERNEL(sum_##name##_load, LANES(2), name##_sum, floats, scale_floats(x, unit))          \
    DEFINE_STORE(sum_##name##_store, LANES(2), floats_tree, packed8, store_##name(x))              \
    DEFINE_KERNEL(avg_##name, LANES(2), name##_sum, packed8,                                       \
                  narrow_##name(average_floats(x, share_of(average))))                             \
    DEFINE_KERNEL(avg_##name##_load, LANES(2), name##_sum, floats,                                 \
                  scale_floats(x, (unit) * (float)average.scale))                                  \
    DEFINE_STORE(avg_##name##_store, LANES(2), floats_tree, packed8,                               \
                 store_##name(keep_finite(divide_floats(x, (float)average.divisor))))              \
    DEFINE_STAGED(prod_##name, LANES(2), packed8, floats, floats,                                  \
                  scale_floats(widen_##name(x), unit), multiply_floats(a, b), store_##name(x))

/* The rounding errors of very many ranks could carry an average past the largest value. */
#define CLAMP_TO_E5M2(x) clamp_floats(x, 57344.0F)
#define IT_SATURATES(x)  x

DEFINE_TREE(floats_tree, LANES(2), floats, floats, x, add_floats(a, b))
DEFINE_FP8(e4m3, 256.0F, IT_SATURATES)
DEFINE_FP8(e5m2, 1.0F, CLAMP_TO_E5M2)

#endif
