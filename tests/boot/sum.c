/* A user's program, which knows nothing of its launcher. In each of three worlds, two of them open
 * at once, it checks a long AllReduce and an AlltoAll that needs a link to every rank.
 *
 *     sum [GATE]
 *
 * With GATE, it prints "waiting PID" after its first fab_init, and goes on once that file exists.
 */
#include "fabcoll.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNT = 1 << 18, RANKS_MAX = 1024 };

static void require(bool condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "sum: %s\n", complaint);
        exit(1);
    }
}

static void check(fab_status status)
{
    require(status == FAB_OK, fab_last_error());
}

static void work(fab_comm *world)
{
    static int values[COUNT];
    int rank = fab_comm_rank(world), size = fab_comm_size(world);
    require(size <= RANKS_MAX, "too many ranks");
    for (int i = 0; i < COUNT; i++)
        values[i] = i + rank;
    check(fab_allreduce(world, values, values, COUNT, FAB_I32, FAB_SUM, NULL));
    for (int i = 0; i < COUNT; i++)
        require(values[i] == i * size + size * (size - 1) / 2, "a sum is wrong");

    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = "pairwise";
    for (int peer = 0; peer < size; peer++)
        values[peer] = rank * size + peer;
    check(fab_alltoall(world, values, values + size, 1, FAB_I32, &opts));
    for (int peer = 0; peer < size; peer++)
        require(values[size + peer] == peer * size + rank, "an exchanged value is wrong");
}

static void wait_at(const char *gate)
{
    printf("waiting %d\n", (int)getpid());
    fflush(stdout);
    for (int naps = 0; access(gate, F_OK) != 0; naps++) {
        require(naps < 6000, "the gate did not open");
        usleep(20000);
    }
}

int main(int argc, char **argv)
{
    fab_comm *first = NULL, *second = NULL;
    check(fab_init(NULL, &first));
    if (argc > 1)
        wait_at(argv[1]);
    work(first);
    check(fab_finalize(first));

    check(fab_init(NULL, &first));
    check(fab_init(NULL, &second));
    work(second);
    work(first);
    unsigned used = fab_comm_last_transports(first);
    check(fab_allreduce(first, &used, &used, 1, FAB_U32, FAB_BOR, NULL));
    printf("rank %d of %d over%s%s%s\n", fab_comm_rank(first), fab_comm_size(first),
           used & FAB_TRANSPORT_SHM ? " shm" : "", used & FAB_TRANSPORT_VERBS ? " verbs" : "",
           used & FAB_TRANSPORT_TCP ? " tcp" : "");
    check(fab_finalize(first));
    check(fab_finalize(second));
    return 0;
}
