#include "runtime/link/verbs/pool.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

bool fab_pool_open(struct fab_pool *pool, struct ibv_pd *domain, size_t bytes)
{
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return false;
    /* A child has no use for it, and would otherwise be given a copy of every pinned page. */
    madvise(base, bytes, MADV_DONTFORK);
    struct ibv_mr *registration = ibv_reg_mr(domain, base, bytes, FAB_ACCESS_WRITABLE);
    if (!registration) {
        int error = errno;
        munmap(base, bytes);
        errno = error;
        return false;
    }
    *pool = (struct fab_pool){base, bytes, registration->lkey, registration};
    return true;
}

void fab_pool_close(struct fab_pool *pool)
{
    if (!pool->base)
        return;
    ibv_dereg_mr(pool->registration);
    munmap(pool->base, pool->bytes);
    *pool = (struct fab_pool){0};
}

void fab_error_set_pinning(const struct fab_port *port, const char *what, size_t bytes)
{
    struct rlimit limit;
    if ((errno == ENOMEM || errno == EPERM) && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY)
        fab_error_set("%s needs %zu KiB of locked memory to %s, but the limit (ulimit -l) for all "
                      "ports is %llu KiB",
                      port->name, fab_divide_up(bytes, FAB_KIB), what,
                      (unsigned long long)limit.rlim_cur / FAB_KIB);
    else
        fab_error_set_errno("%s cannot %s", port->name, what);
}
