/* Shared memory with no name: it travels as a descriptor, needs no room in /dev/shm, and is gone
 * when its last user is. It starts as zeros, and only the pages that are touched take memory. */
#ifndef FAB_RUNTIME_OS_SHARED_H
#define FAB_RUNTIME_OS_SHARED_H

#include "fabcoll.h"

/* The name only shows in /proc. */
fab_status fab_shared_create_named(const char *name, size_t bytes, int *fd);

static inline fab_status fab_shared_create(size_t bytes, int *fd)
{
    return fab_shared_create_named("fabcoll", bytes, fd);
}

/* Undo with munmap(). */
fab_status fab_shared_map(int fd, size_t bytes, void **memory);

#endif
