/* Faults that users have reported against other collective libraries. */
#include "tests/collectives/scenario.h"
#include "tests/reduce/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PERIOD = 251 };

/* Byte i becomes i % PERIOD * factor + term. */
static void fill_bytes(uint8_t *bytes, size_t count, int factor, int term)
{
    for (size_t i = 0; i < PERIOD; i++)
        bytes[i] = (uint8_t)(i * factor + term);
    repeat(bytes, PERIOD, count);
}

static void check_bytes(const uint8_t *bytes, size_t count, int factor, int term)
{
    for (size_t i = 0; i < PERIOD; i++)
        CHECK(bytes[i] == (uint8_t)(i * factor + term));
    CHECK(repeats(bytes, PERIOD, count));
}

static void count_above_int_max(void)
{
    size_t count = ((size_t)1 << 31) + 8;
    uint8_t *bytes = allocate(count + 1, 1);
    fill_bytes(bytes, count, 1, rank + 1);
    SUCCEEDS(fab_allreduce(world, bytes, bytes, count, FAB_U8, FAB_SUM, NULL));
    check_bytes(bytes, count, size, size * (size + 1) / 2);
    CHECK(bytes[count] == 0);
    free(bytes);
}

/* Only the root touches the pages of a whole result, so four ranks need 7 GiB. */
static void offsets_above_int_max(void)
{
    size_t block = 1024 * MIB;
    int root = 1;
    uint8_t *all = allocate(rank == root ? size : 1, block);
    uint8_t *mine = rank == root ? all + root * block : all;
    fill_bytes(mine, block, 1, rank);
    SUCCEEDS(fab_gather(world, mine, rank == root ? all : NULL, block, FAB_U8, root, NULL));
    for (int from = 0; from < size && rank == root; from++)
        check_bytes(all + from * block, block, 1, from);
    free(all);
}

static void zero_counts(void)
{
    size_t *zeros = allocate(size, sizeof *zeros);
    EACH_ALGORITHM (opts) {
        SUCCEEDS(fab_allgather(world, NULL, NULL, 0, FAB_F32, &opts));
        SUCCEEDS(fab_allgatherv(world, NULL, NULL, zeros, NULL, FAB_F32, &opts));
        SUCCEEDS(fab_allreduce(world, NULL, NULL, 0, FAB_F16, FAB_AVG, &opts));
        SUCCEEDS(fab_alltoall(world, NULL, NULL, 0, FAB_F32, &opts));
        SUCCEEDS(fab_broadcast(world, NULL, 0, FAB_F32, 0, &opts));
        SUCCEEDS(fab_gather(world, NULL, NULL, 0, FAB_F32, 0, &opts));
        SUCCEEDS(fab_reduce_scatter(world, NULL, NULL, 0, FAB_F32, FAB_SUM, &opts));
        SUCCEEDS(fab_scan(world, NULL, NULL, 0, FAB_F32, FAB_SUM, &opts));
    }
    free(zeros);
}

/* The root cuts the call into more slices than the other rank knows of. */
static void blocks_differ_in_slices(void)
{
    static char all[MIB], own[MIB];
    const size_t counts[] = {MIB / 2, MIB / 4};
    CHECK(size == 2);
    memset(all, 7, rank == 0 ? MIB : 0);
    SUCCEEDS(fab_scatterv(world, all, counts, NULL, own, counts[rank], FAB_U8, 0, NULL));
    CHECK(own[counts[rank] - 1]++ == 7);
    SUCCEEDS(fab_gatherv(world, own, counts[rank], all, counts, NULL, FAB_U8, 0, NULL));
    CHECK(rank != 0 || all[counts[0] + counts[1] - 1] == 8);
}

static void one_rank_has_nothing_to_exchange(void)
{
    size_t *counts = allocate(size, sizeof *counts);
    int *send = allocate(size, sizeof *send), *recv = allocate(size, sizeof *recv);
    for (int peer = 0; peer < size; peer++) {
        counts[peer] = rank != 0 && peer != 0;
        send[peer] = rank;
    }
    EACH_ALGORITHM (opts) {
        memset(recv, 0, size * sizeof *recv);
        SUCCEEDS(fab_alltoallv(world, rank ? send : NULL, counts, NULL, rank ? recv : NULL, counts,
                               NULL, FAB_I32, &opts));
        for (int peer = 1; peer < size && rank != 0; peer++)
            CHECK(recv[peer - 1] == peer);
        SUCCEEDS(fab_alltoall(world, send, recv, 1, FAB_I32, &opts));
        for (int peer = 0; peer < size; peer++)
            CHECK(recv[peer] == peer);
    }
    free(counts);
    free(send);
    free(recv);
}

static void uneven_exchange_in_place(void)
{
    size_t *counts = allocate(size, sizeof *counts), total = 0;
    for (int peer = 0; peer < size; peer++)
        total += counts[peer] = 1 + 150001 * (size_t)(rank + peer);
    int *data = allocate(total, sizeof *data), *apart = allocate(total, sizeof *apart);
    EACH_ALGORITHM (opts) {
        for (size_t i = 0; i < total; i++)
            data[i] = (int)i * size + rank;
        SUCCEEDS(fab_alltoallv(world, data, counts, NULL, apart, counts, NULL, FAB_I32, NULL));
        fab_request *request;
        fab_opts later = opts;
        later.request = &request;
        SUCCEEDS(fab_alltoallv(world, data, counts, NULL, data, counts, NULL, FAB_I32, &later));
        SUCCEEDS(fab_wait(&request));
        CHECK(memcmp(data, apart, total * sizeof *data) == 0);
        CHECK(data[total - 1] % size == size - 1);
    }
    free(counts);
    free(data);
    free(apart);
}

/* Each rank gives `value` in every element. Short and long messages take different paths. */
static void expect_reduced(fab_dtype dtype, fab_op op, double value, double expected, fab_opts opts)
{
    static const size_t counts[] = {1, 70001};
    for (size_t k = 0; k < LENGTH(counts); k++) {
        void *data = allocate(counts[k], fab_dtype_size(dtype));
        uint64_t given = code_of(dtype, value), wanted = code_of(dtype, expected);
        size_t element = fab_dtype_size(dtype), bytes = counts[k] * element;
        set_code(data, 0, dtype, given);
        repeat(data, element, bytes);
        SUCCEEDS(fab_allreduce(world, data, data, counts[k], dtype, op, &opts));
        if (code_at(data, 0, dtype) != wanted || !repeats(data, element, bytes))
            FAIL("the %s %s by %s starts with %g, and is not %g throughout", fab_dtype_name(dtype),
                 fab_op_name(op), fab_comm_last_algorithm(world),
                 value_of(dtype, code_at(data, 0, dtype)), expected);
        free(data);
    }
}

/* On 4 ranks. The orders of summing give 0, 1 or 2. */
static void cancelling_terms(void)
{
    static const float terms[] = {1e8F, 1, -1e8F, 1};
    EACH_ALGORITHM (opts) {
        enum { COUNT = 1001 };
        float sums[COUNT], sums_of_rank_0[COUNT];
        for (int i = 0; i < COUNT; i++)
            sums[i] = terms[rank % 4];
        SUCCEEDS(fab_allreduce(world, sums, sums, COUNT, FAB_F32, FAB_SUM, &opts));
        memcpy(sums_of_rank_0, sums, sizeof sums);
        SUCCEEDS(fab_broadcast(world, sums_of_rank_0, COUNT, FAB_F32, 0, NULL));
        for (int i = 0; i < COUNT; i++)
            CHECK(code_at(sums, i, FAB_F32) == code_at(sums_of_rank_0, i, FAB_F32));

        fab_opts reproducible = opts;
        reproducible.flags = FAB_REPRODUCIBLE;
        expect_reduced(FAB_F32, FAB_SUM, terms[rank % 4], 0, reproducible);
    }
}

/* On 9 ranks. Without the argument "flag", FABCOLL_REPRODUCIBLE must be set. */
static void small_terms_are_not_lost(void)
{
    EACH_ALGORITHM (opts) {
        opts.flags = strcmp(argument, "flag") == 0 ? FAB_REPRODUCIBLE : 0;
        expect_reduced(FAB_BF16, FAB_SUM, rank == 0 ? 256 : 1, 264, opts);
    }
}

static void average_of_large_values(void)
{
    EACH_ALGORITHM (opts) {
        expect_reduced(FAB_F16, FAB_AVG, 60000, 60000, opts);
        expect_reduced(FAB_F32, FAB_AVG, 0x1.8p127, 0x1.8p127, opts);
        expect_reduced(FAB_F64, FAB_AVG, -0x1.8p1023, -0x1.8p1023, opts);
    }
}

static void nan_wins_on_any_rank(void)
{
    EACH_ALGORITHM (opts)
        for (fab_dtype dtype = FAB_F8E4M3; dtype <= FAB_F64; dtype++)
            for (int holder = 0; holder < size; holder++)
                for (fab_op op = FAB_MIN; op <= FAB_MAX; op++)
                    expect_reduced(dtype, op, rank == holder ? NAN : rank - 1.0, NAN, opts);
}

static void buffers_off_vector_alignment(void)
{
    enum { COUNT = 4099, ROOM = COUNT + 8 };
    static _Alignas(64) float send[ROOM], recv[ROOM];
    EACH_ALGORITHM (opts)
        for (int from = 1; from <= 4; from += 3) {
            int to = (from + rank) % 5;
            for (int i = 0; i < COUNT; i++)
                send[from + i] = (float)(i + rank);
            memset(recv, 0, sizeof recv);
            SUCCEEDS(fab_allreduce(world, send + from, recv + to, COUNT, FAB_F32, FAB_SUM, &opts));
            for (int i = -to; i < ROOM - to; i++) {
                int sum = i >= 0 && i < COUNT ? i * size + size * (size - 1) / 2 : 0;
                CHECK(recv[to + i] == (float)sum);
            }
        }
}

const struct scenario reported_scenarios[] = {
    SCENARIO(count_above_int_max),
    SCENARIO(offsets_above_int_max),
    SCENARIO(zero_counts),
    SCENARIO(blocks_differ_in_slices),
    SCENARIO(one_rank_has_nothing_to_exchange),
    SCENARIO(uneven_exchange_in_place),
    SCENARIO(cancelling_terms),
    SCENARIO(small_terms_are_not_lost),
    SCENARIO(average_of_large_values),
    SCENARIO(nan_wins_on_any_rank),
    SCENARIO(buffers_off_vector_alignment),
    {0},
};
