/* Starts, sums the ranks' numbers and exits.
 *
 *     sum           rank 0 prints "ok SIZE"
 *     sum forever   every rank prints "up", and keeps summing
 *     sum RANK      that rank exits with 3 as soon as it has joined */
#include "fabcoll.h"
#include "tests/launcher/memory.h"

static void check(fab_status status)
{
    if (status == FAB_OK)
        return;
    fprintf(stderr, "sum: %s\n", fab_last_error());
    exit(2);
}

static void sum_ranks(fab_comm *world)
{
    int64_t size = fab_comm_size(world), mine = fab_comm_rank(world) + 1, sum = 0;
    check(fab_allreduce(world, &mine, &sum, 1, FAB_I64, FAB_SUM, NULL));
    if (sum != size * (size + 1) / 2) {
        fprintf(stderr, "sum: rank %d got %lld\n", fab_comm_rank(world), (long long)sum);
        exit(4);
    }
}

int main(int count, char **arguments)
{
    bool forever = count > 1 && strcmp(arguments[1], "forever") == 0;
    fab_comm *world;
    check(fab_init(NULL, &world));
    int rank = fab_comm_rank(world), size = fab_comm_size(world);
    if (count > 1 && !forever && strtol(arguments[1], NULL, 10) == rank)
        _exit(3);

    sum_ranks(world);
    if (report_memory(rank))
        sum_ranks(world);
    if (forever) {
        puts("up");
        fflush(stdout);
        for (;;)
            sum_ranks(world);
    }
    check(fab_finalize(world));
    if (rank == 0)
        printf("ok %d\n", size);
    return 0;
}
