/* What a binding builds on: communicators that some ranks make alone, records, local reductions. */
#include "tests/collectives/scenario.h"

#include <stdlib.h>
#include <string.h>

/* Neighbours make their pairs in different orders, twice each, and use all four at once. */
static void subsets_are_made_by_their_own_ranks(void)
{
    fab_comm *pairs[4];
    fab_request *requests[4];
    int sums[4];
    for (int i = 0; i < 4; i++) {
        int first = (rank + size - i % 2) % size, ranks[] = {first, (first + 1) % size};
        SUCCEEDS(fab_comm_subset(world, ranks, 2, 7, &pairs[i]));
        CHECK(fab_comm_size(pairs[i]) == 2 && fab_comm_rank(pairs[i]) == i % 2);
    }
    for (int turn = 0; turn < 4; turn++) {
        int i = rank % 2 ? turn : 3 - turn;
        fab_opts opts = non_blocking(&requests[i]);
        sums[i] = rank + 100 * (i / 2);
        SUCCEEDS(fab_allreduce(pairs[i], &sums[i], &sums[i], 1, FAB_I32, FAB_SUM, &opts));
    }
    for (int i = 0; i < 4; i++) {
        SUCCEEDS(fab_wait(&requests[i]));
        CHECK(sums[i] == rank + (rank + size + (i % 2 ? -1 : 1)) % size + 200 * (i / 2));
        SUCCEEDS(fab_comm_free(pairs[i]));
    }

    FAILS(fab_comm_subset(world, (int[]){rank, rank}, 2, 0, pairs), FAB_ERR_ARGUMENT, "twice");
    FAILS(fab_comm_subset(world, (int[]){rank, size}, 2, 0, pairs), FAB_ERR_ARGUMENT, "ranks are");
    FAILS(fab_comm_subset(world, (int[]){!rank}, 1, 0, pairs), FAB_ERR_ARGUMENT, "the caller");
    FAILS(fab_comm_subset(world, NULL, 1, 0, pairs), FAB_ERR_ARGUMENT, "1 to");
}

/* x -> scale * x + shift. Composing these does not commute, and needs both halves. */
struct __attribute__((packed)) map {
    uint64_t scale, shift;
};

static struct map map_of(int of_rank, size_t index)
{
    return (struct map){2 * (index + of_rank) + 3, index ^ of_rank};
}

static void compose(const void *left, void *right, size_t count, fab_dtype dtype, void *context)
{
    const struct map *first = left;
    struct map *then = right;
    CHECK(dtype == FAB_RECORD16 && !context);
    for (size_t i = 0; i < count; i++)
        then[i] = (struct map){first[i].scale * then[i].scale,
                               first[i].shift * then[i].scale + then[i].shift};
}

static void records_are_never_cut(void)
{
    enum { COUNT = 70001 };
    fab_op op;
    char *memory = allocate(COUNT + 1, sizeof(struct map));
    struct map *maps = (struct map *)(memory + 1), *expected = allocate(COUNT, sizeof *expected);
    SUCCEEDS(fab_op_create(compose, NULL, false, &op));
    for (int from = size - 1; from >= 0; from--) {
        for (size_t i = 0; i < COUNT; i++)
            (from == size - 1 ? expected : maps)[i] = map_of(from, i);
        if (from < size - 1)
            compose(maps, expected, COUNT, FAB_RECORD16, NULL);
    }
    EACH_ALGORITHM (opts) {
        for (size_t i = 0; i < COUNT; i++)
            maps[i] = map_of(rank, i);
        SUCCEEDS(fab_allreduce(world, maps, maps, COUNT, FAB_RECORD16, op, &opts));
        CHECK(memcmp(maps, expected, COUNT * sizeof *maps) == 0);
    }
    FAILS(fab_allreduce(world, maps, maps, 1, FAB_RECORD8, FAB_SUM, NULL), FAB_ERR_ARGUMENT,
          "numbers only, not record8");

    struct map first = {2, 3}, then = {5, 7};
    SUCCEEDS(fab_reduce_local(&first, &then, 1, FAB_RECORD16, op));
    CHECK(then.scale == 10 && then.shift == 22);
    SUCCEEDS(fab_op_free(op));
    free(expected);
    free(memory);
}

static void local_reductions(void)
{
    float left[] = {1, 3e38F, -4}, right[] = {2, 3e38F, 5};
    SUCCEEDS(fab_reduce_local(left, right, 3, FAB_F32, FAB_AVG));
    CHECK(right[0] == 1.5F && right[1] == 3e38F && right[2] == 0.5F);
    SUCCEEDS(fab_reduce_local(left, right, 3, FAB_F32, FAB_MIN));
    CHECK(right[0] == 1 && right[2] == -4);
    SUCCEEDS(fab_reduce_local(NULL, NULL, 0, FAB_F32, FAB_SUM));
    FAILS(fab_reduce_local(left, left + 1, 2, FAB_F32, FAB_SUM), FAB_ERR_ARGUMENT, "overlap");
    FAILS(fab_reduce_local(left, right, 3, FAB_F32, FAB_BOR), FAB_ERR_ARGUMENT, "integer types");
}

const struct scenario subset_scenarios[] = {
    SCENARIO(subsets_are_made_by_their_own_ranks),
    SCENARIO(records_are_never_cut),
    SCENARIO(local_reductions),
    {0},
};
