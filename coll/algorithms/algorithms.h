/* One file defines each of these. In their cost formulas, n is the number of members, m the bytes
 * of the vector or of all blocks, a the latency of a message and b the time of a byte. */
#ifndef FAB_COLL_ALGORITHMS_ALGORITHMS_H
#define FAB_COLL_ALGORITHMS_ALGORITHMS_H

#include "coll/method.h"

extern const struct fab_algorithm fab_binomial, fab_bruck, fab_direct, fab_doubling, fab_halving,
    fab_hierarchical, fab_innetwork, fab_pairwise, fab_ring, fab_tree;

/* The algorithm that runs where the aggregators decline. */
const char *fab_innetwork_fallback_name(const struct fab_problem *problem);

#endif
