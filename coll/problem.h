/* A collective call, reduced to the facts that every rank agrees on. Algorithms are chosen from
 * these alone, so all ranks choose alike. */
#ifndef FAB_COLL_PROBLEM_H
#define FAB_COLL_PROBLEM_H

#include "topo/aggregation.h"

enum fab_collective {
    /* On one vector, which an algorithm cuts into as many blocks as it likes. */
    FAB_BARRIER,
    FAB_BROADCAST,
    FAB_REDUCE,
    FAB_ALLREDUCE,
    FAB_SCAN,
    FAB_EXSCAN,
    /* On one block for each rank. */
    FAB_REDUCE_SCATTER,
    FAB_ALLGATHER,
    FAB_GATHER,
    FAB_SCATTER,
    FAB_ALLTOALL,
    FAB_COLLECTIVE_COUNT
};

struct fab_collective_traits {
    const char *name;
    bool reduces, rooted;
    bool blocks_in, blocks_out; /* the send and receive buffers have a block for each rank */
    bool private_counts;        /* in the uneven form, only a block's two ends know its count */
};

/* Here, so that it folds away where the collective is a constant. */
static const struct fab_collective_traits fab_collectives[FAB_COLLECTIVE_COUNT] = {
    [FAB_BARRIER] = {.name = "barrier"},
    [FAB_BROADCAST] = {"broadcast", .rooted = true},
    [FAB_REDUCE] = {"reduce", .reduces = true, .rooted = true},
    [FAB_ALLREDUCE] = {"allreduce", .reduces = true},
    [FAB_SCAN] = {"scan", .reduces = true},
    [FAB_EXSCAN] = {"exscan", .reduces = true},
    [FAB_REDUCE_SCATTER] = {"reduce_scatter", .reduces = true, .blocks_in = true},
    [FAB_ALLGATHER] = {"allgather", .blocks_out = true},
    [FAB_GATHER] = {"gather", .rooted = true, .blocks_out = true, .private_counts = true},
    [FAB_SCATTER] = {"scatter", .rooted = true, .blocks_in = true, .private_counts = true},
    [FAB_ALLTOALL] = {"alltoall", .blocks_in = true, .blocks_out = true, .private_counts = true},
};

static inline bool fab_collective_is_vector(enum fab_collective collective)
{
    return collective < FAB_REDUCE_SCATTER;
}

struct fab_machine {
    bool shared_memory;    /* ranks on one host may use it */
    bool verbs;            /* every host has an RDMA port */
    int crowding;          /* ranks to a core, rounded up, where they are most crowded */
    int rails;             /* NICs of the host that has the most */
    bool unpaced;          /* FABCOLL_PACING is off */
    bool single_copy;      /* a rank can read a long message straight from its neighbour's buffer */
    bool one_kernel;       /* all hosts are containers or namespaces on one machine */
    bool one_cache;        /* on each machine, all ranks share their last-level cache */
    bool pulls_pay;        /* a single copy is quicker than two through that cache */
    bool small_caches;     /* no rank's core has as much as 1 MiB of cache to itself */
    uint32_t tcp_megabits; /* of the slowest host's first rail; 0 if unknown */
};

struct fab_problem {
    enum fab_collective collective;
    const struct fab_layout *layout;
    struct fab_machine machine;
    uint64_t bytes; /* of the vector or the mean block; 0 where counts are private */
    int root;
    bool uneven;
    bool ordered, staged; /* as in struct fab_reduction */
    bool among_hosts;     /* one rank of each host takes part: the middle of a hierarchical form */
    int columns;          /* how many such middles run side by side */
    bool in_network;      /* that middle goes through the aggregators */
    struct fab_aggregation aggregation;
};

/* Whether an aggregator hears from hosts, whose ranks have met first, or from each rank. */
static inline bool fab_aggregates_by_host(const struct fab_layout *layout,
                                          const struct fab_machine *machine)
{
    return machine->shared_memory && layout->hosts > 1 && layout->most_local > 1;
}

static inline int fab_problem_members(const struct fab_problem *problem)
{
    return problem->among_hosts ? problem->layout->hosts : problem->layout->size;
}

/* How many of a member's ranks send and receive messages of their own. */
static inline int fab_problem_columns(const struct fab_problem *problem)
{
    return problem->columns > 0 ? problem->columns : 1;
}

#endif
