/* Doorbells: how a rank sleeps until a neighbour, or its own service thread, has news for it.
 *
 * The sleeper arms its bell and then looks for news once more. The bringer of news publishes it
 * and then looks at the bell. Each has a full fence in between, so at least one sees the other. */
#ifndef FAB_RUNTIME_OS_BELL_H
#define FAB_RUNTIME_OS_BELL_H

#include "base/integer.h"

#include <stdatomic.h>

/* What a sleeper waits for on boards: one neighbour's index plus 1, or one of these. */
enum { FAB_BELL_UNARMED = 0, FAB_BELL_ANYONE = -1, FAB_BELL_NO_BOARD = -2 };

struct fab_bell {
    _Alignas(FAB_CACHE_LINE) atomic_uint rings; /* the futex */
    atomic_int awaited;
};

/* One for each host, in shared memory. */
struct fab_belfry {
    _Alignas(FAB_CACHE_LINE) atomic_int sleepers;
    struct fab_bell bells[];
};

static inline size_t fab_belfry_bytes(int ranks)
{
    return sizeof(struct fab_belfry) + ranks * sizeof(struct fab_bell);
}

/* Returns the ticket for fab_bell_sleep(), which ends at once if the bell has rung since. */
unsigned fab_bell_arm(struct fab_belfry *belfry, int index, int awaited);
void fab_bell_sleep(struct fab_bell *bell, unsigned ticket, int64_t nanoseconds);

/* `last` is false while another thread of this rank still sleeps. */
void fab_bell_disarm(struct fab_belfry *belfry, int index, bool last);

void fab_bell_wake(struct fab_bell *bell);

/* Call after publishing news of any kind for the bell's owner. */
static inline void fab_bell_ring(struct fab_bell *bell)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&bell->awaited, memory_order_relaxed) != FAB_BELL_UNARMED)
        fab_bell_wake(bell);
}

void fab_belfry_wake_awaiting(struct fab_belfry *belfry, int index, const int *listeners,
                              int count);

/* Call after rank `index` has published on a board that `listeners` read. */
static inline void fab_belfry_announce(struct fab_belfry *belfry, int index, const int *listeners,
                                       int count)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&belfry->sleepers, memory_order_relaxed) > 0)
        fab_belfry_wake_awaiting(belfry, index, listeners, count);
}

#endif
