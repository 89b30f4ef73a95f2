/* Shared memory with no name: it travels as a descriptor, needs no room in /dev/shm, and is gone
 * when its last user is. It starts as zeros, and only the pages that are touched take memory. */
#ifndef FAB_RUNTIME_OS_SHARED_H
#define FAB_RUNTIME_OS_SHARED_H

#include "fabcoll.h"

fab_status fab_shared_create(size_t bytes, int *fd);

/* Undo with munmap(). */
fab_status fab_shared_map(int fd, size_t bytes, void **memory);

#endif
