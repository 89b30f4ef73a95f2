/* Error handlers, and ending the job. */
#ifndef FAB_MPI_COMM_HANDLER_H
#define FAB_MPI_COMM_HANDLER_H

#include "bindings/mpi/comm/comm.h"

int mpi_handler_check(MPI_Errhandler handler);
void mpi_handler_replace(struct mpi_comm *comm, MPI_Errhandler handler);

#endif
