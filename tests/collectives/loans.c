/* Buffers from fab_mem_alloc, which the other ranks of a host read and write in place. */
#include "tests/collectives/scenario.h"

#include <signal.h>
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

/* Views of the neighbours' memory are the only large mappings whose size is a power of two. */
static int count_views(const char *permissions)
{
    int views = 0;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps);
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16), bytes = strtoull(rest + 1, NULL, 16) - start;
        views += strstr(line, permissions) && strstr(line, "memfd:fabcoll") && bytes >= 64 * MIB &&
                 (bytes & (bytes - 1)) == 0;
    }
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
    printf("views %d\n", count_views(" r--s "));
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

/* ---- Lent outputs ---- */

static void sum_twice(fab_comm *comm, int32_t *in, int32_t *out, size_t count)
{
    int ranks = fab_comm_size(comm);
    /* A short call runs as a routine from its second time on. */
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < count; i++)
            in[i] = (int32_t)i + fab_comm_rank(comm) + round;
        SUCCEEDS(fab_allreduce(comm, in, out, count, FAB_I32, FAB_SUM, NULL));
        for (size_t i = 0; i < count; i++)
            CHECK(out[i] == ((int32_t)i + round) * ranks + ranks * (ranks - 1) / 2);
    }
}

/* Prints how many neighbours' buffers the rank may write. The argument spoils the last rank's
 * output: it shares its first or its last page with other data, or is not from fab_mem_alloc. */
static void sums_are_delivered(void)
{
    static const size_t counts[] = {1250, 4096, 25000, 300001, 3000000};
    bool spoilt = rank == size - 1;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        fab_mem *in, *out;
        size_t count = counts[i] - (argument_is("last") && counts[i] % 1024 == 0);
        size_t before = spoilt && argument_is("first"), after = spoilt && argument_is("last");
        int32_t *numbers = allocate_numbers(count, &in), *plain = malloc(count * sizeof *plain);
        int32_t *sums = allocate_numbers(before + count + after, &out) + before;
        CHECK(plain);
        if (spoilt && argument_is("plain"))
            sums = plain;
        sum_twice(world, numbers, sums, count);
        sum_twice(world, sums, sums, count);
        SUCCEEDS(fab_mem_free(in));
        SUCCEEDS(fab_mem_free(out));
        free(plain);
    }
    printf("views %d\n", count_views(" rw-s "));
}

/* Rank 1 comes to a halt with a sum in its hands, and then rank 0 gives up. */
static void add_and_halt(const void *left, void *right, size_t count, fab_dtype dtype,
                         void *context)
{
    (void)dtype, (void)context;
    for (size_t i = 0; i < count; i++)
        ((int32_t *)right)[i] += ((const int32_t *)left)[i];
    if (rank == 1 && argument_is("killed"))
        raise(SIGKILL);
    if (rank == 1) {
        announce("halted");
        await_other_ranks("reused");
    } else if (rank == 0 && !argument_is("killed")) {
        await("halted");
        fab_comm_abort(world);
    }
}

/* Rank 1 goes on writing after the others have had their error. By then rank 0 only looks at its
 * buffer, and rank 2 has exchanged its own for a new one. */
static void a_late_delivery_changes_nothing(void)
{
    enum { LONG = 300001 };
    fab_mem *in, *out;
    fab_op op;
    int32_t *numbers = allocate_numbers(LONG, &in), *sums = allocate_numbers(LONG, &out);
    SUCCEEDS(fab_op_create(add_and_halt, NULL, true, &op));
    sum_twice(world, numbers, sums, LONG);

    memset(sums, 0, LONG * sizeof *sums);
    fab_status status = fab_allreduce(world, numbers, sums, LONG, FAB_I32, op, NULL);
    CHECK(status != FAB_OK);
    report(status);
    SUCCEEDS(fab_op_free(op));
    if (rank == 1) {
        announce("written");
        return;
    }
    if (rank == 2) {
        SUCCEEDS(fab_mem_free(out));
        sums = allocate_numbers(LONG, &out);
    }
    static int32_t before[LONG];
    memcpy(before, sums, sizeof before);
    announce_rank("reused");
    if (!argument_is("killed"))
        await("written");
    CHECK(memcmp(sums, before, sizeof before) == 0);

    fab_comm *rest;
    SUCCEEDS(fab_comm_shrink(world, &rest));
    sum_twice(rest, numbers, sums, LONG);
    sum_twice(rest, sums, numbers, LONG);
}

const struct scenario loan_scenarios[] = {
    SCENARIO(allocated_buffers_are_summed),
    SCENARIO(a_result_may_land_on_a_lent_block),
    SCENARIO(freed_memory_comes_back_as_zeros),
    SCENARIO(a_loan_is_recalled),
    SCENARIO(sums_are_delivered),
    SCENARIO(a_late_delivery_changes_nothing),
    {0},
};
