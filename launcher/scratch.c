#include "launcher/scratch.h"

#include "base/integer.h"
#include "launcher/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define ROOM_NEEDED (32 * FAB_MIB)

/* Some network and FUSE file systems cannot. */
static bool can_share_memory(const char *folder)
{
    char *path = fab_format("%s/trial", folder);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *page = fd < 0 ? MAP_FAILED : mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page != MAP_FAILED)
        munmap(page, 1);
    if (fd >= 0)
        close(fd);
    unlink(path);
    free(path);
    return page != MAP_FAILED;
}

static char *create_in(const char *place)
{
    char absolute[PATH_MAX];
    struct statvfs disk;

    /* PMIx adds long names of its own to the path. */
    if (!place || !realpath(place, absolute) || strlen(absolute) > PATH_MAX / 2 ||
        statvfs(absolute, &disk) != 0 || disk.f_bavail * disk.f_frsize < ROOM_NEEDED)
        return NULL;
    char *path = fab_format("%s/fabrun.XXXXXX", absolute);
    if (mkdtemp(path)) {
        if (can_share_memory(path))
            return path;
        rmdir(path);
    }
    free(path);
    return NULL;
}

char *fab_scratch_create(void)
{
    const char *places[] = {getenv("TMPDIR"), "/tmp", "/dev/shm", "/var/tmp"};
    char *path = NULL;
    for (size_t i = 0; !path && i < FAB_LENGTH(places); i++)
        path = create_in(places[i]);
    return path;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* Not FTW_MOUNT: on overlayfs, as in most containers, files and folders differ in device. */
void fab_scratch_remove(const char *path)
{
    if (path)
        nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
