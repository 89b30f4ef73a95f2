#include "runtime/os/shared.h"

#include "base/status.h"
#include "runtime/os/descriptor.h"

#include <sys/mman.h>
#include <sys/stat.h>

fab_status fab_shared_create_named(const char *name, size_t bytes, int *fd)
{
    /* Past this limit, ftruncate() would kill the process with SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
        return fab_fail(
            FAB_ERR_SYSTEM,
            "%zu bytes of shared memory exceed the file size limit; raise it with ulimit -f",
            bytes);

    *fd = memfd_create(name, MFD_CLOEXEC);
    if (*fd >= 0 && ftruncate(*fd, (off_t)bytes) == 0)
        return FAB_OK;
    fab_close(fd);
    return fab_fail_errno("cannot create %zu bytes of shared memory", bytes);
}

fab_status fab_shared_map(int fd, size_t bytes, void **memory)
{
    struct stat facts;
    if (fd >= 0 && fstat(fd, &facts) != 0)
        return fab_fail_errno("cannot examine shared memory");
    if (fd < 0 || (size_t)facts.st_size < bytes)
        return fab_fail(FAB_ERR_PEER,
                        "a peer's shared memory did not arrive, or is shorter than %zu bytes",
                        bytes);
    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED)
        return fab_fail_errno("cannot map %zu bytes of shared memory", bytes);
    /* A core dump would otherwise fill in every page that was never used. */
    madvise(mapped, bytes, MADV_DONTDUMP);
    *memory = mapped;
    return FAB_OK;
}
