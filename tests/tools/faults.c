/* Spoils the last rank's results as FAULT says, to show that fabbench --check notices.
 * fabbench's own bookkeeping uses 64-bit types, which are left alone. */
#include "fabcoll.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__typeof__(fab_allreduce) __real_fab_allreduce, __wrap_fab_allreduce;
__typeof__(fab_alltoall) __real_fab_alltoall, __wrap_fab_alltoall;

static bool strikes(const char *fault, const fab_comm *comm, fab_dtype dtype)
{
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0 && fab_dtype_size(dtype) < 8 &&
           fab_comm_rank(comm) == fab_comm_size(comm) - 1;
}

fab_status __wrap_fab_allreduce(fab_comm *comm, const void *send, void *recv, size_t count,
                                fab_dtype dtype, fab_op op, const fab_opts *opts)
{
    static int calls;
    size_t bytes = count * fab_dtype_size(dtype);
    unsigned char *result = recv, *spare = calloc(bytes, 1);
    fab_status status = __real_fab_allreduce(comm, strikes("absent", comm, dtype) ? spare : send,
                                             strikes("unwritten", comm, dtype) ? spare : recv,
                                             count, dtype, op, opts);
    free(spare);
    if (strikes("bit", comm, dtype) || (strikes("late", comm, dtype) && ++calls > 1))
        result[bytes - fab_dtype_size(dtype)] ^= 1;
    if (strikes("overrun", comm, dtype))
        result[bytes] = 0;

    /* Every algorithm but one drags, on one side of 1000 bytes, and all but another on the other.
     */
    const char *quick = getenv(bytes < 1000 ? "QUICK_SMALL" : "QUICK_LARGE");
    if (quick && opts && opts->algorithm && strcmp(opts->algorithm, quick) != 0)
        usleep(100000);
    return status;
}

fab_status __wrap_fab_alltoall(fab_comm *comm, const void *send, void *recv, size_t count,
                               fab_dtype dtype, const fab_opts *opts)
{
    fab_status status = __real_fab_alltoall(comm, send, recv, count, dtype, opts);
    size_t bytes = count * fab_dtype_size(dtype);
    if (strikes("misplaced", comm, dtype))
        memcpy(recv, (const char *)recv + bytes, bytes);
    return status;
}
