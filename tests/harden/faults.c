#include "tests/harden/faults.h"

#include "base/integer.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { PLACES_MAX = 1 << 18, HOLDINGS_MAX = 4096, FRAMES_MAX = 32, FRAMES_OF_A_PLACE = 4 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct holding {
    const char *call;
    uintptr_t handle;
    void *caller;
} holdings[HOLDINGS_MAX];
static int holding_count;

/* ---- Where to strike ---- */

static _Atomic uint64_t *struck_places; /* a hash set that all runs share */
static bool counts_visits, fault_lasts;
static uint64_t fault_series;
static struct fault fault;
static _Thread_local bool armed;

void faults_begin_sweep(bool every_call)
{
    counts_visits = every_call;
    holding_count = 0;
    struck_places = mmap(NULL, PLACES_MAX * sizeof *struck_places, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (struck_places == MAP_FAILED)
        abort();
    backtrace(fault.callers, 1); /* the first use loads a library */
}

void faults_arm(int series, bool lasting)
{
    fault_series = fab_hash(series, lasting);
    fault_lasts = lasting;
    armed = true;
}

/* Returns whether it is new to the set. */
static bool add_place(_Atomic uint64_t *set, uint64_t place)
{
    for (size_t i = 0; i < PLACES_MAX; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&set[(place + i) % PLACES_MAX], &found, place) ||
            found == place)
            return found == 0;
    }
    abort();
}

static uint64_t place_of(void *const *frames, int count)
{
    static _Atomic uint64_t visits[PLACES_MAX];
    uint64_t place = fault_series;
    for (int i = 0; i < count && (counts_visits || i < FRAMES_OF_A_PLACE); i++)
        place = fab_hash(place, (uintptr_t)frames[i]);
    while (counts_visits && !add_place(visits, place))
        place = fab_hash(place, 1);
    return place;
}

/* Not inlined, so that the library's frames always begin with the third. */
__attribute__((noinline)) static bool fails(const char *call, int error)
{
    if (!armed)
        return false;
    void *frames[FRAMES_MAX];
    pthread_mutex_lock(&mutex);
    bool strikes = fault.call && fault_lasts && error == fault.error;
    int count = fault.call ? 0 : backtrace(frames, FRAMES_MAX) - 2;
    if (count > 0 && add_place(struck_places, place_of(frames + 2, count))) {
        fault = (struct fault){call, error, .caller_count = (int)fab_min(count, 8)};
        memcpy(fault.callers, frames + 2, fault.caller_count * sizeof *frames);
        strikes = true;
    }
    pthread_mutex_unlock(&mutex);
    if (strikes)
        errno = error;
    return strikes;
}

struct fault faults_struck(void)
{
    pthread_mutex_lock(&mutex);
    struct fault struck = fault;
    pthread_mutex_unlock(&mutex);
    return struck;
}

void faults_describe(FILE *file)
{
    if (!fault.call)
        return;
    fprintf(file, "%s failed%s with \"%s\", called from:\n", fault.call,
            fault_lasts ? " from then on" : "", strerror(fault.error));
    fflush(file);
    backtrace_symbols_fd(fault.callers, fault.caller_count, fileno(file));
}

/* ---- What the library holds ---- */

static void hold(const char *call, uintptr_t handle, void *caller)
{
    pthread_mutex_lock(&mutex);
    if (holding_count == HOLDINGS_MAX)
        abort();
    if (handle)
        holdings[holding_count++] = (struct holding){call, handle, caller};
    pthread_mutex_unlock(&mutex);
}

#define HOLD(handle) hold(__func__, (uintptr_t)(handle), __builtin_return_address(0))

/* What the C library allocated by itself is not found. */
static void release(uintptr_t handle)
{
    pthread_mutex_lock(&mutex);
    for (int i = holding_count - 1; i >= 0; i--) {
        if (holdings[i].handle == handle) {
            holdings[i] = holdings[--holding_count];
            break;
        }
    }
    pthread_mutex_unlock(&mutex);
}

int faults_list_leaks(FILE *file)
{
    for (int i = 0; i < holding_count; i++) {
        fprintf(file, "never given back: %s, called from ", holdings[i].call);
        fflush(file);
        backtrace_symbols_fd(&holdings[i].caller, 1, fileno(file));
    }
    return holding_count;
}

/* ---- The stand-ins ---- */

#define STAND_IN(type, name, ...)                                                                  \
    type faulty_##name(__VA_ARGS__);                                                               \
    type faulty_##name(__VA_ARGS__)

#define ALLOCATOR(name, arguments, ...)                                                            \
    STAND_IN(void *, name, __VA_ARGS__)                                                            \
    {                                                                                              \
        void *block = fails(#name, ENOMEM) ? NULL : name arguments;                                \
        HOLD(block);                                                                               \
        return block;                                                                              \
    }

#define SYSTEM_CALL(type, name, error, arguments, ...)                                             \
    STAND_IN(type, name, __VA_ARGS__)                                                              \
    {                                                                                              \
        return fails(#name, error) ? -1 : name arguments;                                          \
    }

ALLOCATOR(malloc, (bytes), size_t bytes)
ALLOCATOR(calloc, (count, bytes), size_t count, size_t bytes)
ALLOCATOR(aligned_alloc, (alignment, bytes), size_t alignment, size_t bytes)
ALLOCATOR(strdup, (text), const char *text)

STAND_IN(void *, reallocarray, void *old, size_t count, size_t bytes)
{
    if (fails("realloc", ENOMEM))
        return NULL;
    release((uintptr_t)old);
    void *block = reallocarray(old, count, bytes);
    HOLD(block);
    return block;
}

STAND_IN(void *, realloc, void *old, size_t bytes)
{
    return faulty_reallocarray(old, 1, bytes);
}

STAND_IN(void, free, void *block)
{
    release((uintptr_t)block);
    free(block);
}

STAND_IN(void *, mmap, void *at, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    void *memory =
        fails("mmap", ENOMEM) ? MAP_FAILED : mmap(at, bytes, protection, flags, fd, offset);
    if (memory != MAP_FAILED && !(flags & MAP_FIXED))
        HOLD(memory);
    return memory;
}

STAND_IN(int, munmap, void *memory, size_t bytes)
{
    release((uintptr_t)memory);
    return munmap(memory, bytes);
}

struct start {
    void *(*run)(void *);
    void *data;
    bool armed;
};

static void *start_as_parent(void *argument)
{
    struct start start = *(struct start *)argument;
    free(argument);
    armed = start.armed;
    return start.run(start.data);
}

STAND_IN(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
         void *(*run)(void *), void *data)
{
    struct start *start = fails("pthread_create", EAGAIN) ? NULL : malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){run, data, armed};
    if (pthread_create(thread, attributes, start_as_parent, start) != 0)
        abort();
    HOLD(*thread);
    return 0;
}

STAND_IN(int, pthread_join, pthread_t thread, void **result)
{
    release(thread);
    return pthread_join(thread, result);
}

STAND_IN(int, pthread_clockjoin_np, pthread_t thread, void **result, clockid_t clock,
         const struct timespec *until)
{
    release(thread);
    return pthread_clockjoin_np(thread, result, clock, until);
}

STAND_IN(FILE *, fopen, const char *path, const char *mode)
{
    return fails("fopen", EMFILE) ? NULL : fopen(path, mode);
}

STAND_IN(void *, tsearch, const void *key, void **root, int (*compare)(const void *, const void *))
{
    return fails("tsearch", ENOMEM) ? NULL : tsearch(key, root, compare);
}

/* Taking a descriptor out needs no memory, and so never fails. */
STAND_IN(int, epoll_ctl, int epoll, int change, int fd, struct epoll_event *event)
{
    return change == EPOLL_CTL_ADD && fails("epoll_ctl", ENOSPC)
               ? -1
               : epoll_ctl(epoll, change, fd, event);
}

STAND_IN(int, open, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fails("open", EMFILE) ? -1 : open(path, flags, mode);
}

STAND_IN(int, fcntl, int fd, int command, long argument)
{
    return command == F_DUPFD_CLOEXEC && fails("fcntl", EMFILE) ? -1 : fcntl(fd, command, argument);
}

/* As the kernel does when there is no room for it, this drops the descriptor that rides along. */
STAND_IN(ssize_t, recvmsg, int fd, struct msghdr *message, int flags)
{
    ssize_t got = recvmsg(fd, message, flags);
    struct cmsghdr *header = got > 0 ? CMSG_FIRSTHDR(message) : NULL;
    if (header && fails("recvmsg", EMFILE)) {
        int passenger;
        memcpy(&passenger, CMSG_DATA(header), sizeof passenger);
        close(passenger);
        message->msg_controllen = 0;
        message->msg_flags |= MSG_CTRUNC;
    }
    return got;
}

/* Each with an error that its manual lists. */
SYSTEM_CALL(int, accept4, ENFILE, (fd, from, length, flags), int fd, struct sockaddr *from,
            socklen_t *length, int flags)
SYSTEM_CALL(int, bind, EADDRINUSE, (fd, at, length), int fd, const struct sockaddr *at,
            socklen_t length)
SYSTEM_CALL(int, connect, EADDRNOTAVAIL, (fd, to, length), int fd, const struct sockaddr *to,
            socklen_t length)
SYSTEM_CALL(int, epoll_create1, EMFILE, (flags), int flags)
SYSTEM_CALL(int, eventfd, EMFILE, (count, flags), unsigned count, int flags)
SYSTEM_CALL(int, fallocate, ENOSPC, (fd, mode, at, bytes), int fd, int mode, off_t at, off_t bytes)
SYSTEM_CALL(int, fstat, ENOMEM, (fd, facts), int fd, struct stat *facts)
SYSTEM_CALL(int, ftruncate, EFBIG, (fd, bytes), int fd, off_t bytes)
SYSTEM_CALL(int, getifaddrs, EMFILE, (list), struct ifaddrs **list)
SYSTEM_CALL(ssize_t, getrandom, ENOSYS, (into, bytes, flags), void *into, size_t bytes,
            unsigned flags)
SYSTEM_CALL(int, getsockname, ENOBUFS, (fd, at, length), int fd, struct sockaddr *at,
            socklen_t *length)
SYSTEM_CALL(int, getsockopt, ENOPROTOOPT, (fd, level, name, value, length), int fd, int level,
            int name, void *value, socklen_t *length)
SYSTEM_CALL(int, listen, EADDRINUSE, (fd, backlog), int fd, int backlog)
SYSTEM_CALL(int, madvise, EINVAL, (memory, bytes, advice), void *memory, size_t bytes, int advice)
SYSTEM_CALL(int, memfd_create, EMFILE, (name, flags), const char *name, unsigned flags)
SYSTEM_CALL(ssize_t, pwrite, ENOSPC, (fd, data, bytes, at), int fd, const void *data, size_t bytes,
            off_t at)
SYSTEM_CALL(ssize_t, sendmsg, ENOBUFS, (fd, message, flags), int fd, const struct msghdr *message,
            int flags)
SYSTEM_CALL(int, setsockopt, ENOPROTOOPT, (fd, level, name, value, length), int fd, int level,
            int name, const void *value, socklen_t length)
SYSTEM_CALL(int, socket, EMFILE, (family, type, protocol), int family, int type, int protocol)
SYSTEM_CALL(int, timerfd_create, EMFILE, (clock, flags), int clock, int flags)
