/* The few MPI calls that yardstick.c makes, on fabcoll's public interface. Not an MPI library. */
#ifndef FAB_TESTS_BENCH_SHIM_MPI_H
#define FAB_TESTS_BENCH_SHIM_MPI_H

#include "base/clock.h"
#include "fabcoll.h"

#include <stdio.h>
#include <stdlib.h>

static fab_comm *MPI_COMM_WORLD;

/* As under MPI's default error handler, a failure ends the job. */
static inline int shim_check(fab_status status)
{
    if (status != FAB_OK) {
        fprintf(stderr, "%s\n", fab_last_error());
        exit(1);
    }
    return 0;
}

#define MPI_FLOAT  FAB_F32
#define MPI_DOUBLE FAB_F64
#define MPI_SUM    FAB_SUM
#define MPI_MAX    FAB_MAX

#define MPI_Init(argc, argv)      shim_check(fab_init(NULL, &MPI_COMM_WORLD))
#define MPI_Finalize()            shim_check(fab_finalize(MPI_COMM_WORLD))
#define MPI_Abort(comm, status)   exit(status)
#define MPI_Comm_rank(comm, rank) (*(rank) = fab_comm_rank(comm))
#define MPI_Comm_size(comm, size) (*(size) = fab_comm_size(comm))
#define MPI_Wtime()               ((double)fab_clock_now() / FAB_SECOND)
#define MPI_Barrier(comm)         shim_check(fab_barrier(comm, NULL))

#define MPI_Allreduce(send, recv, count, type, op, comm)                                           \
    shim_check(fab_allreduce(comm, send, recv, count, type, op, NULL))
#define MPI_Allgather(send, count, type, recv, recv_count, recv_type, comm)                        \
    shim_check(fab_allgather(comm, send, recv, count, type, NULL))
#define MPI_Alltoall(send, count, type, recv, recv_count, recv_type, comm)                         \
    shim_check(fab_alltoall(comm, send, recv, count, type, NULL))

#endif
