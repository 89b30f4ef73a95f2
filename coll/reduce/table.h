/* Every kernel, written once. Each instruction set's file includes this to get its `kernels`. */
#ifndef FAB_COLL_REDUCE_TABLE_H
#define FAB_COLL_REDUCE_TABLE_H

#include "coll/reduce/bf16_split.h"
#include "coll/reduce/fp8_floats.h"
#include "coll/reduce/fp8_pairs.h"
#include "coll/reduce/fp8_split.h"
#include "coll/reduce/integer_averages.h"

/* An operation whose values are as wide as its elements needs one kernel for all stages. */
#define DEFINE_PLAIN(name, bits, type, enter, combine, leave)                                      \
    DEFINE_TREE(name##_tree, LANES((bits) / 8), type, type, enter, combine)                        \
    DEFINE_KERNEL(name, LANES((bits) / 8), name##_tree, type, leave)

#define LESSER(type)  SELECT(type, a < b, a, b)
#define GREATER(type) SELECT(type, a > b, a, b)

/* Unsigned arithmetic wraps, and gives the bits that signed arithmetic should. */
#define DEFINE_INTEGER(bits)                                                                       \
    DEFINE_PLAIN(sum_##bits, bits, u##bits##s, x, a + b, x)                                        \
    DEFINE_PLAIN(prod_##bits, bits, u##bits##s, x, (a * b), x)                                     \
    DEFINE_PLAIN(min_i##bits, bits, i##bits##s, x, LESSER(i##bits##s), x)                          \
    DEFINE_PLAIN(max_i##bits, bits, i##bits##s, x, GREATER(i##bits##s), x)                         \
    DEFINE_PLAIN(min_u##bits, bits, u##bits##s, x, LESSER(u##bits##s), x)                          \
    DEFINE_PLAIN(max_u##bits, bits, u##bits##s, x, GREATER(u##bits##s), x)                         \
    DEFINE_PLAIN(land_##bits, bits, u##bits##s, x == 0, a | b, ~x & 1)                             \
    DEFINE_PLAIN(lor_##bits, bits, u##bits##s, x, a | b, (x != 0) & 1)                             \
    DEFINE_PLAIN(lxor_##bits, bits, u##bits##s, x != 0, a ^ b, x & 1)                              \
    DEFINE_PLAIN(band_##bits, bits, u##bits##s, x, (a & b), x)                                     \
    DEFINE_PLAIN(bor_##bits, bits, u##bits##s, x, a | b, x)                                        \
    DEFINE_PLAIN(bxor_##bits, bits, u##bits##s, x, a ^ b, x)

DEFINE_INTEGER(8)
DEFINE_INTEGER(16)
DEFINE_INTEGER(32)
DEFINE_INTEGER(64)

/* Floats are compared as integers, without widening. Flipping the magnitude of negative ones puts
 * them in order, -0 below +0, with NaNs at both ends. Adding or subtracting the number of NaNs
 * then wraps them all round to the end that wins. `top` is the highest code that is no NaN. */
#define DEFINE_EXTREMES(name, bits, top, nan)                                                      \
    INLINE u##bits##s flip_##name(u##bits##s x)                                                    \
    {                                                                                              \
        return x ^ (u##bits##s)(((i##bits##s)x < 0) & INT##bits##_MAX);                            \
    }                                                                                              \
    INLINE i##bits##s unflip_##name(u##bits##s key)                                                \
    {                                                                                              \
        i##bits##s x = (i##bits##s)flip_##name(key);                                               \
        return SELECT(i##bits##s, (x & INT##bits##_MAX) > (top), SPLAT(i##bits##s, nan), x);       \
    }                                                                                              \
    DEFINE_PLAIN(min_##name, bits, i##bits##s,                                                     \
                 flip_##name((u##bits##s)x) + (INT##bits##_MAX - (top)), LESSER(i##bits##s),       \
                 unflip_##name((u##bits##s)x - (INT##bits##_MAX - (top))))                         \
    DEFINE_PLAIN(max_##name, bits, i##bits##s,                                                     \
                 flip_##name((u##bits##s)x) - (INT##bits##_MAX - (top)), GREATER(i##bits##s),      \
                 unflip_##name((u##bits##s)x + (INT##bits##_MAX - (top))))

DEFINE_EXTREMES(e4m3, 8, E4M3_LARGEST, E4M3_NAN)
DEFINE_EXTREMES(e5m2, 8, E5M2_INFINITY, E5M2_NAN)
DEFINE_EXTREMES(f16, 16, F16_INFINITY, F16_NAN)
DEFINE_EXTREMES(bf16, 16, BF16_INFINITY, BF16_NAN)
DEFINE_EXTREMES(f32, 32, F32_INFINITY, F32_NAN)
DEFINE_EXTREMES(f64, 64, F64_INFINITY, F64_NAN)

/* The average needs no clamp. In any order, a rounded sum of n values below a power of two stays
 * below n times that power, by enough that the quotient stays below it too. */
#define DEFINE_WIDE_FLOAT(name, bits, scalar)                                                      \
    DEFINE_PLAIN(sum_##name, bits, name##s, x, a + b, narrow_##name(x))                            \
    DEFINE_PLAIN(prod_##name, bits, name##s, x, (a * b), narrow_##name(x))                         \
    DEFINE_STAGED(avg_##name, LANES((bits) / 8), name##s, name##s, sum_##name,                     \
                  (x * (scalar)average.scale), a + b, narrow_##name(x / (scalar)average.divisor))

DEFINE_WIDE_FLOAT(f32, 32, float)
DEFINE_WIDE_FLOAT(f64, 64, double)

/* Here the rounding errors of very many ranks could carry an average past the largest value. Those
 * of one kernel's few operands cannot. */
#define DEFINE_FLOAT16(name, largest)                                                              \
    DEFINE_STAGED(sum_##name, LANES(4), packed16, f32s, sum_f32, widen_##name(x), a + b,           \
                  narrow_##name(x))                                                                \
    DEFINE_STAGED(prod_##name, LANES(4), packed16, f32s, prod_f32, widen_##name(x), (a * b),       \
                  narrow_##name(x))                                                                \
    DEFINE_WIDENING(avg_##name, LANES(4), packed16, f32s, widen_##name(x) * (float)average.scale,  \
                    a + b, narrow_##name(x / (float)average.divisor))                              \
    DEFINE_STORE(avg_##name##_store, LANES(4), sum_f32_tree, packed16,                             \
                 narrow_##name(clamp_finite(x / (float)average.divisor, largest)))

DEFINE_FLOAT16(f16, 65504.0F)
DEFINE_FLOAT16(bf16, 0x1.fep127F)

DEFINE_BF16_SPLIT(sum_bf16, split_bf16(x), +, x)
DEFINE_BF16_SPLIT(prod_bf16, split_bf16(x), *, x)
DEFINE_BF16_SPLIT(avg_bf16, scale_split(split_bf16(x), average), +, divide_split(x, average))

DEFINE_FP8_PAIRS(sum_e4m3, sum_e4m3_split, add_e4m3(a, b))
DEFINE_FP8_PAIRS(sum_e5m2, sum_e5m2_split, add_e5m2(a, b))
DEFINE_FP8_PAIRS(prod_e4m3, prod_e4m3, multiply_fp8(&e4m3_products, a, b))
DEFINE_FP8_PAIRS(prod_e5m2, prod_e5m2, multiply_fp8(&e5m2_products, a, b))

/* Those shortcuts work on vectors, so the scalar kernels have none. */
#if LANES(1) > 1
#define WITH_SHORTCUT(name) name##_any
#define SPLIT(name)         name##_split
#else
#define WITH_SHORTCUT(name) name
#define SPLIT(name)         name
#endif

/* clang-format off */
#define PLAIN(name)                {name, name, name, name}
#define STAGED(whole, name, merge) {whole, name##_load, merge, name##_store}
#define AS_IT_IS(name)             name

#define INTEGER_ROW(sign, bits, merge) {                                                           \
    [FAB_SUM] = PLAIN(sum_##bits),       [FAB_PROD] = PLAIN(prod_##bits),                          \
    [FAB_MIN] = PLAIN(min_##sign##bits), [FAB_MAX] = PLAIN(max_##sign##bits),                      \
    [FAB_LAND] = PLAIN(land_##bits),     [FAB_BAND] = PLAIN(band_##bits),                          \
    [FAB_LOR] = PLAIN(lor_##bits),       [FAB_BOR] = PLAIN(bor_##bits),                            \
    [FAB_LXOR] = PLAIN(lxor_##bits),     [FAB_BXOR] = PLAIN(bxor_##bits),                          \
    [FAB_AVG] = STAGED(avg_##sign##bits, avg_##sign##bits, merge)}

#define NARROW_FLOAT_ROW(name, whole, whole_average) {                                             \
    [FAB_SUM] = STAGED(whole(sum_##name), sum_##name, sum_f32),                                    \
    [FAB_PROD] = STAGED(whole(prod_##name), prod_##name, prod_f32),                                \
    [FAB_MIN] = PLAIN(min_##name), [FAB_MAX] = PLAIN(max_##name),                                  \
    [FAB_AVG] = STAGED(whole_average(avg_##name), avg_##name, sum_f32)}

#define WIDE_FLOAT_ROW(name) {                                                                     \
    [FAB_SUM] = PLAIN(sum_##name), [FAB_PROD] = PLAIN(prod_##name),                                \
    [FAB_MIN] = PLAIN(min_##name), [FAB_MAX] = PLAIN(max_##name),                                  \
    [FAB_AVG] = STAGED(avg_##name, avg_##name, sum_##name)}

static fab_kernel_table kernels = {
    [FAB_I8] = INTEGER_ROW(i, 8, sum_f64),   [FAB_U8] = INTEGER_ROW(u, 8, sum_f64),
    [FAB_I16] = INTEGER_ROW(i, 16, sum_f64), [FAB_U16] = INTEGER_ROW(u, 16, sum_f64),
    [FAB_I32] = INTEGER_ROW(i, 32, sum_f64), [FAB_U32] = INTEGER_ROW(u, 32, sum_f64),
    [FAB_I64] = INTEGER_ROW(i, 64, sum_128), [FAB_U64] = INTEGER_ROW(u, 64, sum_128),
    [FAB_F8E4M3] = NARROW_FLOAT_ROW(e4m3, WITH_SHORTCUT, SPLIT),
    [FAB_F8E5M2] = NARROW_FLOAT_ROW(e5m2, WITH_SHORTCUT, SPLIT),
    [FAB_F16] = NARROW_FLOAT_ROW(f16, AS_IT_IS, AS_IT_IS),
    [FAB_BF16] = NARROW_FLOAT_ROW(bf16, WITH_SHORTCUT, WITH_SHORTCUT),
    [FAB_F32] = WIDE_FLOAT_ROW(f32),       [FAB_F64] = WIDE_FLOAT_ROW(f64),
};
/* clang-format on */

#endif
