/* Jobs for fabinfo and FABCOLL_TRACE to look at.
 *
 *     actor hold RANK...   after 5 calls those ranks compute, until the file "go" exists
 *     actor halves RANK    the same, on the communicator of its half of the ranks
 *     actor circle         each rank waits for a message from the next
 *     actor dawdle RANK    that rank is 20 ms late for each of 10 calls; then calls overlap
 *     actor differ         the last rank's count is wrong in the sixth call
 *     actor many COUNT     so many barriers
 */
#include "fabcoll.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static fab_comm *world;
static int rank, size;
static float values[2];

static void check(fab_status status)
{
    if (status == FAB_OK)
        return;
    printf("rank %d: %s\n", rank, fab_last_error());
    if (world)
        fab_finalize(world);
    exit(1);
}

static bool is_named(char **ranks)
{
    while (*ranks && strtol(*ranks, NULL, 10) != rank)
        ranks++;
    return *ranks != NULL;
}

static void reduce(fab_comm *comm, size_t count)
{
    check(fab_allreduce(comm, values, values, count, FAB_F32, FAB_SUM, NULL));
}

/* The child stands for a data loader, which inherits the rank's descriptors. */
static void hold(fab_comm *comm, bool late)
{
    for (int call = 0; call < 5; call++)
        reduce(comm, 1);
    if (late) {
        pid_t child = fork();
        while (access("go", F_OK) != 0)
            usleep(10000);
        if (child == 0)
            _exit(0);
    }
    reduce(comm, 2);
}

static void dawdle(bool late)
{
    for (int call = 0; call < 10; call++) {
        usleep(late ? 20000 : 0);
        reduce(world, 1);
    }
    fab_request *requests[2];
    fab_opts opts = FAB_OPTS_INIT;
    opts.request = &requests[0];
    check(fab_recv(world, &values[0], 1, FAB_F32, (rank + 1) % size, 7, NULL, &opts));
    check(fab_barrier(world, NULL));
    opts.request = &requests[1];
    check(fab_send(world, &values[1], 1, FAB_F32, (rank + size - 1) % size, 7, &opts));
    check(fab_wait(&requests[0]));
    check(fab_wait(&requests[1]));
}

int main(int count, char **arguments)
{
    const char *play = count > 1 ? arguments[1] : "";
    check(fab_init(NULL, &world));
    rank = fab_comm_rank(world);
    size = fab_comm_size(world);
    if (strcmp(play, "hold") == 0) {
        hold(world, is_named(arguments + 2));
    } else if (strcmp(play, "halves") == 0) {
        fab_comm *half;
        check(fab_comm_split(world, rank % 2, rank, &half));
        hold(half, is_named(arguments + 2));
    } else if (strcmp(play, "circle") == 0) {
        check(fab_recv(world, values, 1, FAB_F32, (rank + 1) % size, 0, NULL, NULL));
    } else if (strcmp(play, "dawdle") == 0) {
        dawdle(is_named(arguments + 2));
    } else if (strcmp(play, "differ") == 0) {
        for (int call = 1; call <= 6; call++)
            reduce(world, call == 6 && rank == size - 1 ? 2 : 1);
    } else if (strcmp(play, "many") == 0 && count > 2) {
        for (long calls = strtol(arguments[2], NULL, 10); calls > 0; calls--)
            check(fab_barrier(world, NULL));
    }
    return fab_finalize(world) != FAB_OK;
}
