/* A mutex that its holder can tell others want. A waiting call keeps the lock while it polls,
 * which costs nothing when it is alone, and steps aside when it is not. */
#ifndef FAB_RUNTIME_OS_LOCK_H
#define FAB_RUNTIME_OS_LOCK_H

#include "base/clock.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct fab_lock {
    pthread_mutex_t mutex;
    atomic_int contenders; /* only a hint, and so relaxed: the mutex orders all else */
};

#define FAB_LOCK_INIT ((struct fab_lock){PTHREAD_MUTEX_INITIALIZER, 0})

static inline void fab_lock(struct fab_lock *lock)
{
    if (pthread_mutex_trylock(&lock->mutex) == 0)
        return;
    atomic_fetch_add_explicit(&lock->contenders, 1, memory_order_relaxed);
    pthread_mutex_lock(&lock->mutex);
    atomic_fetch_sub_explicit(&lock->contenders, 1, memory_order_relaxed);
}

static inline bool fab_lock_within(struct fab_lock *lock, int64_t nanoseconds)
{
    int64_t deadline = fab_clock_now() + nanoseconds;
    struct timespec until = {deadline / FAB_SECOND, deadline % FAB_SECOND};
    atomic_fetch_add_explicit(&lock->contenders, 1, memory_order_relaxed);
    bool locked = pthread_mutex_clocklock(&lock->mutex, CLOCK_MONOTONIC, &until) == 0;
    atomic_fetch_sub_explicit(&lock->contenders, 1, memory_order_relaxed);
    return locked;
}

static inline void fab_unlock(struct fab_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

static inline bool fab_lock_is_wanted(struct fab_lock *lock)
{
    return atomic_load_explicit(&lock->contenders, memory_order_relaxed) > 0;
}

/* Offers the lock and the core to others, and takes the lock back. */
static inline void fab_lock_yield(struct fab_lock *lock)
{
    fab_unlock(lock);
    sched_yield();
    fab_lock(lock);
}

#endif
