#include "tests/fuzz/stage.h"

#include "base/random.h"
#include "base/siphash.h"

#include <sched.h>
#include <sys/socket.h>

#define BEGINNING   (1000 * FAB_SECOND)
#define LONGEST_RUN (24 * 3600 * FAB_SECOND)

WRAPPER(clock_gettime);
WRAPPER(sched_yield);
WRAPPER(connect);
WRAPPER(fab_siphash);
WRAPPER(fab_random_fill);

static int64_t now;

void stage_reset_clock(void)
{
    now = BEGINNING;
}

void stage_pass_time(int64_t nanoseconds)
{
    now += nanoseconds;
    fuzz_require(now < LONGEST_RUN);
}

int stage_connect(int *own_end)
{
    int ends[2];
    fuzz_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
    *own_end = ends[1];
    return ends[0];
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!fuzz_running || clock != CLOCK_MONOTONIC)
        return __real_clock_gettime(clock, time);
    stage_pass_time(FAB_MICROSECOND);
    *time = (struct timespec){now / FAB_SECOND, now % FAB_SECOND};
    return 0;
}

int __wrap_sched_yield(void)
{
    if (!fuzz_running)
        return __real_sched_yield();
    stage_pass_time(FAB_MILLISECOND);
    return 0;
}

/* Inputs hold addresses, so every way to dial must be mocked. */
int __wrap_connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t length)
{
    (void)fd, (void)address, (void)length;
    fuzz_abort("that nothing dials", __FILE__, __LINE__);
}

/* So 0 is the true proof, and sealed text is plain. */
uint64_t __wrap_fab_siphash(const uint8_t key[FAB_SECRET_BYTES], const void *data, size_t bytes)
{
    (void)key, (void)data, (void)bytes;
    return 0;
}

fab_status __wrap_fab_random_fill(void *buffer, size_t bytes)
{
    memset(buffer, 0, bytes);
    return FAB_OK;
}
