/* Making communicators from others. A new one has its parent's error handler. */
#ifndef FAB_MPI_COMM_CREATE_H
#define FAB_MPI_COMM_CREATE_H

#include "bindings/mpi/comm/comm.h"

/* Keeps apart the subsets that different functions make. */
enum mpi_purpose { FOR_ALL, FOR_GROUP, FOR_NAMED_GROUP, FOR_LEADERS, FOR_INTERCOMM };

static inline uint64_t mpi_label(enum mpi_purpose purpose, uint32_t tag)
{
    return (uint64_t)purpose << 32 | tag;
}

/* Of `count` ranks of `parent->fab`, which alone call this. `boundary` is as in mpi_comm_init(). */
int mpi_comm_subset(const struct mpi_comm *parent, const int *ranks, int count, int boundary,
                    uint64_t label, MPI_Comm *newcomm);

int mpi_comm_split(const struct mpi_comm *parent, int color, int key, MPI_Comm *newcomm);
int mpi_comm_dup(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm);

/* Takes a reference of its own. All ranks call it, straight after making `comm`. */
int mpi_comm_set_topology(struct mpi_comm *comm, struct mpi_topology *topology);

/* If `error` is one, frees the new communicator. Returns `error`. */
int mpi_comm_keep_unless(int error, MPI_Comm *newcomm);

#endif
