/* Sums and averages of any number of fp8 operands, a whole vector at once. As in bf16_split.h, odd
 * and even elements widen where they lie. They are rounded together, in byte lanes. */
#ifndef FAB_COLL_REDUCE_FP8_SPLIT_H
#define FAB_COLL_REDUCE_FP8_SPLIT_H

#include "coll/reduce/fp8_floats.h"

#if LANES(1) > 1

#include "coll/reduce/bytes.h"

/* An f16 would take E4M3's NaN for a number, so the greatest magnitude is kept as well. */
typedef struct {
    floats odd, even;
    i8s greatest;
} split_fp8;

INLINE split_fp8 split_e5m2(u16s x)
{
    return (split_fp8){.odd = widen_f16s(x & 0xff00), .even = widen_f16s(x << 8)};
}

/* Both leave a copy of the sign in the exponent's spare top bit. */
INLINE split_fp8 split_e4m3(u16s x)
{
    u16s odd = (u16s)((i16s)x >> 1), even = (u16s)even_times_128((i8s)x);
    return (split_fp8){widen_f16s(odd & 0xbf80), widen_f16s(even & 0xbf80), (i8s)x & INT8_MAX};
}

INLINE split_fp8 add_splits(split_fp8 a, split_fp8 b)
{
    return (split_fp8){add_floats(a.odd, b.odd), add_floats(a.even, b.even),
                       greater_i8(a.greatest, b.greatest)};
}

INLINE split_fp8 average_split(split_fp8 x, struct share share)
{
    return (split_fp8){average_floats(x.odd, share), average_floats(x.even, share), x.greatest};
}

/* The two bytes of each element's f16. */
struct halves {
    i8s high, low;
};

INLINE struct halves halves_of(split_fp8 x)
{
    u16s odd = f16s_to_odd(x.odd), even = f16s_to_odd(x.even);
    return (struct halves){(i8s)((odd & 0xff00) | even >> 8), (i8s)(odd << 8 | (even & 0xff))};
}

INLINE i8s merge_e5m2(split_fp8 x)
{
    struct halves half = halves_of(x);
    u8s nearest = (u8s)half.high - (u8s)((u8s)(half.low | (half.high & 1)) > 0x80);
    return SELECT(i8s, (half.high & INT8_MAX) > E5M2_INFINITY, SPLAT(i8s, E5M2_NAN), nearest);
}

/* The low byte holds the code's last bit, and so adds 0, 1 or 2. */
INLINE i8s merge_e4m3(split_fp8 x)
{
    struct halves half = halves_of(x);
    i8s high = half.high & INT8_MAX, less = ((u8s)half.low > 0x40) + ((u8s)half.low >= 0xc0);
    i8s code = subtract_saturating_i8(add_saturating_i8(high, high), less);
    code = lesser_i8(code, SPLAT(i8s, E4M3_LARGEST)) | (half.high & INT8_MIN);
    return SELECT(i8s, x.greatest == E4M3_NAN, x.greatest, code);
}

/* Defines the kernel name_split(), which leaves to name() what is no whole vector. Widening and
 * rounding are each a long chain, and one after the other would fill the processor's queues. So a
 * step is rounded while the next is summed, and the last is summed twice. */
#define DEFINE_SPLIT_KERNEL(name, tree, merge, averages)                                           \
    INLINE size_t name##_steps(const struct fab_fold *fold, const void *const *operands,           \
                               int operand_count, size_t i, struct fab_average average)            \
    {                                                                                              \
        const struct fab_fold job = *fold;                                                         \
        size_t end = job.count - (job.count - i) % LANES(1);                                       \
        if (i == end)                                                                              \
            return end;                                                                            \
        struct share share = (averages) ? share_of(average) : (struct share){0};                   \
        split_fp8 next = tree(operands, operand_count, i, average);                                \
        for (; i != end; i += LANES(1)) {                                                          \
            fetch_ahead(operands, operand_count, i, LANES(1), job.far_bytes);                      \
            split_fp8 x = next;                                                                    \
            next = tree(operands, operand_count, fab_min(i + LANES(1), end - LANES(1)), average);  \
            i8s y = merge((averages) ? average_split(x, share) : x);                               \
            AT(i8s, (char *)job.result + i) = y;                                                   \
            if (job.copy)                                                                          \
                AT(i8s, (char *)job.copy + i) = y;                                                 \
        }                                                                                          \
        return end;                                                                                \
    }                                                                                              \
    static TARGET size_t name##_split(const struct fab_fold *fold, size_t i,                       \
                                      const struct fab_average *by)                                \
    {                                                                                              \
        const void *const *operands = fold->operands;                                              \
        if (fold->operand_count == 2)                                                              \
            i = name##_steps(fold, (const void *[]){operands[0], operands[1]}, 2, i, *by);         \
        else                                                                                       \
            i = name##_steps(fold, operands, fold->operand_count, i, *by);                         \
        return name(fold, i, by);                                                                  \
    }

#define DEFINE_FP8_SPLIT(name)                                                                     \
    DEFINE_TREE(name##_splits, LANES(1), u16s, split_fp8, split_##name(x), add_splits(a, b))       \
    DEFINE_SPLIT_KERNEL(sum_##name, name##_splits, merge_##name, false)                            \
    DEFINE_SPLIT_KERNEL(avg_##name, name##_splits, merge_##name, true)

DEFINE_FP8_SPLIT(e4m3)
DEFINE_FP8_SPLIT(e5m2)

#endif

#endif
