#include "tools/agg/pool.h"

#include "base/status.h"
#include "coll/slicing.h"

#include <stdlib.h>

/* A fold reads the same offset of many slots, which would otherwise all share a set of the cache.
 */
#define SLOT_STRIDE (FAB_PIECE_BYTES + 5 * FAB_CACHE_LINE)

fab_status agg_pool_open(struct agg_pool *pool, uint32_t slots)
{
    *pool = (struct agg_pool){aligned_alloc(FAB_CACHE_LINE, slots * SLOT_STRIDE),
                              malloc(slots * sizeof *pool->free), slots, 0};
    if (!pool->memory || !pool->free)
        return fab_fail(FAB_ERR_MEMORY, "there is no memory for %u slots", slots);
    for (uint32_t slot = 0; slot < slots; slot++)
        pool->free[slot] = pool->memory + slot * SLOT_STRIDE;
    return FAB_OK;
}

void agg_pool_close(struct agg_pool *pool)
{
    free(pool->memory);
    free(pool->free);
}
