#include "launcher/descendants.h"

#include "base/clock.h"
#include "base/process_stat.h"
#include "launcher/support.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct kin {
    pid_t pid, parent;
};

void fab_descendants_adopt(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool fab_descendant_is_exiting(pid_t pid)
{
    return fab_process_stat_read(pid).exiting;
}

static struct kin *list_processes(size_t *count)
{
    struct kin *all = NULL;
    *count = 0;
    DIR *proc = opendir("/proc");
    if (!proc)
        return NULL;
    for (struct dirent *entry; (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0)
            continue;
        all = fab_grow(all, *count, sizeof *all);
        all[(*count)++] = (struct kin){pid, fab_process_stat_read(pid).parent};
    }
    closedir(proc);
    return all;
}

pid_t *fab_descendants_list_stopped_groups(size_t *count)
{
    size_t processes;
    struct kin *all = list_processes(&processes);
    pid_t *groups = NULL;
    *count = 0;
    for (size_t i = 0; i < processes; i++) {
        struct fab_process_stat stat = fab_process_stat_read(all[i].pid);
        if (!stat.stopped)
            continue;
        groups = fab_grow(groups, *count, sizeof *groups);
        groups[(*count)++] = stat.group;
    }
    free(all);
    return groups;
}

static void signal_all(int number)
{
    size_t count, found = 0;
    struct kin *all = list_processes(&count);

    /* Breadth first: descendants move to the front of the array, which is also the queue. */
    for (size_t next = 0; next <= found; next++) {
        pid_t parent = next == 0 ? getpid() : all[next - 1].pid;
        for (size_t i = found; i < count; i++) {
            struct kin kin = all[i];
            if (kin.parent != parent)
                continue;
            all[i] = all[found];
            all[found++] = kin;
            kill(kin.pid, number);
        }
    }
    free(all);
}

bool fab_descendants_await(pid_t which, int64_t patience)
{
    int64_t deadline = fab_clock_now() + patience;
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    for (pid_t reaped; (reaped = waitpid(which, NULL, WNOHANG)) >= 0;) {
        if (reaped > 0)
            continue;
        int64_t left = deadline - fab_clock_now();
        if (left <= 0)
            return false;
        sigtimedwait(&child, NULL, &(struct timespec){left / FAB_SECOND, left % FAB_SECOND});
    }
    return true;
}

void fab_descendants_end(void)
{
    if (fab_descendants_await(-1, 0))
        return;
    signal_all(SIGTERM);
    signal_all(SIGCONT);
    if (fab_descendants_await(-1, FAB_SECOND))
        return;

    /* A process may fork between the listing and the signal, hence the rounds. One that is stuck in
     * the kernel, or is another user's, must not keep us here for ever. */
    for (int round = 0; round < 100; round++) {
        signal_all(SIGKILL);
        if (fab_descendants_await(-1, 100 * FAB_MILLISECOND))
            return;
    }
    fab_say("some of the job's processes outlived SIGKILL");
}
