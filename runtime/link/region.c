#include "runtime/link/region.h"

#include "runtime/link/verbs/verbs.h"

static bool holds(const struct fab_region *region, const void *address, size_t bytes)
{
    size_t offset = (uintptr_t)address - (uintptr_t)region->base;
    return offset < region->bytes && bytes <= region->bytes - offset;
}

/* The one found moves to the front, since the next fragment is most likely in it too. */
struct fab_region *fab_regions_find(struct fab_list *regions, const void *address, size_t bytes,
                                    bool writable)
{
    fab_list_each (node, regions) {
        struct fab_region *region = fab_container_of(node, struct fab_region, node);
        if (holds(region, address, bytes) && (region->writable || !writable) && !region->stale) {
            fab_list_remove(node);
            fab_list_append(regions->next, node);
            return region;
        }
    }
    return NULL;
}

void fab_regions_outdate(struct fab_list *regions, const void *address, size_t bytes)
{
    fab_list_each (node, regions) {
        struct fab_region *region = fab_container_of(node, struct fab_region, node);
        region->stale |= (uintptr_t)region->base < (uintptr_t)address + bytes &&
                         (uintptr_t)address < (uintptr_t)region->base + region->bytes;
    }
}

void fab_region_withdraw(struct fab_region *region)
{
    fab_list_remove(&region->node);
    fab_verbs_forget(region);
}
