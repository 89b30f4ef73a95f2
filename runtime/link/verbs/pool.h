/* Our own registered memory. */
#ifndef FAB_RUNTIME_LINK_VERBS_POOL_H
#define FAB_RUNTIME_LINK_VERBS_POOL_H

#include "runtime/link/verbs/budget.h"
#include "runtime/link/verbs/port.h"

/* Data is only ever read after its completion, so the bus may reorder writes. That is much faster
 * on some hosts, and a driver that cannot do it ignores the flag. */
#define FAB_ACCESS_WRITABLE (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_RELAXED_ORDERING)

struct fab_pool {
    char *base; /* NULL until it is opened */
    size_t bytes;
    uint32_t key;
    struct ibv_mr *registration;
};

/* The memory starts as zeros. A failure sets errno alone. */
bool fab_pool_open(struct fab_pool *pool, struct ibv_pd *domain, size_t bytes);
void fab_pool_close(struct fab_pool *pool);

static inline struct fab_frame *fab_pool_buffer(const struct fab_pool *pool, size_t index)
{
    return (struct fab_frame *)(void *)(pool->base + index * FAB_BUFFER_BYTES);
}

static inline struct ibv_sge fab_pool_place(const struct fab_pool *pool, size_t index)
{
    return (struct ibv_sge){(uintptr_t)fab_pool_buffer(pool, index), FAB_BUFFER_BYTES, pool->key};
}

/* Says that `port` cannot do `what`, for the reason in errno. Queues are pinned too, so the limit
 * on locked memory can stop any step, and then it is named beside the `bytes` that are needed. */
void fab_error_set_pinning(const struct fab_port *port, const char *what, size_t bytes);

#endif
