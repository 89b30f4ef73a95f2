/* An ordinary MPI program.
 *
 *     fabcc mpi_hello.c -o mpi_hello && fabrun -np 4 ./mpi_hello */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int rank, size, sum, length;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_library_version(library, &length);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("rank %d of %d on %s: the ranks add up to %d\n", rank, size, library, sum);
    return MPI_Finalize();
}
