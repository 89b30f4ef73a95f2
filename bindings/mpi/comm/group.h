/* Groups: lists of the world's ranks. They never change, so they are shared. */
#ifndef FAB_MPI_COMM_GROUP_H
#define FAB_MPI_COMM_GROUP_H

#include "bindings/mpi/base/object.h"

struct mpi_group {
    struct mpi_object object;
    int size;
    int members[];
};

int mpi_group_get(MPI_Group handle, struct mpi_group **group);

/* Empty, with room for `most` members. */
int mpi_group_create(int most, struct mpi_group **group);

/* Gives the reference to the program. */
MPI_Group mpi_group_hand_out(struct mpi_group *group);

/* This process's rank in it, or MPI_UNDEFINED. */
int mpi_group_rank(const struct mpi_group *group);

/* For each world rank its index in `members`, or MPI_UNDEFINED. The caller frees it. */
int mpi_group_invert(const int *members, int count, int **indices);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int mpi_group_compare(const int *one, int one_count, const int *other, int other_count,
                      int *result);

#endif
