/*     steady BYTES
 *
 * Checked sums in place, AllGathers and AlltoAlls, until a file called `stop` appears. A fragment
 * that came twice or not at all would show in them. Rank 0 keeps the count of rounds in the file
 * `rounds`, and at the end prints how long the slowest took. */
#include "base/clock.h"
#include "tests/collectives/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static fab_comm *world;
static uint32_t rank, size;

static uint32_t value(uint32_t round, uint32_t from, size_t index)
{
    return (round + 1) * (from + 1) * 2654435761U + (uint32_t)index;
}

static void sum(uint32_t *data, size_t count, uint32_t round)
{
    uint32_t first = 0;
    for (uint32_t from = 0; from < size; from++)
        first += value(round, from, 0);
    for (size_t i = 0; i < count; i++)
        data[i] = value(round, rank, i);
    SUCCEEDS(fab_allreduce(world, data, data, count, FAB_U32, FAB_SUM, NULL));
    for (size_t i = 0; i < count; i++)
        CHECK(data[i] == first + size * (uint32_t)i);
}

static void exchange(uint32_t *send, uint32_t *recv, size_t block, uint32_t round)
{
    for (size_t i = 0; i < block * size; i++)
        send[i] = value(round, rank, i);
    SUCCEEDS(fab_alltoall(world, send, recv, block, FAB_U32, NULL));
    for (size_t i = 0; i < block * size; i++)
        CHECK(recv[i] == value(round, i / block, rank * block + i % block));
    SUCCEEDS(fab_allgather(world, send, recv, block, FAB_U32, NULL));
    for (size_t i = 0; i < block * size; i++)
        CHECK(recv[i] == value(round, i / block, i % block));
}

static void note_rounds(uint32_t rounds)
{
    FILE *file = fopen("rounds.new", "we");
    CHECK(file && fprintf(file, "%u\n", rounds) > 0 && fclose(file) == 0);
    CHECK(rename("rounds.new", "rounds") == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    SUCCEEDS(fab_init(NULL, &world));
    rank = fab_comm_rank(world);
    size = fab_comm_size(world);
    size_t count = strtoul(argv[1], NULL, 10) / sizeof(uint32_t);
    uint32_t *send = allocate(count, sizeof *send), *recv = allocate(count, sizeof *recv);

    int64_t slowest = 0;
    for (uint32_t round = 0, stop = 0; !stop; round++) {
        int64_t start = fab_clock_now();
        sum(recv, count, round);
        exchange(send, recv, count / size, round);
        stop = rank == 0 && access("stop", F_OK) == 0;
        SUCCEEDS(fab_allreduce(world, &stop, &stop, 1, FAB_U32, FAB_MAX, NULL));
        int64_t time = fab_clock_now() - start;
        slowest = time > slowest ? time : slowest;
        if (rank == 0)
            note_rounds(round + 1);
    }
    if (rank == 0)
        printf("slowest %.2f s\n", (double)slowest / FAB_SECOND);
    free(send);
    free(recv);
    SUCCEEDS(fab_finalize(world));
    return 0;
}
