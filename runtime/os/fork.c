#include "runtime/os/fork.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* By descriptor. One that has been closed since, and now is the program's, has another inode. */
static ino_t *inodes;
static int capacity;

static ino_t socket_inode(int fd)
{
    struct stat facts;
    return fstat(fd, &facts) == 0 && S_ISSOCK(facts.st_mode) ? facts.st_ino : 0;
}

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* The numbers stay taken, since the child's copy of the world still knows them. */
static void disinherit(void)
{
    int blank = open("/", O_PATH | O_CLOEXEC);
    for (int fd = 0; fd < capacity; fd++) {
        if (inodes[fd] && inodes[fd] == socket_inode(fd) && dup3(blank, fd, O_CLOEXEC) < 0)
            close(fd);
        inodes[fd] = 0;
    }
    if (blank >= 0)
        close(blank);
    unlock();
}

static void install_handlers(void)
{
    pthread_atfork(lock, unlock, disinherit);
}

static bool make_room(int fd)
{
    if (fd < capacity)
        return true;
    int wanted = 2 * fd + 64;
    ino_t *grown = realloc(inodes, wanted * sizeof *grown);
    if (!grown)
        return false;
    memset(grown + capacity, 0, (wanted - capacity) * sizeof *grown);
    inodes = grown;
    capacity = wanted;
    return true;
}

void fab_fork_hold(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    lock();
}

int fab_fork_release(int fd)
{
    int cause = errno;
    if (fd >= 0 && make_room(fd))
        inodes[fd] = socket_inode(fd);
    unlock();
    errno = cause;
    return fd;
}
