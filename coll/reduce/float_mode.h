/* A thread may flush subnormals to zero, round another way or trap on a NaN; merely loading a
 * library built with -ffast-math does the first. None of that may reach a reduction's bits. */
#ifndef FAB_COLL_REDUCE_FLOAT_MODE_H
#define FAB_COLL_REDUCE_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)

#include <xmmintrin.h>

enum { FAB_FLOAT_MODE_STANDARD = _MM_MASK_MASK };

static inline uint64_t fab_float_mode(void)
{
    return _mm_getcsr() & ~_MM_EXCEPT_MASK;
}

static inline void fab_float_mode_set(uint64_t mode)
{
    _mm_setcsr((unsigned)mode | (_mm_getcsr() & _MM_EXCEPT_MASK));
}

#elif defined(__aarch64__)

enum { FAB_FLOAT_MODE_STANDARD = 0 };

static inline uint64_t fab_float_mode(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void fab_float_mode_set(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else /* elsewhere the thread's mode stands */

enum { FAB_FLOAT_MODE_STANDARD = 0 };

static inline uint64_t fab_float_mode(void)
{
    return FAB_FLOAT_MODE_STANDARD;
}

static inline void fab_float_mode_set(uint64_t mode)
{
    (void)mode;
}

#endif

#endif
