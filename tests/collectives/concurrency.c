/* Threads, and many things under way at once. */
#include "tests/collectives/scenario.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static int *numbered(size_t count, int first)
{
    int *data = allocate(count, sizeof *data);
    for (size_t i = 0; i < count; i++)
        data[i] = first + (int)i;
    return data;
}

/* Each rank gave numbered(count, first + rank). */
static void check_and_free_sums(int *sums, size_t count, int first)
{
    for (size_t i = 0; i < count; i++)
        CHECK(sums[i] == (first + (int)i) * size + size * (size - 1) / 2);
    free(sums);
}

struct worker {
    pthread_t thread;
    fab_comm *comm;
    int number;
};

static void *work(void *context)
{
    struct worker *worker = context;
    for (int round = 0; round < 60; round++) {
        size_t count = (size_t)1 << (round + 5 * worker->number) % 18;
        int first = 1000 * worker->number + round, *data = numbered(count, first + rank);
        fab_request *request = NULL;
        fab_opts opts = non_blocking(round % 2 ? &request : NULL);
        SUCCEEDS(fab_allreduce(worker->comm, data, data, count, FAB_I32, FAB_SUM, &opts));
        SUCCEEDS(fab_wait(&request));
        check_and_free_sums(data, count, first);
        if (round % 20 == 0) {
            fab_comm *copy;
            SUCCEEDS(fab_comm_dup(worker->comm, &copy));
            SUCCEEDS(fab_comm_free(worker->comm));
            worker->comm = copy;
        }
    }
    return NULL;
}

static void threads_on_their_own_communicators(void)
{
    struct worker workers[3];
    for (int i = 0; i < (int)LENGTH(workers); i++) {
        workers[i].number = i;
        SUCCEEDS(fab_comm_dup(world, &workers[i].comm));
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (size_t i = 0; i < LENGTH(workers); i++)
        CHECK(pthread_join(workers[i].thread, NULL) == 0);
}

/* Rank 1's result needs all of rank 0's data, which is far more than any link buffers. */
static void progress_without_calls(void)
{
    size_t count = 16 * MIB;
    int *data = numbered(count, rank);
    fab_request *request;
    fab_opts opts = non_blocking(&request);
    SUCCEEDS(fab_allreduce(world, data, data, count, FAB_I32, FAB_SUM, &opts));
    if (rank == 0)
        await("finished");
    SUCCEEDS(fab_wait(&request));
    if (rank == 1)
        announce("finished");
    check_and_free_sums(data, count, 0);
}

/* Once its call is over, a rank owes the others nothing: it may compute for as long as it likes. */
static void finished_calls_need_no_more_progress(void)
{
    for (int step = 0; step < 6; step++) {
        size_t count = (size_t)1 << 4 * step;
        int *data = numbered(count, rank);
        SUCCEEDS(fab_allreduce(world, data, data, count, FAB_I32, FAB_SUM, NULL));
        check_and_free_sums(data, count, 0);
        data = numbered(count, rank);
        SUCCEEDS(fab_broadcast(world, data, count, FAB_I32, 0, NULL));
        CHECK(data[count - 1] == (int)count - 1);
        free(data);

        announce((char[]){(char)('a' + step), (char)('0' + rank), '\0'});
        for (int peer = 0; peer < size; peer++)
            await((char[]){(char)('a' + step), (char)('0' + peer), '\0'});
    }
}

static void thousands_of_requests(void)
{
    enum { CALLS = 3000 };
    static fab_request *requests[CALLS];
    static int *sums[CALLS];
    for (int i = 0; i < CALLS; i++) {
        size_t count = i % 100 ? 3 : 50000;
        fab_opts opts = non_blocking(&requests[i]);
        sums[i] = numbered(count, i + rank);
        SUCCEEDS(fab_allreduce(world, sums[i], sums[i], count, FAB_I32, FAB_SUM, &opts));
    }
    for (int k = 0; k < CALLS; k++) {
        int i = rank % 2 ? k : CALLS - 1 - k;
        SUCCEEDS(fab_wait(&requests[i]));
        check_and_free_sums(sums[i], i % 100 ? 3 : 50000, i);
    }
}

/* Ranks need agree on the order of calls only within each communicator. */
static void communicators_in_opposite_orders(void)
{
    enum { COMMS = 40, COUNT = 100000 };
    fab_comm *comms[COMMS];
    fab_request *requests[COMMS];
    int *sums[COMMS];
    for (int i = 0; i < COMMS; i++)
        SUCCEEDS(fab_comm_dup(world, &comms[i]));
    for (int k = 0; k < COMMS; k++) {
        int i = rank % 2 ? k : COMMS - 1 - k;
        fab_opts opts = non_blocking(&requests[i]);
        sums[i] = numbered(COUNT, i + rank);
        SUCCEEDS(fab_allreduce(comms[i], sums[i], sums[i], COUNT, FAB_I32, FAB_SUM, &opts));
    }
    for (int i = 0; i < COMMS; i++)
        SUCCEEDS(fab_comm_free(comms[i])); /* the requests stay valid */
    for (int i = 0; i < COMMS; i++) {
        SUCCEEDS(fab_wait(&requests[i]));
        check_and_free_sums(sums[i], COUNT, i);
    }
}

/* The senders need no answer, so only flow control keeps them from overwriting or piling up. */
static void senders_run_far_ahead(void)
{
    enum { CALLS = 5000 };
    int *all = allocate(size, sizeof *all);
    if (rank != 0)
        usleep(200000);
    for (int i = 0; i < CALLS; i++) {
        int value = rank == 0 ? i : -1;
        SUCCEEDS(fab_broadcast(world, &value, 1, FAB_I32, 0, NULL));
        CHECK(value == i);
    }
    if (rank == 0)
        usleep(200000);
    for (int i = 0; i < CALLS; i++) {
        SUCCEEDS(fab_gather(world, &(int){i + rank}, all, 1, FAB_I32, 0, NULL));
        for (int from = 0; from < size && rank == 0; from++)
            CHECK(all[from] == i + from);
    }
    free(all);
}

/* Rank 1 never waits for its receive before the sender has finished, and hardly in its calls. */
static void short_calls_drive_other_requests(void)
{
    enum { COUNT = 1 << 20 };
    int *data = numbered(COUNT, rank);
    fab_request *request;
    fab_opts opts = non_blocking(&request);
    if (rank == 1)
        SUCCEEDS(fab_recv(world, data, COUNT, FAB_I32, 0, 0, NULL, &opts));
    for (int call = 0; call < 100; call++)
        SUCCEEDS(fab_barrier(world, NULL));
    if (rank == 0)
        SUCCEEDS(fab_send(world, data, COUNT, FAB_I32, 1, 0, &opts));
    bool sent = false;
    for (int calls = 0; !sent; calls++) {
        CHECK(calls < 1000000);
        if (rank == 0)
            SUCCEEDS(fab_test(&request, &sent));
        SUCCEEDS(fab_allreduce(world, &sent, &sent, 1, FAB_U8, FAB_MAX, NULL));
    }
    SUCCEEDS(fab_wait(&request));
    CHECK(data[COUNT - 1] == COUNT - 1);
    free(data);
}

const struct scenario concurrency_scenarios[] = {
    SCENARIO(threads_on_their_own_communicators),   SCENARIO(progress_without_calls),
    SCENARIO(finished_calls_need_no_more_progress), SCENARIO(thousands_of_requests),
    SCENARIO(communicators_in_opposite_orders),     SCENARIO(senders_run_far_ahead),
    SCENARIO(short_calls_drive_other_requests),     {0},
};
