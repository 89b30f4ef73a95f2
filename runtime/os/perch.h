/* A rank's perch is its place when ranks are dealt out evenly over the cores that they share.
 *
 * Ranks that yield to each other all look busy, and the kernel may leave three on one core and one
 * on the next for a whole job. Every collective then goes at the pace of the fullest core. So a
 * waiting thread returns to its perch, but is never bound there: computing stays free to move. */
#ifndef FAB_RUNTIME_OS_PERCH_H
#define FAB_RUNTIME_OS_PERCH_H

#include <stdbool.h>
#include <stdint.h>

struct fab_perch {
    int cpu;
    int64_t next_return; /* 0 until the CPU is known */
};

/* Moves the calling thread, unless it is there or was moved a moment ago. `index` counts the ranks
 * that have the same CPUs, from 0. A `skewed` deal suits ranks that meet only over links. */
void fab_perch_return(struct fab_perch *perch, int index, bool skewed);

#endif
