/* Other processes of this machine: whether they run, how they ended, and their memory. */
#ifndef FAB_RUNTIME_OS_PROCESS_H
#define FAB_RUNTIME_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum fab_process_state {
    FAB_PROCESS_UNKNOWN,
    FAB_PROCESS_RUNNING,
    FAB_PROCESS_STOPPED,
    FAB_PROCESS_ENDED,  /* in a way that the system does not tell */
    FAB_PROCESS_EXITED, /* with `number` as its status */
    FAB_PROCESS_KILLED, /* by signal `number` */
};

struct fab_process_fate {
    int32_t state, number;
};

/* Whether it has ended, and not by a signal other than that of abort(). */
bool fab_process_may_have_quit(struct fab_process_fate fate);

/* On one machine, equal where process ids mean the same. 0 if unknown. */
uint64_t fab_process_space(void);

bool fab_process_is_stopped(pid_t pid);

/* Copies all of the bytes at `address` in the process, or returns false. */
bool fab_process_read(pid_t pid, uint64_t address, void *into, size_t bytes);

/* Whether that works between the user's processes, as far as one can tell alone. */
bool fab_process_can_read(void);

/* A descriptor that turns readable when the process has ended, or -1. */
int fab_process_open(pid_t pid);

/* `fd` is what fab_process_open() gave. Before Linux 6.15, how a process ended is forgotten as soon
 * as its parent has asked. */
struct fab_process_fate fab_process_examine(pid_t pid, int fd);

#endif
