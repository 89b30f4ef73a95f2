/* Buffers from fab_mem_alloc, which the other ranks of a host read in place. */
#include "tests/collectives/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A block that is lent, though only between ranks that share a cache. The calls are
 * ReduceScatters, which have no other method for the cost model to prefer. */
enum { COUNT = 65536 };

static int32_t *allocate_numbers(size_t count, fab_mem **mem)
{
    SUCCEEDS(fab_mem_alloc(world, count * sizeof(int32_t), mem));
    return fab_mem_address(*mem);
}

static int32_t *allocate_blocks(int round, fab_mem **mem)
{
    int32_t *numbers = allocate_numbers((size_t)size * COUNT, mem);
    for (int i = 0; i < size * COUNT; i++)
        numbers[i] = i + rank + round;
    return numbers;
}

static void check_sums(const int32_t *sums, int round)
{
    for (int i = 0; i < COUNT; i++)
        CHECK(sums[i] == (rank * COUNT + i + round) * size + size * (size - 1) / 2);
}

/* Only the neighbours' memory is mapped for reading alone. */
static int count_views(void)
{
    int views = 0;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        views += strstr(line, " r--s ") && strstr(line, "memfd:fabcoll");
    fclose(maps);
    return views;
}

/* Prints how many neighbours' buffers the rank has read in place. */
static void allocated_buffers_are_summed(void)
{
    fab_mem *mem, *earlier[3];
    static int32_t sums[COUNT];
    /* Each round's buffer lies beyond all that the neighbours have seen. */
    for (int round = 0; round < 3; round++) {
        int32_t *numbers = allocate_blocks(round, &mem);
        SUCCEEDS(fab_reduce_scatter(world, numbers, sums, COUNT, FAB_I32, FAB_SUM, NULL));
        check_sums(sums, round);
        SUCCEEDS(fab_mem_free(mem));
        allocate_numbers((size_t)(20 * MIB) << round, &earlier[round]);
    }
    printf("views %d\n", count_views());
}

/* One rank is held up in the middle of reading: by the event in `context`, or else for a while. */
static void add_late(const void *left, void *right, size_t count, fab_dtype dtype, void *context)
{
    (void)dtype;
    if (rank == 1 && context)
        await(context);
    if (rank == 0 && !context)
        usleep(5000);
    for (size_t i = 0; i < count; i++)
        ((int32_t *)right)[i] += ((const int32_t *)left)[i];
}

/* Rank 1's result goes where rank 0 has yet to read its block. */
static void a_result_may_land_on_a_lent_block(void)
{
    fab_mem *mem;
    fab_op op;
    int32_t *numbers = allocate_blocks(0, &mem);
    SUCCEEDS(fab_op_create(add_late, NULL, true, &op));
    SUCCEEDS(fab_reduce_scatter(world, numbers, numbers, COUNT, FAB_I32, op, NULL));
    check_sums(numbers, 0);
    SUCCEEDS(fab_op_free(op));
}

static void freed_memory_comes_back_as_zeros(void)
{
    fab_mem *mems[8] = {0};
    uint64_t random = rank;
    for (int i = 0; i < 200; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        fab_mem **mem = &mems[random >> 61];
        size_t count = 1 + (random >> 40) % 9000;
        SUCCEEDS(fab_mem_free(*mem));
        int32_t *numbers = allocate_numbers(count, mem);
        for (size_t k = 0; k < count; k++)
            CHECK(numbers[k] == 0);
        memset(numbers, 0xff, count * sizeof *numbers);
    }
}

/* Rank 1 is about to read rank 0's input when rank 0 gives up and uses it for something else. */
static void a_loan_is_recalled(void)
{
    fab_mem *mem;
    fab_op op;
    static int32_t sums[COUNT];
    int32_t *numbers = allocate_blocks(0, &mem);
    static char event[] = "spoilt";
    SUCCEEDS(fab_op_create(add_late, event, true, &op));
    SUCCEEDS(fab_barrier(world, NULL));

    fab_opts opts = FAB_OPTS_INIT;
    opts.timeout = rank == 0 ? 0.3 : 0;
    fab_status status = fab_reduce_scatter(world, numbers, sums, COUNT, FAB_I32, op, &opts);
    if (rank == 0) {
        memset(numbers, 0xff, sizeof *numbers * size * COUNT);
        announce(event);
    }
    CHECK(status == FAB_ERR_TIMEOUT);
    report(status);
    SUCCEEDS(fab_op_free(op));
}

const struct scenario loan_scenarios[] = {
    SCENARIO(allocated_buffers_are_summed),
    SCENARIO(a_result_may_land_on_a_lent_block),
    SCENARIO(freed_memory_comes_back_as_zeros),
    SCENARIO(a_loan_is_recalled),
    {0},
};
