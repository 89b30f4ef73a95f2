#include "tools/bench/collective.h"

#include "base/integer.h"

#define CALL(name, ...)                                                                            \
    static fab_status call_##name(const struct bench_arguments *a, const fab_opts *opts)           \
    {                                                                                              \
        return fab_##name(a->comm, __VA_ARGS__);                                                   \
    }

static int neighbour(const fab_comm *comm, int step)
{
    return fab_wrap(fab_comm_rank(comm) + step, fab_comm_size(comm));
}

CALL(allreduce, a->send, a->recv, a->count, a->dtype, a->op, opts)
CALL(allgather, a->send, a->recv, a->count, a->dtype, opts)
CALL(alltoall, a->send, a->recv, a->count, a->dtype, opts)
CALL(reduce_scatter, a->send, a->recv, a->count, a->dtype, a->op, opts)
CALL(broadcast, a->recv, a->count, a->dtype, a->root, opts)
CALL(reduce, a->send, a->recv, a->count, a->dtype, a->op, a->root, opts)
CALL(gather, a->send, a->recv, a->count, a->dtype, a->root, opts)
CALL(scatter, a->send, a->recv, a->count, a->dtype, a->root, opts)
CALL(scan, a->send, a->recv, a->count, a->dtype, a->op, opts)
CALL(exscan, a->send, a->recv, a->count, a->dtype, a->op, opts)
CALL(barrier, opts)
CALL(allgatherv, a->send, a->recv, a->counts, NULL, a->dtype, opts)
CALL(alltoallv, a->send, a->counts, NULL, a->recv, a->counts, NULL, a->dtype, opts)
CALL(reduce_scatterv, a->send, a->recv, a->counts, a->dtype, a->op, opts)
CALL(gatherv, a->send, a->count, a->recv, a->counts, NULL, a->dtype, a->root, opts)
CALL(scatterv, a->send, a->counts, NULL, a->recv, a->count, a->dtype, a->root, opts)
CALL(send, a->send, a->count, a->dtype, neighbour(a->comm, 1), 0, opts)
CALL(recv, a->recv, a->count, a->dtype, neighbour(a->comm, -1), 0, NULL, opts)

static const struct bench_collective table[] = {
    {"allreduce", call_allreduce, BENCH_ONE, BENCH_ONE, BENCH_REDUCE_ALL, false, NULL},
    {"allgather", call_allgather, BENCH_ONE, BENCH_EACH, BENCH_FROM_OWNER, false, NULL},
    {"alltoall", call_alltoall, BENCH_EACH, BENCH_EACH, BENCH_FROM_OWNER, false, NULL},
    {"reduce_scatter", call_reduce_scatter, BENCH_EACH, BENCH_ONE, BENCH_REDUCE_ALL, false, NULL},
    {"broadcast", call_broadcast, BENCH_ROOT_ONE, BENCH_ONE, BENCH_FROM_ROOT, false, NULL},
    {"reduce", call_reduce, BENCH_ONE, BENCH_ROOT_ONE, BENCH_REDUCE_ALL, false, NULL},
    {"gather", call_gather, BENCH_ONE, BENCH_ROOT_EACH, BENCH_FROM_OWNER, false, NULL},
    {"scatter", call_scatter, BENCH_ROOT_EACH, BENCH_ONE, BENCH_FROM_ROOT, false, NULL},
    {"scan", call_scan, BENCH_ONE, BENCH_ONE, BENCH_REDUCE_THROUGH, false, NULL},
    {"exscan", call_exscan, BENCH_ONE, BENCH_ONE, BENCH_REDUCE_BELOW, false, NULL},
    {"barrier", call_barrier, BENCH_NOTHING, BENCH_NOTHING, BENCH_FROM_OWNER, false, NULL},
    {"allgatherv", call_allgatherv, BENCH_ONE, BENCH_EACH, BENCH_FROM_OWNER, true, NULL},
    {"alltoallv", call_alltoallv, BENCH_EACH, BENCH_EACH, BENCH_FROM_OWNER, true, NULL},
    {"reduce_scatterv", call_reduce_scatterv, BENCH_EACH, BENCH_ONE, BENCH_REDUCE_ALL, true, NULL},
    {"gatherv", call_gatherv, BENCH_ONE, BENCH_ROOT_EACH, BENCH_FROM_OWNER, true, NULL},
    {"scatterv", call_scatterv, BENCH_ROOT_EACH, BENCH_ONE, BENCH_FROM_ROOT, true, NULL},
    {"sendrecv", call_send, BENCH_ONE, BENCH_ONE, BENCH_FROM_PREVIOUS, false, call_recv},
};

const struct bench_collective *bench_collective_at(int index)
{
    return (size_t)index < FAB_LENGTH(table) ? &table[index] : NULL;
}

static bool has_block_for_each(const struct bench_collective *collective)
{
    return bench_side_has_each(collective->send) || bench_side_has_each(collective->recv);
}

int bench_collective_blocks(const struct bench_collective *collective, int ranks)
{
    return has_block_for_each(collective) ? ranks : 1;
}

double bench_collective_bus_factor(const struct bench_collective *collective, int ranks)
{
    double others = (ranks - 1.0) / ranks;
    if (collective->call == call_allreduce)
        return 2 * others;
    return has_block_for_each(collective) ? others : 1;
}
