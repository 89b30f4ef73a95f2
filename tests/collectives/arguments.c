/* Calls that must be refused, naming the cause, and leave the communicator as it was. */
#include "tests/collectives/scenario.h"

#include <math.h>
#include <stdio.h>

#define REFUSED(call, pattern) FAILS(call, FAB_ERR_ARGUMENT, pattern)

static float in[64], out[64];

static void check_world_still_works(void)
{
    int one = 1;
    SUCCEEDS(fab_allreduce(world, &one, &one, 1, FAB_I32, FAB_SUM, NULL));
    CHECK(one == size);
}

static void null_handles(void)
{
    fab_comm *comm;
    fab_request *request = NULL;
    bool done = false;
    REFUSED(fab_init(NULL, NULL), "null");
    REFUSED(fab_finalize(NULL), "null");
    REFUSED(fab_config_create(NULL), "null");
    REFUSED(fab_config_set(NULL, "timeout", "1"), "null");
    REFUSED(fab_barrier(NULL, NULL), "null");
    REFUSED(fab_allreduce(NULL, in, out, 1, FAB_F32, FAB_SUM, NULL), "null");
    REFUSED(fab_alltoallv(NULL, in, NULL, NULL, out, NULL, NULL, FAB_F32, NULL), "null");
    REFUSED(fab_send(NULL, in, 1, FAB_F32, 0, 0, NULL), "null");
    REFUSED(fab_recv(NULL, out, 1, FAB_F32, 0, 0, NULL, NULL), "null");
    REFUSED(fab_comm_split(NULL, 0, 0, &comm), "null");
    REFUSED(fab_comm_split(world, 0, 0, NULL), "null");
    REFUSED(fab_comm_dup(NULL, &comm), "null");
    REFUSED(fab_comm_dup(world, NULL), "null");
    REFUSED(fab_start(NULL), "null");
    REFUSED(fab_wait(NULL), "null");
    REFUSED(fab_test(NULL, &done), "null");
    REFUSED(fab_test(&request, NULL), "null");
    SUCCEEDS(fab_wait(&request));
    SUCCEEDS(fab_test(&request, &done));
    CHECK(done);
    CHECK(fab_comm_rank(NULL) == -1 && fab_comm_size(NULL) == -1 &&
          fab_comm_host_count(NULL) == -1);
    CHECK(fab_comm_host(NULL, 0) == -1 && fab_comm_host(world, -1) == -1);
    CHECK(fab_comm_host(world, size) == -1 && fab_algorithm_name(-1) == NULL);
}

static void bad_buffers(void)
{
    REFUSED(fab_allreduce(world, NULL, out, 1, FAB_F32, FAB_SUM, NULL), "send.* null");
    REFUSED(fab_allreduce(world, in, NULL, 1, FAB_F32, FAB_SUM, NULL), "rec.* null");
    REFUSED(fab_broadcast(world, NULL, 1, FAB_F32, 0, NULL), "null");
    REFUSED(fab_gather(world, in, NULL, 1, FAB_F32, rank, NULL), "null");
    REFUSED(fab_scatter(world, NULL, out, 1, FAB_F32, rank, NULL), "null");
    REFUSED(fab_send(world, NULL, 1, FAB_F32, 0, 0, NULL), "null");
    REFUSED(fab_recv(world, NULL, 1, FAB_F32, 0, 0, NULL, NULL), "null");
    REFUSED(fab_allreduce(world, in, (char *)out + 1, 1, FAB_F32, FAB_SUM, NULL), "align");

    REFUSED(fab_allreduce(world, in, in + 7, 8, FAB_F32, FAB_SUM, NULL), "overlap");
    REFUSED(fab_scan(world, in + 1, in, 8, FAB_F32, FAB_SUM, NULL), "overlap");
    REFUSED(fab_allgather(world, out + 1, out, 4, FAB_F32, NULL), "overlap");
    REFUSED(fab_alltoall(world, in, in + 1, 4, FAB_F32, NULL), "overlap");
    REFUSED(fab_reduce_scatter(world, in, in + 1, 4, FAB_F32, FAB_SUM, NULL), "overlap");

    const char *too_large = "overflow|too (large|many)";
    REFUSED(fab_allreduce(world, in, in, SIZE_MAX, FAB_U8, FAB_SUM, NULL), too_large);
    REFUSED(fab_allreduce(world, in, in, SIZE_MAX / 4 + 2, FAB_F32, FAB_SUM, NULL), too_large);
    REFUSED(fab_alltoall(world, in, in, SIZE_MAX / 8 + 2, FAB_F32, NULL), too_large);
    REFUSED(fab_send(world, in, SIZE_MAX / 4 + 2, FAB_F32, 0, 0, NULL), too_large);

    size_t counts[] = {4, 4}, huge[] = {SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1};
    size_t far[] = {0, SIZE_MAX - 1}, crossing[] = {0, 3}, swapped[] = {4, 0};
    REFUSED(fab_allgatherv(world, in, out, NULL, NULL, FAB_F32, NULL), "counts.* null");
    REFUSED(fab_reduce_scatterv(world, in, out, NULL, FAB_F32, FAB_SUM, NULL), "counts.* null");
    REFUSED(fab_alltoallv(world, in, counts, NULL, out, NULL, NULL, FAB_F32, NULL),
            "counts.* null");
    REFUSED(fab_allgatherv(world, in, out, huge, NULL, FAB_U8, NULL), too_large);
    REFUSED(fab_allgatherv(world, in, out, counts, far, FAB_U8, NULL), too_large);
    REFUSED(fab_allgatherv(world, in, out, counts, crossing, FAB_F32, NULL), "overlap");
    REFUSED(fab_alltoallv(world, in, counts, NULL, in, counts, swapped, FAB_F32, NULL),
            "overlap|in place");
    REFUSED(fab_gatherv(world, in, 3, out, counts, NULL, FAB_F32, rank, NULL), "3.*4|4.*3");
    REFUSED(fab_scatterv(world, in, counts, NULL, out, 3, FAB_F32, rank, NULL), "3.*4|4.*3");
}

static void add_nothing(const void *left, void *right, size_t count, fab_dtype dtype, void *context)
{
    (void)left, (void)right, (void)count, (void)dtype, (void)context;
}

static void bad_values(void)
{
    REFUSED(fab_allreduce(world, in, out, 1, 99, FAB_SUM, NULL), "99 .*type");
    REFUSED(fab_allgather(world, in, out, 0, -1, NULL), "-1 .*type");
    REFUSED(fab_send(world, in, 1, 14, 0, 0, NULL), "14 .*type");
    REFUSED(fab_allreduce(world, in, out, 1, FAB_F32, 99, NULL), "operation 99");
    REFUSED(fab_allreduce(world, in, out, 1, FAB_F32, FAB_BXOR, NULL), "bxor.*f32");
    REFUSED(fab_scan(world, in, out, 1, FAB_F32, FAB_AVG, NULL), "avg");
    REFUSED(fab_exscan(world, in, out, 1, FAB_F32, FAB_AVG, NULL), "avg");
    REFUSED(fab_broadcast(world, in, 1, FAB_F32, 2, NULL), "root is 2");
    REFUSED(fab_reduce(world, in, out, 1, FAB_F32, FAB_SUM, -1, NULL), "root is -1");
    REFUSED(fab_send(world, in, 1, FAB_F32, 2, 0, NULL), "rank is 2");
    REFUSED(fab_send(world, in, 1, FAB_F32, FAB_ANY_RANK, 0, NULL), "rank is -1");
    REFUSED(fab_send(world, in, 1, FAB_F32, 0, FAB_ANY_TAG, NULL), "tag is -1");
    REFUSED(fab_recv(world, out, 1, FAB_F32, -2, 0, NULL, NULL), "rank is -2");
    REFUSED(fab_recv(world, out, 1, FAB_F32, 0, -2, NULL, NULL), "tag is -2");

    /* The first call leaves a cached plan, which must not keep the operation usable. */
    fab_op op;
    SUCCEEDS(fab_op_create(add_nothing, NULL, true, &op));
    SUCCEEDS(fab_allreduce(world, in, out, 1, FAB_F32, op, NULL));
    SUCCEEDS(fab_op_free(op));
    REFUSED(fab_allreduce(world, in, out, 1, FAB_F32, op, NULL), "freed");

    fab_comm *comm;
    REFUSED(fab_comm_split(world, -2, 0, &comm), "color is -2");
    REFUSED(fab_comm_free(world), "fab_finalize");
    SUCCEEDS(fab_comm_dup(world, &comm));
    REFUSED(fab_finalize(comm), "fab_init|world");
    SUCCEEDS(fab_comm_free(comm));
}

#define WITH(...) (&(fab_opts){.size = sizeof(fab_opts), __VA_ARGS__})

static void bad_options(void)
{
    REFUSED(fab_barrier(world, &(fab_opts){0}), "size|FAB_OPTS_INIT");
    REFUSED(fab_barrier(world, WITH(.flags = 0x80)), "flag.*0x80");
    REFUSED(fab_barrier(world, WITH(.flags = FAB_PERSISTENT)), "request");
    REFUSED(fab_barrier(world, WITH(.timeout = -1)), "time.*-1");
    REFUSED(fab_barrier(world, WITH(.timeout = NAN)), "time");
    REFUSED(fab_barrier(world, WITH(.algorithm = "rign")), "rign.*ring");
    SUCCEEDS(fab_barrier(world, WITH(.timeout = INFINITY, .algorithm = "auto")));

    /* As a program built against a later release would pass them. */
    struct {
        fab_opts known;
        uint64_t later;
    } longer = {{.size = sizeof longer}, 0};
    SUCCEEDS(fab_barrier(world, &longer.known));
    longer.later = 1;
    REFUSED(fab_barrier(world, &longer.known), "field|know");
}

/* Rank 1 holds back, so rank 0's requests are surely still running. */
static void misused_requests(void)
{
    fab_request *once, *persistent;
    SUCCEEDS(fab_barrier(world, WITH(.flags = FAB_PERSISTENT, .request = &persistent)));
    SUCCEEDS(fab_wait(&persistent));
    if (rank == 1)
        await("misused");
    SUCCEEDS(fab_barrier(world, WITH(.request = &once)));
    SUCCEEDS(fab_start(persistent));
    if (rank == 0) {
        REFUSED(fab_start(once), "persistent");
        REFUSED(fab_start(persistent), "running");
        REFUSED(fab_request_free(once), "running");
        REFUSED(fab_request_free(persistent), "running");
        announce("misused");
    }
    SUCCEEDS(fab_wait(&once));
    SUCCEEDS(fab_wait(&persistent)); /* left for fab_finalize() to free */
}

static void bad_configuration(void)
{
    fab_config *config;
    SUCCEEDS(fab_config_create(&config));
    FAILS(fab_config_set(config, "timeuot", "1"), FAB_ERR_SETTING, "timeuot");
    FAILS(fab_config_set(config, "timeout", "soon"), FAB_ERR_SETTING, "TIMEOUT.*soon");
    REFUSED(fab_config_set(config, NULL, "1"), "null");
    REFUSED(fab_config_set_bootstrap(config, 0, 1, NULL, NULL), "null");
    SUCCEEDS(fab_config_set(config, "Fabcoll_Timeout", " 5 "));
    fab_config_free(config);
}

/* On 2 ranks. */
static void bad_arguments(void)
{
    void (*const groups[])(void) = {null_handles, bad_buffers,      bad_values,
                                    bad_options,  misused_requests, bad_configuration};
    for (size_t i = 0; i < LENGTH(groups); i++) {
        groups[i]();
        check_world_still_works();
    }
}

static void describe_world(void)
{
    CHECK(*fab_comm_last_algorithm(world) == '\0' && fab_comm_last_transports(world) == 0);
    check_world_still_works();
    printf("rank %d of %d on host %d of %d, by %s\n", rank, size, fab_comm_host(world, rank),
           fab_comm_host_count(world), fab_comm_last_algorithm(world));
}

const struct scenario argument_scenarios[] = {
    SCENARIO(bad_arguments),
    SCENARIO(describe_world),
    {0},
};
