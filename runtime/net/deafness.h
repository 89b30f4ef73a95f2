/* A rank is deaf while a fault of its own keeps it from answering calls. Callers see only closed
 * connections, or silence, so it must name the cause itself. */
#ifndef FAB_RUNTIME_NET_DEAFNESS_H
#define FAB_RUNTIME_NET_DEAFNESS_H

#include "base/clock.h"
#include "base/status.h"

#include <stdio.h>

/* For so long, a shortage may yet pass. */
#define FAB_DEAFNESS_PATIENCE (5 * FAB_SECOND)

/* It starts zeroed, and an answer zeroes `failures` again. */
struct fab_deafness {
    int failures; /* in a row */
    int64_t first_at, last_at;
    char why[128];
};

/* A call was missed, for the reason in the last error. */
static inline void fab_deafness_note(struct fab_deafness *deafness)
{
    int64_t now = fab_clock_now();
    if (deafness->failures == 0 || now - deafness->last_at > FAB_DEAFNESS_PATIENCE)
        *deafness = (struct fab_deafness){.first_at = now};
    deafness->failures++;
    deafness->last_at = now;
    snprintf(deafness->why, sizeof deafness->why, "%s", fab_last_error());
}

/* Whether calls have been missed of late, again and again, for at least `nanoseconds`. */
static inline bool fab_deafness_has_lasted(const struct fab_deafness *deafness, int64_t nanoseconds,
                                           int64_t now)
{
    return deafness->failures >= 3 && now - deafness->last_at < FAB_DEAFNESS_PATIENCE &&
           deafness->last_at - deafness->first_at >= nanoseconds;
}

#endif
