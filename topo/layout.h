/* Where the ranks of a communicator sit. Every rank holds the same layout. */
#ifndef FAB_TOPO_LAYOUT_H
#define FAB_TOPO_LAYOUT_H

#include "fabcoll.h"

struct fab_layout {
    int size;
    int hosts;
    int fewest_local, most_local; /* ranks on the emptiest host and on the fullest */
    bool contiguous;              /* each host holds one run of ranks, so `order` is the identity */
    int *host_of;                 /* by rank; hosts are numbered by their lowest rank */
    int *order;                   /* the ranks, by host and then by rank */
    int *position_of;             /* the inverse of `order` */
    int *host_starts;             /* where each host begins in `order`, then `size` */
};

/* Ranks with equal keys share a host. */
fab_status fab_layout_init(struct fab_layout *layout, int size, const uint64_t *host_keys);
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
