/* Finding and ending every process below this one, however it has detached itself. */
#ifndef FAB_LAUNCHER_DESCENDANTS_H
#define FAB_LAUNCHER_DESCENDANTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* From now on, orphans below this process become its children. */
void fab_descendants_adopt(void);

/* Reaps the child `which`, or with -1 all. Returns false if `patience` nanoseconds are too few. */
bool fab_descendants_await(pid_t which, int64_t patience);

/* SIGTERM, then SIGKILL a second later. Reaps all children. */
void fab_descendants_end(void);

/* Whether `pid` has begun to exit, though it may be too early to reap it. */
bool fab_descendant_is_exiting(pid_t pid);

/* The process groups of all processes that a signal or a debugger holds. The caller frees it. */
pid_t *fab_descendants_list_stopped_groups(size_t *count);

#endif
