/* What /proc/PID/stat says of a process. */
#ifndef FAB_BASE_PROCESS_STAT_H
#define FAB_BASE_PROCESS_STAT_H

#include <stdbool.h>
#include <sys/types.h>

struct fab_process_stat {
    pid_t parent, group;
    bool stopped; /* by a signal or a debugger */
    bool exiting;
    bool zombie;
    int wait_status; /* of a zombie */
};

/* All zero if the process has gone. */
struct fab_process_stat fab_process_stat_read(pid_t pid);

#endif
