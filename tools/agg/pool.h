/* The slots, each of which holds one piece. They are all the memory that data ever takes. */
#ifndef FAB_TOOLS_AGG_POOL_H
#define FAB_TOOLS_AGG_POOL_H

#include "fabcoll.h"

struct agg_pool {
    char *memory;
    char **free; /* a stack, so that a light load keeps to the same few pages */
    uint32_t slots, used;
};

fab_status agg_pool_open(struct agg_pool *pool, uint32_t slots);
void agg_pool_close(struct agg_pool *pool);

/* NULL if there is none. */
static inline char *agg_pool_take(struct agg_pool *pool)
{
    return pool->used < pool->slots ? pool->free[pool->used++] : NULL;
}

static inline void agg_pool_give(struct agg_pool *pool, char *slot)
{
    pool->free[--pool->used] = slot;
}

#endif
