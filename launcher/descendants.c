#include "launcher/descendants.h"

#include "base/clock.h"
#include "launcher/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Counts of fields after the name in /proc/PID/stat, and the kernel's PF_EXITING; see proc(5). */
enum { FIELD_STATE = 1, FIELD_PARENT = 2, FIELD_GROUP = 3, FIELD_FLAGS = 7, FLAG_EXITING = 4 };

struct kin {
    pid_t pid, parent;
};

void fab_descendants_adopt(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* 0 if the process has gone. The state is a letter. */
static unsigned long read_stat_field(pid_t pid, int field)
{
    char path[32], text[512];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t got = read(fd, text, sizeof text - 1);
    close(fd);
    text[got > 0 ? got : 0] = '\0';
    const char *at = strrchr(text, ')'); /* the name may hold anything, brackets too */
    for (int passed = 0; at && passed < field; passed++)
        at = strchr(at + 1, ' ');
    if (!at)
        return 0;
    return field == FIELD_STATE ? (unsigned char)at[1] : strtoul(at, NULL, 10);
}

bool fab_descendant_is_exiting(pid_t pid)
{
    return read_stat_field(pid, FIELD_FLAGS) & FLAG_EXITING;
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
        all[(*count)++] = (struct kin){pid, (pid_t)read_stat_field(pid, FIELD_PARENT)};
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
        unsigned long state = read_stat_field(all[i].pid, FIELD_STATE);
        if (state != 'T' && state != 't')
            continue;
        groups = fab_grow(groups, *count, sizeof *groups);
        groups[(*count)++] = (pid_t)read_stat_field(all[i].pid, FIELD_GROUP);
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
