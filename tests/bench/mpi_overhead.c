/* What the MPI layer adds to a call. Run it with no launcher: on one rank nothing hides the cost.
 * Each pair does the same work through MPI and through fabcoll; the best of many rounds counts. */
#include "base/clock.h"
#include "fabcoll.h"

#include <mpi.h>
#include <stdio.h>

enum { ROUNDS = 200, REPEATS = 2000 };

#define WORLD MPI_COMM_WORLD

static fab_comm *world;
static float in[2], out[2];
static fab_request *prepared;
static MPI_Request persistent;

static void allreduce(bool mpi)
{
    if (mpi)
        MPI_Allreduce(in, out, 2, MPI_FLOAT, MPI_SUM, WORLD);
    else
        fab_allreduce(world, in, out, 2, FAB_F32, FAB_SUM, NULL);
}

static void allgather(bool mpi)
{
    if (mpi)
        MPI_Allgather(in, 2, MPI_FLOAT, out, 2, MPI_FLOAT, WORLD);
    else
        fab_allgather(world, in, out, 2, FAB_F32, NULL);
}

static void alltoall(bool mpi)
{
    if (mpi)
        MPI_Alltoall(in, 2, MPI_FLOAT, out, 2, MPI_FLOAT, WORLD);
    else
        fab_alltoall(world, in, out, 2, FAB_F32, NULL);
}

static void alltoallv(bool mpi)
{
    static const int counts[] = {2}, offsets[] = {0};
    static const size_t sizes[] = {2}, starts[] = {0};
    if (mpi)
        MPI_Alltoallv(in, counts, offsets, MPI_FLOAT, out, counts, offsets, MPI_FLOAT, WORLD);
    else
        fab_alltoallv(world, in, sizes, starts, out, sizes, starts, FAB_F32, NULL);
}

static void barrier(bool mpi)
{
    if (mpi)
        MPI_Barrier(WORLD);
    else
        fab_barrier(world, NULL);
}

static void send_and_recv(bool mpi)
{
    if (mpi) {
        MPI_Status status;
        MPI_Send(in, 2, MPI_FLOAT, 0, 0, WORLD);
        MPI_Recv(out, 2, MPI_FLOAT, 0, 0, WORLD, &status);
    } else {
        fab_envelope envelope;
        fab_send(world, in, 2, FAB_F32, 0, 0, NULL);
        fab_recv(world, out, 2, FAB_F32, 0, 0, &envelope, NULL);
    }
}

static void iallreduce_and_wait(bool mpi)
{
    if (mpi) {
        MPI_Request request;
        MPI_Iallreduce(in, out, 2, MPI_FLOAT, MPI_SUM, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        fab_request *request;
        fab_allreduce(world, in, out, 2, FAB_F32, FAB_SUM,
                      &(fab_opts){sizeof(fab_opts), .request = &request});
        fab_wait(&request);
    }
}

static void start_and_wait(bool mpi)
{
    if (mpi) {
        MPI_Start(&persistent);
        MPI_Wait(&persistent, MPI_STATUS_IGNORE);
    } else {
        fab_start(prepared);
        fab_wait(&prepared);
    }
}

static void compare(const char *name, void (*work)(bool mpi), int calls)
{
    double best[2] = {1e9, 1e9};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        int64_t start = fab_clock_now();
        for (int i = 0; i < REPEATS; i++)
            work(round % 2);
        double each = (double)(fab_clock_now() - start) / REPEATS / calls;
        best[round % 2] = each < best[round % 2] ? each : best[round % 2];
    }
    printf("| %s | %.1f | %.1f | %.1f |\n", name, best[0], best[1], best[1] - best[0]);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    fab_opts opts = {sizeof opts, .flags = FAB_PERSISTENT, .request = &prepared};
    if (fab_init(NULL, &world) != FAB_OK || fab_comm_size(world) != 1 ||
        fab_allreduce(world, in, out, 2, FAB_F32, FAB_SUM, &opts) != FAB_OK) {
        fprintf(stderr, "mpi_overhead runs as one rank. %s\n", fab_last_error());
        return 1;
    }
    MPI_Allreduce_init(in, out, 2, MPI_FLOAT, MPI_SUM, WORLD, MPI_INFO_NULL, &persistent);
    puts("| Call, 8 bytes | fabcoll, ns a call | MPI, ns a call | Added, ns |\n|---|--:|--:|--:|");
    compare("Allreduce", allreduce, 1);
    compare("Allgather", allgather, 1);
    compare("Alltoall", alltoall, 1);
    compare("Alltoallv", alltoallv, 1);
    compare("Barrier", barrier, 1);
    compare("Send, Recv", send_and_recv, 2);
    compare("Iallreduce, Wait", iallreduce_and_wait, 2);
    compare("Start, Wait", start_and_wait, 2);
    MPI_Request_free(&persistent);
    fab_finalize(world);
    return MPI_Finalize();
}
