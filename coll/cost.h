/* The cost model. It is all integers, so that every rank comes to the same answer. */
#ifndef FAB_COLL_COST_H
#define FAB_COLL_COST_H

#include "coll/problem.h"

typedef uint64_t fab_cost; /* nanoseconds */

#define FAB_COST_NEVER UINT64_MAX

struct fab_effort {
    /* Along the longest path: */
    uint64_t hops;     /* waits for another rank, one after the other */
    uint64_t messages; /* sent or received, or flags read on the board */
    uint64_t bytes;    /* through one link, or copied or reduced on the board */
    /* On crowded cores the average rank counts. 0 means that every rank does as above. The messages
     * are those of all the ranks, because their mean is seldom whole. */
    uint64_t mean_hops, all_messages, mean_bytes;
    /* Where senders' cores stand in for the wire, messages to one rank overlap. These are left on
     * the longest path, if fewer than above. */
    uint64_t serial_messages, serial_bytes;
    /* A limit on such a wire lets bursts through, and so holds back only what the busiest port
     * carries in one direction. These are its bytes, if fewer than above. */
    uint64_t port_bytes;
    /* Data flows between neighbours in host order, so one rank of a host uses the network. */
    bool neighbourly;
    bool one_way; /* nothing ever flows back along a link */
    bool paced;   /* each message waits to be called for */
};

fab_cost fab_cost_on_links(const struct fab_problem *problem, struct fab_effort effort);
fab_cost fab_cost_on_board(const struct fab_problem *problem, struct fab_effort effort);

/* The bytes of all blocks together, or of the vector, as they travel. */
uint64_t fab_cost_total_bytes(const struct fab_problem *problem);

/* The same, over the members: one member's share. */
uint64_t fab_cost_share_bytes(const struct fab_problem *problem);

/* A member's mean, where `bytes` cross each link of a tree over the members. */
uint64_t fab_cost_mean_in_tree(const struct fab_problem *problem, uint64_t bytes);

/* The levels of a binary tree over the members. */
uint64_t fab_cost_depth(const struct fab_problem *problem);

#endif
