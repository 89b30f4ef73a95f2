/* Finding and ending every process below this one, however it has detached itself. */
#ifndef FAB_LAUNCHER_DESCENDANTS_H
#define FAB_LAUNCHER_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

/* From now on, orphans below this process become its children. */
void fab_descendants_adopt(void);

/* SIGTERM, then SIGKILL a second later. Reaps all children. SIGCHLD must be blocked. */
void fab_descendants_end(void);

/* Whether `pid` has begun to exit, though it may be too early to reap it. */
bool fab_descendant_is_exiting(pid_t pid);

#endif
