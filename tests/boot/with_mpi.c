/* Shares a process with MPI, and so shares libpmix.
 *
 *     with_mpi STEPS
 *
 * Each letter is a step: M starts MPI and m ends it; F starts fabcoll by its launcher, C by a
 * callback with the ranks reversed, and f ends it. After each step, whichever are open must sum. */
#include "fabcoll.h"

#include <err.h>
#include <mpi.h>
#include <stdio.h>

static fab_comm *world;
static int rank, size;

static void check(fab_status status)
{
    if (status != FAB_OK)
        errx(1, "%s", fab_last_error());
}

static int gather(const void *mine, void *all, size_t bytes, void *comm)
{
    return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, *(MPI_Comm *)comm);
}

static void start_by_callback(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    fab_config *config = NULL;
    check(fab_config_create(&config));
    check(fab_config_set_bootstrap(config, size - 1 - rank, size, gather, &reversed));
    check(fab_init(config, &world));
    fab_config_free(config);
    MPI_Comm_free(&reversed);
    if (fab_comm_rank(world) != size - 1 - rank)
        errx(1, "the launcher won over the callback");
}

static void take_step(char step)
{
    if (step == 'M') {
        MPI_Init(NULL, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    } else if (step == 'm') {
        MPI_Finalize();
    } else if (step == 'F') {
        check(fab_init(NULL, &world));
        rank = fab_comm_rank(world);
        size = fab_comm_size(world);
    } else if (step == 'C') {
        start_by_callback();
    } else {
        check(fab_finalize(world));
        world = NULL;
    }
}

int main(int argc, char **argv)
{
    bool mpi = false;
    for (const char *step = argc > 1 ? argv[1] : ""; *step; step++) {
        take_step(*step);
        mpi = *step == 'M' || (mpi && *step != 'm');
        int right = size * (size - 1) / 2, ours = right, theirs = right;
        if (world)
            check(fab_allreduce(world, &rank, &ours, 1, FAB_I32, FAB_SUM, NULL));
        if (mpi)
            MPI_Allreduce(&rank, &theirs, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (ours != right || theirs != right)
            errx(1, "after %c, the sums are %d and %d, not %d", *step, ours, theirs, right);
    }
    printf("rank %d of %d\n", rank, size);
    return 0;
}
