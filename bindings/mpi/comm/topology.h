/* Virtual topologies. Ranks are never reordered. */
#ifndef FAB_MPI_COMM_TOPOLOGY_H
#define FAB_MPI_COMM_TOPOLOGY_H

#include "bindings/mpi/comm/create.h"

/* All lists lie in `numbers`. */
struct mpi_topology {
    struct mpi_object object;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */
    int in_degree, out_degree;
    int *sources, *destinations; /* this rank's */

    int length; /* a grid's dimensions, or a graph's nodes */
    int *dims, *periods;
    int *index, *edges;
    int *source_weights, *destination_weights; /* NULL if it has none */
    int *unused;
    int numbers[];
};

/* With room for this rank's neighbors, and for `more` numbers. */
int mpi_topology_create(int kind, int in_degree, int out_degree, size_t more,
                        struct mpi_topology **topology);

/* Takes `count` of those numbers, and fills them from `values` unless that is NULL. */
int *mpi_topology_take(struct mpi_topology *topology, const int *values, int count);

/* Makes a communicator of the ranks with this color, which takes over the topology. */
int mpi_topology_apply(const struct mpi_comm *parent, int color, struct mpi_topology *topology,
                       MPI_Comm *newcomm);

int mpi_topology_get(MPI_Comm handle, int kind, struct mpi_comm **comm);

/* Copies as many of `count` as fit in `room`. */
int mpi_topology_read(int *into, int room, const int *values, int count);

#endif
