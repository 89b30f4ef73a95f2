/* Small integer helpers. */
#ifndef FAB_BASE_INTEGER_H
#define FAB_BASE_INTEGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FAB_KIB ((size_t)1 << 10)
#define FAB_MIB ((size_t)1 << 20)

#define FAB_CACHE_LINE 64

#define FAB_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t fab_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t fab_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t fab_clamp(size_t value, size_t least, size_t most)
{
    return fab_min(fab_max(value, least), most);
}

static inline size_t fab_divide_up(size_t value, size_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline size_t fab_round_up(size_t value, size_t multiple)
{
    return fab_divide_up(value, multiple) * multiple;
}

/* The remainder that is never negative. Most callers are at most one lap out, and need no
 * division. */
static inline int fab_wrap(int64_t value, int modulus)
{
    if (value < 0)
        value += modulus;
    else if (value >= modulus)
        value -= modulus;
    if (value >= 0 && value < modulus)
        return (int)value;
    return (int)((value % modulus + modulus) % modulus);
}

/* These three take positive values. */
static inline int fab_log2_floor(uint64_t value)
{
    return 63 - __builtin_clzll(value);
}

static inline int fab_log2_ceil(uint64_t value)
{
    return value > 1 ? fab_log2_floor(value - 1) + 1 : 0;
}

static inline bool fab_is_power_of_two(uint64_t value)
{
    return (value & (value - 1)) == 0;
}

/* Folds `value` into a running hash. Well spread, but no defence against an adversary. */
static inline uint64_t fab_hash(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0xbf58476d1ce4e5b9) + UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 31) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 29;
}

static inline uint64_t fab_hash_text(uint64_t hash, const char *text)
{
    while (*text)
        hash = fab_hash(hash, (unsigned char)*text++);
    return hash;
}

#endif
