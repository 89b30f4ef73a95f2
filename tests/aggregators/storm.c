/* Keeps the aggregators busy with seeded calls that are quick to check, so that a fault most likely
 * strikes in the middle of one.
 *
 *   usage: storm SEED MAX-BYTES
 *
 * Rank 0 prints "running" after the first round. The job ends a few rounds after any rank has
 * fallen back, or once the file `stop` exists, and prints "N rounds, then ALGORITHM". */
#include "tests/collectives/check.h"
#include "tests/reduce/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 3, ROUNDS_AFTER = 3 };
enum kind { IN_PLACE, OUT_OF_PLACE, REDUCE, BROADCAST, KINDS };

struct call {
    enum kind kind;
    int root;
    size_t count;
    uint32_t salt;
    uint32_t *send, *recv;
    fab_request *request;
};

static int rank, size;

/* Differs by call, place and rank, so a piece that is lost, misplaced or added twice shows. */
static uint32_t operand(const struct call *call, size_t i, uint32_t of_rank)
{
    return ((uint32_t)i * 2654435761U + call->salt) * (of_rank + 1);
}

static void start(fab_comm *comm, struct call *call, uint64_t *random, size_t most)
{
    call->kind = random_below(random, 2) ? IN_PLACE : random_below(random, KINDS);
    call->root = (int)random_below(random, size);
    call->count = 1 + random_below(random, most >> 4 * random_below(random, 4) | 1);
    call->salt = (uint32_t)random_bits(random);
    for (size_t i = 0; i < call->count; i++)
        (call->kind == OUT_OF_PLACE ? call->send : call->recv)[i] = operand(call, i, rank);

    fab_opts opts = FAB_OPTS_INIT;
    opts.request = &call->request;
    const uint32_t *send = call->kind == OUT_OF_PLACE ? call->send : call->recv;
    if (call->kind == BROADCAST)
        SUCCEEDS(fab_broadcast(comm, call->recv, call->count, FAB_U32, call->root, &opts));
    else if (call->kind == REDUCE)
        SUCCEEDS(
            fab_reduce(comm, send, call->recv, call->count, FAB_U32, FAB_SUM, call->root, &opts));
    else
        SUCCEEDS(fab_allreduce(comm, send, call->recv, call->count, FAB_U32, FAB_SUM, &opts));
}

static void finish(struct call *call)
{
    SUCCEEDS(fab_wait(&call->request));
    uint32_t like_rank = call->kind == BROADCAST                      ? call->root
                         : call->kind == REDUCE && rank != call->root ? rank
                                                                      : size * (size + 1) / 2 - 1;
    for (size_t i = 0; i < call->count; i++)
        if (call->recv[i] != operand(call, i, like_rank))
            FAIL("rank %d: element %zu of %zu is wrong in a call of kind %d", rank, i, call->count,
                 call->kind);
    /* Nothing may count on it any more. */
    memset(call->recv, 0xee, call->count * sizeof *call->recv);
}

static bool fell_back(const fab_comm *comm)
{
    return strcmp(fab_comm_last_algorithm(comm), "innetwork") != 0;
}

/* Returns whether it fell back. */
static bool run_round(fab_comm *world, struct call *calls, uint64_t *random, size_t most)
{
    fab_comm *comm = world;
    if (random_below(random, 4) == 0)
        SUCCEEDS(fab_comm_dup(world, &comm));
    int count = 1 + (int)random_below(random, MOST_AT_ONCE);
    for (int i = 0; i < count; i++)
        start(i == 1 ? world : comm, &calls[i], random, most);
    for (int i = 0; i < count; i++)
        finish(&calls[(i + rank) % count]);
    bool declined = fell_back(comm);
    if (comm != world)
        SUCCEEDS(fab_comm_free(comm));
    return declined;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    uint64_t random = strtoull(argv[1], NULL, 10);
    size_t most = strtoull(argv[2], NULL, 10) / sizeof(uint32_t);
    struct call calls[MOST_AT_ONCE];
    for (int i = 0; i < MOST_AT_ONCE; i++)
        calls[i] = (struct call){.send = allocate(most + 1, sizeof(uint32_t)),
                                 .recv = allocate(most + 1, sizeof(uint32_t))};
    fab_comm *world;
    SUCCEEDS(fab_init(NULL, &world));
    rank = fab_comm_rank(world);
    size = fab_comm_size(world);

    int rounds = 0;
    for (int after = 0, ending = 0; after < ROUNDS_AFTER; rounds++) {
        ending |= run_round(world, calls, &random, most) || access("stop", F_OK) == 0;
        SUCCEEDS(fab_allreduce(world, &ending, &ending, 1, FAB_I32, FAB_LOR, NULL));
        after += ending;
        if (rounds == 0 && rank == 0)
            CHECK(puts("running") >= 0 && fflush(stdout) == 0);
    }
    if (rank == 0)
        printf("%d rounds, then %s\n", rounds, fab_comm_last_algorithm(world));
    SUCCEEDS(fab_finalize(world));
    for (int i = 0; i < MOST_AT_ONCE; i++) {
        free(calls[i].send);
        free(calls[i].recv);
    }
    return 0;
}
