/* Short blocking calls that come again. They run as routines, and a request must be able to take
 * over at any point. */
#include "tests/collectives/scenario.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum kind { ALLREDUCE, ALLREDUCE_IN_PLACE, REDUCE_SCATTER, SCAN, ALLGATHER, ALLTOALL, KINDS };

/* Longer than a routine waits. */
enum { LATENESS_US = 1500 };

static int given(int by_rank, size_t index, int round)
{
    return 1000 * by_rank + 7 * round + (int)index;
}

static int sum_below(int ranks, size_t index, int round)
{
    int sum = 0;
    for (int other = 0; other < ranks; other++)
        sum += given(other, index, round);
    return sum;
}

static int expected(enum kind kind, size_t count, size_t index, int round)
{
    switch (kind) {
    case REDUCE_SCATTER:
        return sum_below(size, rank * count + index, round);
    case SCAN:
        return sum_below(rank + 1, index, round);
    case ALLGATHER:
        return given((int)(index / count), index % count, round);
    case ALLTOALL:
        return given((int)(index / count), rank * count + index % count, round);
    default:
        return sum_below(size, index, round);
    }
}

static fab_status call(enum kind kind, int *in, int *out, size_t count, const fab_opts *opts)
{
    switch (kind) {
    case REDUCE_SCATTER:
        return fab_reduce_scatter(world, in, out, count, FAB_I32, FAB_SUM, opts);
    case SCAN:
        return fab_scan(world, in, out, count, FAB_I32, FAB_SUM, opts);
    case ALLGATHER:
        return fab_allgather(world, in, out, count, FAB_I32, opts);
    case ALLTOALL:
        return fab_alltoall(world, in, out, count, FAB_I32, opts);
    default:
        return fab_allreduce(world, in, out, count, FAB_I32, FAB_SUM, opts);
    }
}

static void call_and_check(enum kind kind, size_t count, int round, const fab_opts *opts)
{
    int *in = allocate(2 * count * size, sizeof *in);
    int *out = kind == ALLREDUCE_IN_PLACE ? in : in + count * size;
    for (size_t i = 0; i < count * size; i++)
        in[i] = given(rank, i, round);
    SUCCEEDS(call(kind, in, out, count, opts));
    for (size_t i = 0; i < (kind == ALLGATHER || kind == ALLTOALL ? count * size : count); i++)
        if (out[i] != expected(kind, count, i, round))
            FAIL("element %zu of %zu is wrong in round %d of kind %d, by %s", i, count, round, kind,
                 fab_comm_last_algorithm(world));
    free(in);
}

/* Which rank is late decides how far the others get, and what they hold in scratch by then. */
static void each_rank_is_late_in_turn(void)
{
    EACH_ALGORITHM (opts)
        for (enum kind kind = 0; kind < KINDS; kind++)
            for (size_t count = 3; count <= 300; count *= 100)
                for (int round = 0; round < size + 3; round++) {
                    if (rank == round - 2)
                        usleep(LATENESS_US);
                    call_and_check(kind, count, round, &opts);
                }
}

/* The root fills the link, and then uses up its credit, which must stop it. */
static void routines_outrun_their_receiver(void)
{
    enum { COUNT = 2000, CALLS = 1000 };
    int *data = allocate(COUNT, sizeof *data);
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = "binomial";
    for (int round = 0; round < CALLS; round++) {
        if (rank != 0 && round == 3) {
            usleep(800000); /* long enough for the service thread to empty the link */
            CHECK(access("sent", F_OK) != 0);
        }
        for (size_t i = 0; i < COUNT; i++)
            data[i] = given(rank, i, round);
        SUCCEEDS(fab_broadcast(world, data, COUNT, FAB_I32, 0, &opts));
        for (size_t i = 0; i < COUNT; i++)
            CHECK(data[i] == given(0, i, round));
    }
    if (rank == 0)
        announce("sent");
    free(data);
}

/* In call #21 the last rank has another "count" or "op", both of which it has used before. Or it
 * has been "killed". */
static void routine_goes_wrong(void)
{
    int data[4] = {0};
    for (int round = 0; round < 20; round++)
        SUCCEEDS(fab_allreduce(world, data, data, round < 5 ? 3 : 4, FAB_I32,
                               round >= 5 && round < 10 ? FAB_MAX : FAB_SUM, NULL));
    announce_rank("ready");
    await_other_ranks("ready");
    bool odd = rank == size - 1;
    if (odd && argument_is("killed"))
        raise(SIGKILL);
    report(fab_allreduce(world, data, data, odd && argument_is("count") ? 3 : 4, FAB_I32,
                         odd && argument_is("op") ? FAB_MAX : FAB_SUM, NULL));
}

const struct scenario routine_scenarios[] = {
    SCENARIO(each_rank_is_late_in_turn),
    SCENARIO(routines_outrun_their_receiver),
    SCENARIO(routine_goes_wrong),
    {0},
};
