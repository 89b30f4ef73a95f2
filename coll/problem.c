#include "coll/problem.h"

const struct fab_collective_traits fab_collectives[FAB_COLLECTIVE_COUNT] = {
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
