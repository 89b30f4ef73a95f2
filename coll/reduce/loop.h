/* The one loop that every kernel is made from. Define TARGET, the attribute that selects an
 * instruction set, before including this. */
#ifndef FAB_COLL_REDUCE_LOOP_H
#define FAB_COLL_REDUCE_LOOP_H

#include "base/integer.h"
#include "coll/reduce/reduction.h"

#ifdef __FAST_MATH__
#error "reductions promise exact bits, which -ffast-math breaks"
#endif

#define INLINE static inline __attribute__((always_inline)) TARGET

/* A value at any address. memcpy() would take a struct of vectors through the stack. */
#define AT(type, address)                                                                          \
    (((struct __attribute__((packed, may_alias)) { type value; } *)(address))->value)

enum { FETCH_AHEAD_BYTES = 2048 };

/* A burst writes whole lines to one target before it turns to the other. On Zen, two targets whose
 * addresses hash alike evict each other, and each turn then costs 40 cycles. Narrower steps are
 * long computations, and not worth the code. Operands from memory come quicker step by step. */
enum { BURST_MAX = 4, BURST_STEP_BYTES_LEAST = 16 };

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `step` */
#define FOR_EACH_STEP(step, burst)                                                                 \
    _Pragma("GCC unroll 4") for (int step = 0; step < (burst); step++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The processor's own prefetching stops at each page, and kernels with much to compute then wait.
 * More operands overlap their misses anyway. Past the end lies what a neighbour may be writing. */
INLINE void fetch_ahead(const void *const *operands, int count, size_t offset, size_t step,
                        size_t end)
{
    for (size_t line = 0; count == 2 && line < step; line += FAB_CACHE_LINE) {
        size_t ahead = offset + line + FETCH_AHEAD_BYTES;
        if (ahead < end) {
            __builtin_prefetch((const char *)operands[0] + ahead);
            __builtin_prefetch((const char *)operands[1] + ahead);
        }
    }
}

/* Defines name(), which reduces `lanes` elements of up to eight operands as the rank tree.
 * `enter` makes a `value` of x, which has type `in`, and `combine` makes one of a and b.
 * The branches go the same way throughout a call, so they cost less than a loop for every count
 * would in cache misses. */
#define DEFINE_TREE(name, lanes, in, value, enter, combine)                                        \
    INLINE size_t name##_offset(size_t i)                                                          \
    {                                                                                              \
        return i * (sizeof(in) / (lanes));                                                         \
    }                                                                                              \
    INLINE value name##_one(const void *operand, size_t i, struct fab_average average)             \
    {                                                                                              \
        (void)average;                                                                             \
        in x = AT(in, (const char *)operand + name##_offset(i));                                   \
        return (value)(enter);                                                                     \
    }                                                                                              \
    INLINE value name##_join(value a, value b)                                                     \
    {                                                                                              \
        return (value)(combine);                                                                   \
    }                                                                                              \
    DEFINE_LEVEL(name##_two, name##_join, value, 1, name##_one(from[0], i, average),               \
                 name##_one(from[1], i, average))                                                  \
    DEFINE_LEVEL(name##_four, name##_join, value, 2, name##_two(from, n, i, average),              \
                 name##_two(from + 2, n - 2, i, average))                                          \
    DEFINE_LEVEL(name, name##_join, value, 4, name##_four(from, n, i, average),                    \
                 name##_four(from + 4, n - 4, i, average))

#define DEFINE_LEVEL(name, join, value, half, left, right)                                         \
    INLINE value name(const void *const *from, int n, size_t i, struct fab_average average)        \
    {                                                                                              \
        value x = left;                                                                            \
        return n > (half) ? join(x, right) : x;                                                    \
    }

/* Stores may alias anything, so whatever the loop needs is first copied where they cannot. It takes
 * `burst` steps at a time, and stores them together. */
#define DEFINE_LOOP(name, lanes, tree, out, leave)                                                 \
    INLINE size_t name(const struct fab_fold *fold, const void *const *operands,                   \
                       int operand_count, int burst, size_t i, const struct fab_average *by)       \
    {                                                                                              \
        const struct fab_average average = *by;                                                    \
        const struct fab_fold job = *fold;                                                         \
        size_t stride = (size_t)burst * (lanes), end = job.count - (job.count - i) % stride;       \
        for (; i != end; i += stride) {                                                            \
            if ((lanes) > 1 && burst == 1)                                                         \
                fetch_ahead(operands, operand_count, tree##_offset(i), tree##_offset(lanes),       \
                            job.far_bytes);                                                        \
            out y[BURST_MAX];                                                                      \
            FOR_EACH_STEP (step, burst) {                                                          \
                __auto_type x =                                                                    \
                    tree(operands, operand_count, i + step * (size_t)(lanes), average);            \
                y[step] = (out)(leave);                                                            \
            }                                                                                      \
            size_t offset = i * (sizeof *y / (lanes));                                             \
            FOR_EACH_STEP (step, burst)                                                            \
                AT(out, (char *)job.result + offset + step * sizeof *y) = y[step];                 \
            if (job.copy)                                                                          \
                FOR_EACH_STEP (step, burst)                                                        \
                    AT(out, (char *)job.copy + offset + step * sizeof *y) = y[step];               \
        }                                                                                          \
        return end;                                                                                \
    }

/* Both define a fab_kernel in which `leave` makes an `out` of x, the value of `tree`. Every
 * reduction of a message has two operands, so that case has loops of its own. */
#define DEFINE_KERNEL(name, lanes, tree, out, leave)                                               \
    DEFINE_LOOP(name##_loop, lanes, tree, out, leave)                                              \
    static TARGET size_t name(const struct fab_fold *fold, size_t i, const struct fab_average *by) \
    {                                                                                              \
        const void *const *operands = fold->operands;                                              \
        if (fold->operand_count != 2)                                                              \
            return name##_loop(fold, operands, fold->operand_count, 1, i, by);                     \
        const void *pair[] = {operands[0], operands[1]};                                           \
        if ((lanes) > 1 && sizeof(out) >= BURST_STEP_BYTES_LEAST && fold->far_bytes == 0)          \
            i = name##_loop(fold, pair, 2, BURST_MAX, i, by);                                      \
        return name##_loop(fold, pair, 2, 1, i, by);                                               \
    }
#define DEFINE_STORE(name, lanes, tree, out, leave)                                                \
    DEFINE_LOOP(name##_loop, lanes, tree, out, leave)                                              \
    static TARGET size_t name(const struct fab_fold *fold, size_t i, const struct fab_average *by) \
    {                                                                                              \
        return name##_loop(fold, fold->operands, 1, 1, i, by);                                     \
    }

/* The kernels of an operation that works on `wide` values: two from elements, and with STAGED also
 * the one from partials, which `merge` has reduced. */
#define DEFINE_WIDENING(name, lanes, packed, wide, enter, combine, leave)                          \
    DEFINE_TREE(name##_tree, lanes, packed, wide, enter, combine)                                  \
    DEFINE_KERNEL(name, lanes, name##_tree, packed, leave)                                         \
    DEFINE_KERNEL(name##_load, lanes, name##_tree, wide, x)
#define DEFINE_STAGED(name, lanes, packed, wide, merge, enter, combine, leave)                     \
    DEFINE_WIDENING(name, lanes, packed, wide, enter, combine, leave)                              \
    DEFINE_STORE(name##_store, lanes, merge##_tree, packed, leave)

#endif
