#include "runtime/os/process.h"

#include "base/process_stat.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first version of the kernel's struct pidfd_info, which most headers still lack. */
struct exit_query {
    uint64_t mask, group;
    uint32_t ids[11];
    int32_t wait_status;
};

#define QUERY_IOCTL _IOWR(0xff, 11, struct exit_query)
enum { QUERY_EXIT = 1 << 3 };

bool fab_process_may_have_quit(struct fab_process_fate fate)
{
    return fate.state == FAB_PROCESS_KILLED ? fate.number == SIGABRT
                                            : fate.state >= FAB_PROCESS_ENDED;
}

uint64_t fab_process_space(void)
{
    struct stat space;
    return stat("/proc/self/ns/pid", &space) == 0 ? space.st_ino : 0;
}

int fab_process_open(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

bool fab_process_is_stopped(pid_t pid)
{
    return fab_process_stat_read(pid).stopped;
}

bool fab_process_read(pid_t pid, uint64_t address, void *into, size_t bytes)
{
    struct iovec here = {into, bytes}, there = {(void *)(uintptr_t)address, bytes};
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)bytes;
}

/* A seccomp filter would refuse even this read; Yama refuses only reads of other processes. */
bool fab_process_can_read(void)
{
    FILE *yama = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    char scope = yama ? (char)fgetc(yama) : '0', copy;
    if (yama)
        fclose(yama);
    return scope == '0' && fab_process_read(getpid(), (uintptr_t)&scope, &copy, 1);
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
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) != 1)
        return (struct fab_process_fate){
            fab_process_is_stopped(pid) ? FAB_PROCESS_STOPPED : FAB_PROCESS_RUNNING, 0};
    struct fab_process_stat stat = fab_process_stat_read(pid);
    int status = stat.wait_status;
    if (!stat.zombie && !ask_kernel(fd, &status))
        return (struct fab_process_fate){FAB_PROCESS_ENDED, 0};
    return WIFSIGNALED(status) ? (struct fab_process_fate){FAB_PROCESS_KILLED, WTERMSIG(status)}
                               : (struct fab_process_fate){FAB_PROCESS_EXITED, WEXITSTATUS(status)};
}
