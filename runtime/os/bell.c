#include "runtime/os/bell.h"

#include "base/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

unsigned fab_bell_arm(struct fab_belfry *belfry, int index, int awaited)
{
    struct fab_bell *bell = &belfry->bells[index];
    /* Read before arming, so that a ring for this sleep always changes it. */
    unsigned ticket = atomic_load(&bell->rings);
    atomic_store(&bell->awaited, awaited);
    atomic_fetch_add(&belfry->sleepers, 1);
    /* The look that follows uses acquiring loads, which could otherwise overtake these stores. */
    atomic_thread_fence(memory_order_seq_cst);
    return ticket;
}

void fab_bell_sleep(struct fab_bell *bell, unsigned ticket, int64_t nanoseconds)
{
    struct timespec limit = {nanoseconds / FAB_SECOND, nanoseconds % FAB_SECOND};
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT, ticket, &limit, NULL, 0);
}

void fab_bell_disarm(struct fab_belfry *belfry, int index, bool last)
{
    if (last)
        atomic_store(&belfry->bells[index].awaited, FAB_BELL_UNARMED);
    atomic_fetch_sub(&belfry->sleepers, 1);
}

void fab_bell_wake(struct fab_bell *bell)
{
    /* Only the first of several wakers pays for the system call. */
    if (atomic_exchange(&bell->awaited, FAB_BELL_UNARMED) == FAB_BELL_UNARMED)
        return;
    atomic_fetch_add(&bell->rings, 1);
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void fab_belfry_wake_awaiting(struct fab_belfry *belfry, int index, const int *listeners, int count)
{
    /* Relaxed: a sleeper that missed the news had stored this before its fence, and we are past
     * ours. */
    for (int i = 0; i < count; i++) {
        struct fab_bell *bell = &belfry->bells[listeners[i]];
        int awaited = atomic_load_explicit(&bell->awaited, memory_order_relaxed);
        if (awaited == index + 1 || awaited == FAB_BELL_ANYONE)
            fab_bell_wake(bell);
    }
}
