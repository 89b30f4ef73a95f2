/* Exact averages of integers. No instruction set divides integer vectors, but compilers know how to
 * multiply in place of dividing by a constant, and a kernel's few operands need only eight. */
#ifndef FAB_COLL_REDUCE_INTEGER_AVERAGES_H
#define FAB_COLL_REDUCE_INTEGER_AVERAGES_H

#include "coll/reduce/lanes.h"

_Static_assert(FAB_KERNEL_OPERANDS == 8, "the operands' eighths must add up without wrapping");

/* As x / n, where every byte of x is a number of its own. Processors multiply no lanes of 8 bits,
 * and few of 64, but all of them multiply lanes of 16. */
#if LANES(1) > 1
#define DIVIDE_BYTES(x, n)                                                                         \
    ((n) & ((n)-1) ? (__typeof__(x))(((u16s)(x)&0xff) / (n) | ((u16s)(x) >> 8) / (n) << 8)         \
                   : (x) / (n))
#else
#define DIVIDE_BYTES(x, n) ((x) / (n))
#endif

/* A tally stays in lanes as wide as its elements. Its sum wraps, so the sum of eighths gives a
 * rough quotient, and the wrapped sum then the small rest. Signed elements are first made unsigned
 * by `bias`, and their quotient is turned toward zero at the end. */
#define DEFINE_TALLY(bits)                                                                         \
    typedef struct {                                                                               \
        u##bits##s sum, eighths;                                                                   \
        int count;                                                                                 \
    } tally##bits;                                                                                 \
    INLINE u##bits##s divide_tally##bits(tally##bits x, uint8_t count, uint##bits##_t bias)        \
    {                                                                                              \
        u##bits##s rough = ((bits) == 8 ? DIVIDE_BYTES(x.eighths, count) : x.eighths / count) * 8; \
        u##bits##s rest = x.sum - rough * count, fine = DIVIDE_BYTES(rest, count);                 \
        u##bits##s floor = (rough + fine) ^ bias, inexact = (u##bits##s)(fine * count != rest);    \
        return bias ? floor + (floor >> ((bits)-1) & inexact) : floor;                             \
    }                                                                                              \
    INLINE u##bits##s average_tally##bits(tally##bits x, uint##bits##_t bias)                      \
    {                                                                                              \
        return x.count == 1   ? divide_tally##bits(x, 1, bias)                                     \
               : x.count == 2 ? divide_tally##bits(x, 2, bias)                                     \
               : x.count == 3 ? divide_tally##bits(x, 3, bias)                                     \
               : x.count == 4 ? divide_tally##bits(x, 4, bias)                                     \
               : x.count == 5 ? divide_tally##bits(x, 5, bias)                                     \
               : x.count == 6 ? divide_tally##bits(x, 6, bias)                                     \
               : x.count == 7 ? divide_tally##bits(x, 7, bias)                                     \
                              : divide_tally##bits(x, 8, bias);                                    \
    }

#define DEFINE_WHOLE_AVERAGE(name, bits, bias)                                                     \
    DEFINE_TREE(name##_tally, LANES((bits) / 8), u##bits##s, tally##bits,                          \
                ((tally##bits){x ^ (bias), (x ^ (bias)) / 8, 1}),                                  \
                ((tally##bits){a.sum + b.sum, a.eighths + b.eighths, a.count + b.count}))          \
    DEFINE_KERNEL(name, LANES((bits) / 8), name##_tally, u##bits##s, average_tally##bits(x, bias))

#define DEFINE_WHOLE_AVERAGES(bits)                                                                \
    DEFINE_TALLY(bits)                                                                             \
    DEFINE_WHOLE_AVERAGE(avg_u##bits, bits, 0)                                                     \
    DEFINE_WHOLE_AVERAGE(avg_i##bits, bits, (uint##bits##_t)INT##bits##_MIN)

DEFINE_WHOLE_AVERAGES(8)
DEFINE_WHOLE_AVERAGES(16)
DEFINE_WHOLE_AVERAGES(32)
DEFINE_WHOLE_AVERAGES(64)

/* Up to 32 bits, partials are doubles. With FAB_AVERAGE_RANKS_MAX ranks their sum is exact, and no
 * quotient is so near the next integer that it rounds up to it. Elements convert through `word`. */
#define CONVERT(x, type) __builtin_convertvector(x, VECTOR(type, LANES(8)))
#define DEFINE_DOUBLE_PARTIALS(name, type, word)                                                   \
    typedef VECTOR(type, LANES(8)) name##_packed;                                                  \
    DEFINE_TREE(name##_tree, LANES(8), name##_packed, f64s, CONVERT(CONVERT(x, word), double),     \
                a + b)                                                                             \
    DEFINE_KERNEL(name##_load, LANES(8), name##_tree, f64s, x)                                     \
    DEFINE_STORE(name##_store, LANES(8), doubles_tree, name##_packed,                              \
                 CONVERT(CONVERT(x / average.divisor, word), type))

DEFINE_TREE(doubles_tree, LANES(8), f64s, f64s, x, a + b)
DEFINE_DOUBLE_PARTIALS(avg_i8, int8_t, int32_t)
DEFINE_DOUBLE_PARTIALS(avg_u8, uint8_t, int32_t)
DEFINE_DOUBLE_PARTIALS(avg_i16, int16_t, int32_t)
DEFINE_DOUBLE_PARTIALS(avg_u16, uint16_t, int32_t)
DEFINE_DOUBLE_PARTIALS(avg_i32, int32_t, int32_t)
DEFINE_DOUBLE_PARTIALS(avg_u32, uint32_t, uint32_t)

/* Those of 64 bits take 128, one at a time. */
#define DEFINE_LONG_PARTIALS(name, type)                                                           \
    DEFINE_TREE(name##_tree, 1, type, __int128, x, a + b)                                          \
    DEFINE_KERNEL(name##_load, 1, name##_tree, __int128, x)                                        \
    DEFINE_STORE(name##_store, 1, sum_128_tree, type, x / (int64_t)average.divisor)

DEFINE_TREE(sum_128_tree, 1, __int128, __int128, x, a + b)
DEFINE_KERNEL(sum_128, 1, sum_128_tree, __int128, x)
DEFINE_LONG_PARTIALS(avg_i64, int64_t)
DEFINE_LONG_PARTIALS(avg_u64, uint64_t)

#endif
