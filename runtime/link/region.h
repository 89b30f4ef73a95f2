/* Users' memory that devices may read and write in place. A region lasts exactly as long as the
 * user says that the memory does, so there is no cache of registrations to go stale. */
#ifndef FAB_RUNTIME_LINK_REGION_H
#define FAB_RUNTIME_LINK_REGION_H

#include "base/list.h"

#include <stdint.h>

enum { FAB_PORTS_MAX = 8 };

struct fab_region {
    struct fab_list node;
    char *base;
    size_t bytes;
    bool writable;
    bool stale; /* other pages have taken the place of some that it may have pinned */
    /* By port, and made on first use. Only the verbs code looks at these. */
    void *registrations[FAB_PORTS_MAX];
    uint8_t refused_ports; /* a bit for each that could not register it, and is not asked again */
};

/* One in the list that holds all of the stretch, or NULL. */
struct fab_region *fab_regions_find(struct fab_list *regions, const void *address, size_t bytes,
                                    bool writable);

/* Those in the list that hold any of the stretch are found no more. */
void fab_regions_outdate(struct fab_list *regions, const void *address, size_t bytes);

/* Takes it off its list and from the devices. */
void fab_region_withdraw(struct fab_region *region);

/* A place in a region, as told to the rank that may write there. */
struct fab_target {
    uint64_t address;
    uint32_t keys[FAB_PORTS_MAX]; /* by the owner's port */
    uint32_t ports;               /* a bit for each key that is valid */
    uint32_t epoch;               /* the bond's */
};

#endif
