/* File descriptors. */
#ifndef FAB_RUNTIME_OS_DESCRIPTOR_H
#define FAB_RUNTIME_OS_DESCRIPTOR_H

#include <errno.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

/* Closes `*fd` unless it is -1, which it then is. Keeps errno. */
static inline void fab_close(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

/* Makes room for `wanted` more descriptors than the soft limit allows, as far as the hard limit
 * does. A rank needs one for each peer that it talks to. */
static inline void fab_descriptors_reserve(rlim_t wanted)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= 4 * wanted)
        return;
    limit.rlim_cur =
        limit.rlim_max - limit.rlim_cur > wanted ? limit.rlim_cur + wanted : limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static inline bool fab_would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

#endif
