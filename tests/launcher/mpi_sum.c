/* Starts, sums the ranks' numbers and exits: sum.c, written for MPI. */
#include "tests/launcher/memory.h"

#include <mpi.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    int rank, size;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long long mine = rank + 1, sum = 0;
    MPI_Allreduce(&mine, &sum, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (report_memory(rank))
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (sum != (long long)size * (size + 1) / 2)
        return 1;
    if (rank == 0)
        printf("ok %d\n", size);
    return 0;
}
