#include "base/random.h"

#include "base/status.h"

#include <errno.h>
#include <sys/random.h>

fab_status fab_random_fill(void *buffer, size_t bytes)
{
    for (size_t filled = 0; filled < bytes;) {
        ssize_t got = getrandom((char *)buffer + filled, bytes - filled, 0);
        if (got < 0 && errno != EINTR)
            return fab_fail_errno("cannot get random bytes from the kernel");
        filled += got > 0 ? (size_t)got : 0;
    }
    return FAB_OK;
}
