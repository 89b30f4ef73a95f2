/* One AllReduce in place, after the file `go` has appeared. The test sees to it that the last rank
 * never gets the aggregator's result. The others do, and then wipe their buffers, free the
 * communicator, and stay out of the library until the last rank has finished too. */
#include "tests/collectives/check.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 2500 }; /* several fragments of a rescue, but within TCP's first window */

static void await_file(const char *name)
{
    for (int tries = 0; access(name, F_OK) != 0; tries++) {
        CHECK(tries < 6000);
        usleep(10000);
    }
}

static void create_file(const char *name, int rank)
{
    char path[32];
    snprintf(path, sizeof path, "%s.%d", name, rank);
    FILE *file = fopen(path, "w");
    CHECK(file && fclose(file) == 0);
}

int main(void)
{
    static int32_t data[COUNT];
    fab_comm *world, *comm;
    SUCCEEDS(fab_init(NULL, &world));
    int rank = fab_comm_rank(world), size = fab_comm_size(world);
    SUCCEEDS(fab_comm_dup(world, &comm));
    SUCCEEDS(fab_barrier(comm, NULL));
    create_file("ready", rank);
    await_file("go");

    for (int i = 0; i < COUNT; i++)
        data[i] = i + rank;
    SUCCEEDS(fab_allreduce(comm, data, data, COUNT, FAB_I32, FAB_SUM, NULL));
    for (int i = 0; i < COUNT; i++)
        CHECK(data[i] == size * i + size * (size - 1) / 2);
    CHECK(strcmp(fab_comm_last_algorithm(comm), "innetwork") == 0);
    memset(data, 0xee, sizeof data);
    SUCCEEDS(fab_comm_free(comm));
    create_file("finished", rank);
    await_file("leave");
    SUCCEEDS(fab_finalize(world));
    return 0;
}
