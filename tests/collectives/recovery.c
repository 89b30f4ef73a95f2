/* Finding the rank at fault through others, giving up, and going on. */
#include "tests/collectives/scenario.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Holds this rank up, "late" or "stopped", until the shell command `until` succeeds. */
static void hold_up(const char *how, const char *until)
{
    char script[256];
    snprintf(script, sizeof script,
             "for _ in $(seq 1200); do %s && break; sleep 0.05; done; kill -CONT %d", until,
             getpid());
    pid_t shell;
    CHECK(posix_spawnp(&shell, "sh", NULL, NULL, (char *[]){"sh", "-c", script, NULL}, environ) ==
          0);
    if (strcmp(how, "stopped") == 0)
        raise(SIGSTOP);
    CHECK(waitpid(shell, NULL, 0) == shell);
}

static fab_status add_up(fab_comm *comm, const fab_opts *opts)
{
    int sum = fab_comm_rank(comm) + 1, ranks = fab_comm_size(comm);
    fab_status status = fab_allreduce(comm, &sum, &sum, 1, FAB_I32, FAB_SUM, opts);
    CHECK(status != FAB_OK || sum == ranks * (ranks + 1) / 2);
    return status;
}

/* ---- Late ranks ---- */

/* Each rank waits for the next, and only the first is impatient. */
static void chain_of_waits(void)
{
    SUCCEEDS(add_up(world, NULL));
    SUCCEEDS(fab_barrier(world, NULL));
    announce_rank("ready");
    fab_opts opts = FAB_OPTS_INIT;
    int value;
    if (rank == size - 1) {
        hold_up(argument, "[ -e failed ]");
    } else if (rank == 0) {
        await_other_ranks("ready");
        opts.timeout = 1;
    }
    report(fab_recv(world, &value, 1, FAB_I32, (rank + 1) % size, 0, NULL, &opts));
    announce("failed");
}

/* Rank 0 waits for rank 1, which waits on a communicator that rank 0 is not in. */
static void chain_through_communicators(void)
{
    fab_comm *low, *high;
    SUCCEEDS(fab_comm_split(world, rank < 2 ? 0 : FAB_NO_COLOR, 0, &low));
    SUCCEEDS(fab_comm_split(world, rank > 0 ? 0 : FAB_NO_COLOR, 0, &high));
    announce_rank("ready");
    fab_opts opts = FAB_OPTS_INIT;
    opts.timeout = 1;
    if (rank == size - 1)
        hold_up(argument, "[ -e failed ]");
    if (high)
        SUCCEEDS(add_up(high, NULL));
    else
        await_other_ranks("ready");
    if (low)
        report(add_up(low, &opts));
    announce("failed");
    world_is_broken = true;
}

static void ranks_wait_for_each_other(void)
{
    fab_opts opts = FAB_OPTS_INIT;
    opts.timeout = 0.5;
    int value;
    SUCCEEDS(fab_barrier(world, NULL));
    report(fab_recv(world, &value, 1, FAB_I32, (rank + 1) % size, 0, NULL, &opts));
}

/* The first rank, which would be the one to speak, stays away until well after the warning. */
static void first_rank_is_warned_of(void)
{
    SUCCEEDS(add_up(world, NULL));
    if (rank == 0)
        hold_up(argument, "grep -q 'for rank 0' err && sleep 1");
    SUCCEEDS(fab_barrier(world, NULL));
}

/* ---- Dead ranks ---- */

static void die_after_the_others_are_ready(int victim)
{
    SUCCEEDS(fab_barrier(world, NULL));
    announce_rank("ready");
    if (rank != victim)
        return;
    await_other_ranks("ready");
    if (argument_is("exit"))
        _exit(3);
    if (argument_is("child") && fork() == 0) {
        await("failed");
        _exit(0);
    }
    raise(SIGKILL);
}

/* The first rank dies, so it cannot judge. The others leave as soon as they hear of it. */
static void first_rank_dies(void)
{
    die_after_the_others_are_ready(0);
    report(add_up(world, NULL));
    announce("failed");
    _exit(0);
}

/* Rank 1 computes until the others have given up, and is the only one that they wait for. */
static void rank_dies_while_another_computes(void)
{
    die_after_the_others_are_ready(size - 1);
    if (rank == 1)
        await("failed");
    report(add_up(world, NULL));
    announce("failed");
}

/* Rank 1 loses rank 2 and exits. Rank 0 shares only another communicator with it. */
static void loss_spreads_through_communicators(void)
{
    fab_comm *low, *high;
    SUCCEEDS(fab_comm_split(world, rank < 2 ? 0 : FAB_NO_COLOR, 0, &low));
    SUCCEEDS(fab_comm_split(world, rank > 0 ? 0 : FAB_NO_COLOR, 0, &high));
    die_after_the_others_are_ready(2);
    report(add_up(high ? high : low, NULL));
    _exit(0);
}

/* A rank may exit with no goodbye once it has done its part. */
static void rank_leaves_after_its_part(void)
{
    int values[8] = {0};
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = "pairwise";
    SUCCEEDS(fab_barrier(world, NULL));
    if (rank == 1)
        hold_up("late", "[ -e left ] && sleep 1.5");
    SUCCEEDS(fab_gather(world, &rank, values, 1, FAB_I32, 0, &opts));
    CHECK(rank > 0 || values[size - 1] == size - 1);
    announce("left");
    _exit(0);
}

/* The first eighth of the ranks die, which are all the inner nodes of a tree over the ranks. */
static void many_ranks_die(void)
{
    announce_rank("ready");
    if (rank < size / 8) {
        await_other_ranks("ready");
        raise(SIGKILL);
    }
    report(add_up(world, NULL));
    announce_rank("failed");
    for (int other = size / 8; other < size; other++)
        await_rank("failed", other);
}

/* ---- Ranks that have finalized ---- */

/* The argument is what rank 0 waits in, while the others go straight to fab_finalize(). */
static void others_finalize(void)
{
    fab_comm *copy;
    fab_request *request = NULL;
    fab_opts opts = non_blocking(argument_is("wait") ? &request : NULL);
    int value = 0;
    SUCCEEDS(fab_comm_dup(world, &copy));
    if (rank == 0 && (argument_is("send") || argument_is("wait"))) {
        opts.flags = FAB_SYNCHRONOUS;
        fab_status status = fab_send(world, &value, 1, FAB_I32, 1, 0, &opts);
        report(status == FAB_OK ? fab_wait(&request) : status);
    } else if (rank == 0 && argument_is("allreduce")) {
        report(add_up(copy, NULL));
    } else if (rank == 0) {
        report(fab_recv(world, &value, 1, FAB_I32, 1, 0, NULL, NULL));
    }
    SUCCEEDS(fab_comm_free(copy));
    world_is_broken = !argument_is("allreduce");
}

static void *cancel_later(void *request)
{
    usleep(1500000);
    SUCCEEDS(fab_cancel(request));
    return NULL;
}

/* Rank 0 waits for a receive that another thread cancels, and takes a message that was left
 * running. */
static void finalizing_is_no_fault(void)
{
    static char data[MIB];
    fab_request *request;
    fab_opts opts = non_blocking(&request);
    if (rank == 1) {
        memset(data, 7, MIB);
        SUCCEEDS(fab_send(world, data, MIB, FAB_U8, 0, 0, &opts));
    } else if (rank == 0) {
        SUCCEEDS(fab_recv(world, data, 1, FAB_U8, 2, 0, NULL, &opts));
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, cancel_later, request) == 0);
        FAILS(fab_wait(&request), FAB_ERR_CANCELLED, "cancelled");
        CHECK(pthread_join(thread, NULL) == 0);
        SUCCEEDS(fab_recv(world, data, MIB, FAB_U8, 1, 0, NULL, NULL));
        CHECK(data[MIB - 1] == 7);
    }
}

/* ---- Aborting ---- */

static void *abort_world(void *after)
{
    await(after);
    SUCCEEDS(fab_comm_abort(world));
    announce("aborted");
    return NULL;
}

/* Rank 0 never comes. All that the others have started ends, and leaves its buffers alone. */
static void abort_from_another_thread(void)
{
    enum { CALLS = 6, COUNT = 200000 };
    SUCCEEDS(fab_barrier(world, NULL));
    if (rank == 0) {
        await_other_ranks("started");
        announce("all-started");
        hold_up(argument, "[ -e failed ]");
        report(add_up(world, NULL));
        return;
    }
    pthread_t thread = pthread_self();
    fab_request *requests[CALLS];
    int *data = allocate((size_t)CALLS * COUNT, sizeof *data);
    for (int i = 0; i < CALLS; i++) {
        fab_opts opts = non_blocking(&requests[i]);
        int *part = data + i * COUNT;
        SUCCEEDS(fab_allreduce(world, part, part, COUNT, FAB_I32, FAB_SUM, &opts));
    }
    CHECK(rank != 1 || pthread_create(&thread, NULL, abort_world, "all-started") == 0);
    announce_rank("started");
    report(fab_wait(&requests[CALLS - 1]));
    free(data);
    announce("failed");
    for (int i = 0; i < CALLS - 1; i++)
        FAILS(fab_wait(&requests[i]), FAB_ERR_ABORTED, "rank 1 on ");
    CHECK(rank != 1 || pthread_join(thread, NULL) == 0);
    SUCCEEDS(fab_comm_abort(world));
    world_is_broken = false;
}

static void dawdle(const void *left, void *right, size_t count, fab_dtype dtype, void *context)
{
    (void)left, (void)right, (void)count, (void)dtype, (void)context;
    announce("in-operation");
    await("aborted");
}

/* The operation runs under the library's lock, and returns only after the abort has. */
static void abort_during_an_operation(void)
{
    pthread_t thread = pthread_self();
    fab_op op;
    SUCCEEDS(fab_op_create(dawdle, NULL, true, &op));
    CHECK(rank != 0 || pthread_create(&thread, NULL, abort_world, "in-operation") == 0);
    fab_status status = FAB_OK;
    for (int value = 0; status == FAB_OK;)
        status = fab_allreduce(world, &value, &value, 1, FAB_I32, op, NULL);
    report(status);
    CHECK(rank != 0 || pthread_join(thread, NULL) == 0);
    SUCCEEDS(fab_op_free(op));
}

/* The rank in the argument proposes a cause to a judge that is stopped, and stops too. The others
 * settle on another cause before the two go on. */
static void judge_goes_on(void)
{
    int first = (int)strtol(argument, NULL, 10), *blocks = allocate(size, sizeof *blocks);
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = "pairwise";
    SUCCEEDS(fab_alltoall(world, blocks, blocks, 1, FAB_I32, &opts));
    free(blocks);
    announce_rank("ready");
    await_other_ranks("ready");
    if (rank == 0) {
        hold_up("stopped", "grep -q '^State:.T' /proc/$PPID/status && touch 0 && [ -e failed ]");
    } else if (rank == first) {
        await("0");
        SUCCEEDS(fab_comm_abort(world));
        hold_up("stopped", "grep -q '^State:.T' /proc/$PPID/status && touch 1 && [ -e failed ]");
    } else if (rank == 3 - first) {
        await("1");
        SUCCEEDS(fab_comm_abort(world));
    }
    report(add_up(world, NULL));
    announce("failed");
    announce_rank("failed");
    await_other_ranks("failed");
}

/* The others make the communicator only after rank 0 has aborted and freed its own. */
static void abort_before_others_know_the_communicator(void)
{
    fab_comm *copy;
    if (rank > 0)
        await("freed");
    SUCCEEDS(fab_comm_dup(world, &copy));
    if (rank == 0)
        SUCCEEDS(fab_comm_abort(copy));
    else
        FAILS(add_up(copy, NULL), FAB_ERR_ABORTED, "^rank 0 on .* called fab_comm_abort$");
    SUCCEEDS(fab_comm_free(copy));
    announce("freed");
    SUCCEEDS(add_up(world, NULL));
}

/* ---- Shrinking ---- */

static void shrink_with_nobody_lost(void)
{
    fab_comm *all;
    FAILS(fab_comm_shrink(NULL, &all), FAB_ERR_ARGUMENT, "communicator is null");
    FAILS(fab_comm_shrink(world, NULL), FAB_ERR_ARGUMENT, "pointer .* is null");
    FAILS(fab_comm_abort(NULL), FAB_ERR_ARGUMENT, "communicator is null");
    for (int round = 0; round < 2; round++) {
        SUCCEEDS(fab_comm_shrink(world, &all));
        CHECK(fab_comm_size(all) == size && fab_comm_rank(all) == rank);
        SUCCEEDS(add_up(all, NULL));
        SUCCEEDS(fab_comm_free(all));
        if (round == 0) {
            SUCCEEDS(add_up(world, NULL));
            SUCCEEDS(fab_barrier(world, NULL));
            announce_rank("ready");
            await_other_ranks("ready");
            SUCCEEDS(fab_comm_abort(world));
        }
    }
}

/* The leader dies each time, and the last rank computes for a while before it shrinks. */
static void shrink_down_to_one(void)
{
    fab_comm *comm = world;
    for (int victim = 0; victim < size - 1; victim++) {
        if (rank == victim)
            raise(SIGKILL);
        while (add_up(comm, NULL) == FAB_OK)
            continue;
        if (rank == size - 1 && victim == 0)
            usleep(1500000);
        fab_comm *survivors;
        SUCCEEDS(fab_comm_shrink(comm, &survivors));
        CHECK(fab_comm_size(survivors) == size - victim - 1);
        CHECK(fab_comm_rank(survivors) == rank - victim - 1);
        if (comm != world)
            SUCCEEDS(fab_comm_free(comm));
        comm = survivors;
        SUCCEEDS(add_up(comm, NULL));
        char event[32];
        snprintf(event, sizeof event, "without-%d", victim);
        announce_rank(event);
        for (int other = victim + 2; other < size && rank == victim + 1; other++)
            await_rank(event, other);
    }
    printf("rank %d is the last\n", rank);
}

static void shrink_leaves_out_the_late_rank(void)
{
    fab_comm *survivors;
    fab_opts opts = FAB_OPTS_INIT;
    SUCCEEDS(fab_barrier(world, NULL));
    announce_rank("ready");
    await_other_ranks("ready");
    if (rank == 0)
        hold_up(argument, "[ -e shrunk ]");
    opts.timeout = 1;
    fab_status status = add_up(world, &opts);
    report(status == FAB_OK ? add_up(world, NULL) : status);
    world_is_broken = false;
    if (rank == 0) {
        FAILS(fab_comm_shrink(world, &survivors), FAB_ERR_PEER, "not among the survivors");
        CHECK(!survivors);
        announce("refused");
        return;
    }
    SUCCEEDS(fab_comm_shrink(world, &survivors));
    CHECK(fab_comm_size(survivors) == size - 1);
    SUCCEEDS(add_up(survivors, NULL));
    announce("shrunk");
    await("refused");
}

static void only_one_rank_shrinks(void)
{
    fab_comm *all;
    if (rank != 1)
        FAILS(add_up(world, NULL), FAB_ERR_MISMATCH, "rank 1 on .* fab_comm_shrink .* allreduce");
    SUCCEEDS(fab_comm_shrink(world, &all));
    CHECK(fab_comm_size(all) == size);
    SUCCEEDS(add_up(all, NULL));
}

const struct scenario recovery_scenarios[] = {
    SCENARIO(chain_of_waits),
    SCENARIO(chain_through_communicators),
    SCENARIO(ranks_wait_for_each_other),
    SCENARIO(first_rank_is_warned_of),
    SCENARIO(first_rank_dies),
    SCENARIO(rank_dies_while_another_computes),
    SCENARIO(loss_spreads_through_communicators),
    SCENARIO(rank_leaves_after_its_part),
    SCENARIO(many_ranks_die),
    SCENARIO(others_finalize),
    SCENARIO(finalizing_is_no_fault),
    SCENARIO(judge_goes_on),
    SCENARIO(abort_from_another_thread),
    SCENARIO(abort_during_an_operation),
    SCENARIO(abort_before_others_know_the_communicator),
    SCENARIO(shrink_with_nobody_lost),
    SCENARIO(shrink_down_to_one),
    SCENARIO(shrink_leaves_out_the_late_rank),
    SCENARIO(only_one_rank_shrinks),
    {0},
};
