/* Starting programs. */
#ifndef FAB_LAUNCHER_PROCESS_H
#define FAB_LAUNCHER_PROCESS_H

#include "launcher/support.h"

#include <sched.h>
#include <sys/types.h>

/* Room for the 8192 processors that Linux can be built for. */
typedef cpu_set_t fab_affinity[8192 / CPU_SETSIZE];

/* The child leads a process group of its own, with default signal handling. */
struct fab_process {
    const char *path;
    char *const *arguments;
    char *const *environment;
    int streams[3];   /* become its standard input, output and error; -1 for /dev/null */
    int error_copy;   /* a further descriptor for its standard error, unless 0 */
    bool outlives_us; /* gets a session of its own; otherwise it is killed when the caller dies */
    const cpu_set_t *processors; /* a fab_affinity; NULL leaves it unbound */
};

/* On failure errno says why. */
fab_status fab_process_start(const struct fab_process *process, pid_t *pid);

/* Looks for `name` in the folders of `search`, as a shell does. The caller frees `*path`. On
 * failure errno says why. */
fab_status fab_process_find(const char *name, const char *search, char **path);

/* The exit status that a shell gives when it cannot run a program for the reason `error`. */
int fab_process_status_for(int error);

/* The exit status that a shell gives for a program that has ended. */
int fab_process_exit_status(int wait_status);

/* "exited with status 3", or "was killed by signal 9 (SIGKILL)". The caller frees it. */
char *fab_process_describe_end(int wait_status);

/* A pipe that programs do not inherit. */
fab_status fab_pipe_open(int ends[2]);

#endif
