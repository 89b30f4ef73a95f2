/* Comes before each file of the build for ThreadSanitizer. That of GCC 12 does not know the waits
 * that name their clock, and would take all that they guard for races. These are the same waits
 * on the clock that it knows. */
#ifndef FAB_TESTS_HARDEN_TSAN_H
#define FAB_TESTS_HARDEN_TSAN_H

#include <pthread.h>
#include <time.h>

static inline const struct timespec *tsan_real_time(clockid_t clock, const struct timespec *until,
                                                    struct timespec *real)
{
    struct timespec now;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, real);
    long long nanoseconds = (real->tv_sec + until->tv_sec - now.tv_sec) * 1000000000LL +
                            real->tv_nsec + until->tv_nsec - now.tv_nsec;
    *real = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return real;
}

#define pthread_mutex_clocklock(mutex, clock, until)                                               \
    pthread_mutex_timedlock(mutex, tsan_real_time(clock, until, &(struct timespec){0}))
#define pthread_clockjoin_np(thread, result, clock, until)                                         \
    pthread_timedjoin_np(thread, result, tsan_real_time(clock, until, &(struct timespec){0}))

#endif
