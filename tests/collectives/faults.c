/* Ranks that disagree, dawdle or die. The others must get an error, which they print. */
#include "tests/collectives/scenario.h"
#include "tests/links/confine.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* More calls wait behind the first than a rank remembers. */
static fab_status queue_calls(float *data, fab_opts opts)
{
    fab_request *requests[40];
    for (size_t i = 0; i < LENGTH(requests); i++) {
        opts.request = &requests[i];
        SUCCEEDS(fab_allreduce(world, data + i, data + i, 1, FAB_F32, FAB_SUM, &opts));
    }
    return fab_wait(&requests[0]);
}

/* The odd rank has another count for the last block, or in "alltoallv" for every block. Each first
 * makes more calls of the kind than it remembers. */
static fab_status disagree_on_counts(char *data, bool odd)
{
    size_t *counts = allocate(size, sizeof *counts);
    fab_status status = FAB_OK;
    for (size_t call = 1, last = 20; call <= last && status == FAB_OK; call++) {
        for (int peer = 0; peer < size; peer++) {
            bool differs = odd && call == last && (peer == size - 1 || argument_is("alltoallv"));
            counts[peer] = differs ? 1234 : 50 * call;
        }
        char *result = data + 4 * MIB;
        status = argument_is("allgatherv")
                     ? fab_allgatherv(world, data, result, counts, NULL, FAB_U8, NULL)
                 : argument_is("alltoallv")
                     ? fab_alltoallv(world, data, counts, NULL, result, counts, NULL, FAB_U8, NULL)
                     : fab_reduce_scatterv(world, data, result, counts, FAB_U8, FAB_SUM, NULL);
    }
    free(counts);
    return status;
}

/* The last rank is the odd one, in the way that the argument names. */
static fab_status disagree(void *data, bool odd)
{
    fab_opts opts = FAB_OPTS_INIT;
    if (argument_is("root"))
        return fab_broadcast(world, data, 1000, FAB_F32, odd ? rank : 0, NULL);
    if (argument_is("earlier_root")) {
        fab_status status = fab_broadcast(world, data, 1, FAB_F32, odd ? rank : 0, NULL);
        return status == FAB_OK ? fab_gather(world, NULL, NULL, 0, FAB_F32, 0, NULL) : status;
    }
    if (argument_is("absent_root"))
        return fab_broadcast(world, data, 1000, FAB_F32, odd ? 0 : size - 1, NULL);
    if (argument_is("call") && odd)
        return fab_broadcast(world, data, 1000, FAB_F32, 0, NULL);
    if (argument_is("uneven_count")) {
        size_t *counts = allocate(size, sizeof *counts);
        for (int peer = 0; peer < size; peer++)
            counts[peer] = 1000;
        fab_status status =
            fab_gatherv(world, data, odd ? 1234 : 1000, data, counts, NULL, FAB_U8, 0, NULL);
        free(counts);
        return status;
    }
    if (argument_is("allgatherv") || argument_is("reduce_scatterv") || argument_is("alltoallv"))
        return disagree_on_counts(data, odd);
    if (argument_is("queue")) {
        opts.algorithm = odd ? "ring" : "direct";
        return queue_calls(data, opts);
    }
    size_t count = argument_is("count")        ? 1234
                   : argument_is("far_count")  ? 3000000
                   : argument_is("zero_count") ? 0
                                               : 1000;
    opts.flags = odd && argument_is("mode") ? FAB_REPRODUCIBLE : 0;
    if (argument_is("algorithm"))
        opts.algorithm = odd ? "ring" : "tree";
    return fab_allreduce(world, data, data, odd ? count : 1000,
                         odd && argument_is("type") ? FAB_I32 : FAB_F32,
                         odd && argument_is("op") ? FAB_MAX : FAB_SUM, &opts);
}

/* A rank that needed nothing from the odd one may finish the call, and learns in the next. */
static void mismatch(void)
{
    float *data = allocate(3000000, sizeof *data);
    fab_status status = disagree(data, rank == size - 1);
    report(status == FAB_OK ? fab_barrier(world, NULL) : status);
    free(data);
}

/* The argument says who sets the limit: the "call", or else FABCOLL_TIMEOUT. */
static void last_rank_is_late(void)
{
    world_is_broken = true;
    if (rank == size - 1) {
        await_other_ranks("failed");
        return;
    }
    fab_opts opts = FAB_OPTS_INIT;
    opts.timeout = argument_is("call") || argument_is("receive") ? 0.3 : 0;
    int value = 1;
    report(argument_is("receive")
               ? fab_recv(world, &value, 1, FAB_I32, size - 1, 0, NULL, &opts)
               : fab_allreduce(world, &value, &value, 1, FAB_I32, FAB_SUM, &opts));
    announce_rank("failed");
}

/* It dies "before" its first call, "between" two, or "during" a long one. */
static void last_rank_is_killed(void)
{
    size_t count = argument_is("during") ? 8 * MIB : 1;
    int *data = allocate(count, sizeof *data);
    if (!argument_is("before"))
        SUCCEEDS(fab_barrier(world, NULL));
    announce_rank("ready");
    fab_request *request = NULL;
    fab_opts opts = non_blocking(argument_is("during") ? &request : NULL);
    if (rank == size - 1) {
        await_other_ranks("ready");
        if (argument_is("during"))
            SUCCEEDS(fab_allreduce(world, data, data, count, FAB_I32, FAB_SUM, &opts));
        raise(SIGKILL);
    }
    fab_status status = fab_allreduce(world, data, data, count, FAB_I32, FAB_SUM, &opts);
    report(status == FAB_OK ? fab_wait(&request) : status);
    CHECK(fab_barrier(world, NULL) != FAB_OK);
    free(data);
}

/* Start-up saw that ranks may read each other's buffers, and then one of them no longer may. */
static void reads_are_refused_later(void)
{
    char *blocks = allocate(size, MIB);
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = "pairwise";
    for (int round = 0; round < 3; round++) {
        if (round == 1 && rank == 0)
            confine();
        memset(blocks + rank * MIB, 10 * round + rank, MIB);
        SUCCEEDS(fab_allgather(world, blocks + rank * MIB, blocks, MIB, FAB_U8, &opts));
        for (size_t i = 0; i < size * MIB; i++)
            CHECK(blocks[i] == (char)(10 * round + i / MIB));
    }
    free(blocks);
}

/* The root gives up and reuses its buffer. A late rank must not take what is there now. */
static void buffer_is_reused_after_a_time_out(void)
{
    enum { COUNT = 100000 };
    char *blocks = allocate(size, COUNT), *own = allocate(1, COUNT);
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = "pairwise";
    SUCCEEDS(fab_scatter(world, blocks, own, COUNT, FAB_U8, 0, &opts));

    world_is_broken = true;
    opts.timeout = rank == 0 ? 0.1 : 0;
    if (rank != 0)
        await("reused");
    FAILS(fab_scatter(world, blocks, own, COUNT, FAB_U8, 0, &opts), FAB_ERR_TIMEOUT, "rank 1");
    memset(blocks, 1, (size_t)size * COUNT);
    announce(rank == 0 ? "reused" : "tried");
    await("tried");
    free(blocks);
    free(own);
}

const struct scenario fault_scenarios[] = {
    SCENARIO(reads_are_refused_later),
    SCENARIO(buffer_is_reused_after_a_time_out),
    SCENARIO(mismatch),
    SCENARIO(last_rank_is_late),
    SCENARIO(last_rank_is_killed),
    {0},
};
