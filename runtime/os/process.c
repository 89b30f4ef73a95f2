#include "runtime/os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Numbers of fields in /proc/PID/stat; see proc(5). */
enum { FIELD_STATE = 3, FIELD_EXIT_CODE = 52 };

/* The first version of the kernel's struct pidfd_info, which most headers still lack. */
struct exit_query {
    uint64_t mask, group;
    uint32_t ids[11];
    int32_t wait_status;
};

#define QUERY_IOCTL _IOWR(0xff, 11, struct exit_query)
enum { QUERY_EXIT = 1 << 3 };

uint64_t fab_process_space(void)
{
    struct stat space;
    return stat("/proc/self/ns/pid", &space) == 0 ? space.st_ino : 0;
}

int fab_process_open(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

/* Returns the state's letter, or 0 if the process has gone. */
static char read_stat(pid_t pid, int *wait_status)
{
    char path[32], text[2048];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t got = read(fd, text, sizeof text - 1);
    close(fd);
    text[got > 0 ? got : 0] = '\0';

    const char *name_end = strrchr(text, ')'); /* the name may hold brackets too */
    const char *at = name_end;
    for (int field = FIELD_STATE; at && field <= FIELD_EXIT_CODE; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return 0;
    *wait_status = (int)strtol(at, NULL, 10);
    return name_end[2];
}

bool fab_process_is_stopped(pid_t pid)
{
    int unused;
    char state = read_stat(pid, &unused);
    return state == 'T' || state == 't';
}

static bool ask_kernel(int fd, int *wait_status)
{
    struct exit_query query = {.mask = QUERY_EXIT};
    if (ioctl(fd, QUERY_IOCTL, &query) != 0 || !(query.mask & QUERY_EXIT))
        return false;
    *wait_status = query.wait_status;
    return true;
}

struct fab_process_fate fab_process_examine(pid_t pid, int fd)
{
    int status = 0;
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) != 1)
        return (struct fab_process_fate){
            fab_process_is_stopped(pid) ? FAB_PROCESS_STOPPED : FAB_PROCESS_RUNNING, 0};
    if (read_stat(pid, &status) != 'Z' && !ask_kernel(fd, &status))
        return (struct fab_process_fate){FAB_PROCESS_ENDED, 0};
    return WIFSIGNALED(status) ? (struct fab_process_fate){FAB_PROCESS_KILLED, WTERMSIG(status)}
                               : (struct fab_process_fate){FAB_PROCESS_EXITED, WEXITSTATUS(status)};
}
