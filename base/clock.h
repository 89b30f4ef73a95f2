/* Monotonic time, in nanoseconds. */
#ifndef FAB_BASE_CLOCK_H
#define FAB_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define FAB_MICROSECOND INT64_C(1000)
#define FAB_MILLISECOND INT64_C(1000000)
#define FAB_SECOND      INT64_C(1000000000)

/* About 30 years: the longest wait that can be asked for, and safe to add to any time. */
#define FAB_FOREVER (FAB_SECOND * 1000000000)

static inline int64_t fab_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * FAB_SECOND + now.tv_nsec;
}

/* Since 1970. It may jump. */
static inline int64_t fab_clock_real(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * FAB_SECOND + now.tv_nsec;
}

static inline int64_t fab_clock_from_seconds(double seconds)
{
    return seconds < 1e9 ? (int64_t)(seconds * 1e9) : FAB_FOREVER;
}

/* The time left until `deadline`, as poll() takes it. */
static inline int fab_clock_poll_timeout(int64_t deadline)
{
    int64_t left = (deadline - fab_clock_now() + FAB_MILLISECOND - 1) / FAB_MILLISECOND;
    return left < 0 ? 0 : left > INT32_MAX ? INT32_MAX : (int)left;
}

#endif
