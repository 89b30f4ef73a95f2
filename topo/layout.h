/* Where the ranks of a communicator sit. Every rank holds the same layout. */
#ifndef FAB_TOPO_LAYOUT_H
#define FAB_TOPO_LAYOUT_H

#include "fabcoll.h"

/* A host's place in the fabric: its leaf switch (on every rail), and the group of leaves under one
 * switch of the next tier. The numbers mean only an order: rings visit pods, and the leaves of a
 * pod, in ascending order. All are 0 where the fabric is unknown. */
struct fab_seat {
    uint32_t pod, leaf;
};

struct fab_layout {
    int size;
    int hosts;
    int fewest_local, most_local; /* ranks on the emptiest host and on the fullest */
    bool contiguous;              /* `order` is the identity */
    int *host_of;                 /* by rank; hosts are numbered by seat, then by lowest rank */
    int *order;                   /* the ranks, by host and then by rank */
    int *position_of;             /* the inverse of `order` */
    int *host_starts;             /* where each host begins in `order`, then `size` */
    struct fab_seat *seats;       /* by host */
};

/* Both arrays are by rank. Ranks with equal keys share a host. `seats` may be NULL. */
fab_status fab_layout_init(struct fab_layout *layout, int size, const uint64_t *host_keys,
                           const struct fab_seat *seats);
void fab_layout_destroy(struct fab_layout *layout);

static inline int fab_layout_local_size(const struct fab_layout *layout, int rank)
{
    int host = layout->host_of[rank];
    return layout->host_starts[host + 1] - layout->host_starts[host];
}

/* The ranks on the host of `rank`, in ascending order. */
static inline const int *fab_layout_local_ranks(const struct fab_layout *layout, int rank)
{
    return layout->order + layout->host_starts[layout->host_of[rank]];
}

static inline int fab_layout_local_index(const struct fab_layout *layout, int rank)
{
    return layout->position_of[rank] - layout->host_starts[layout->host_of[rank]];
}

/* Whether each host holds a whole subtree of the rank tree, so that reducing within hosts first
 * leaves the order of a reproducible reduction as it is. */
bool fab_layout_follows_rank_tree(const struct fab_layout *layout);

#endif
