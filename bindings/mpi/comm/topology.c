#include "bindings/mpi/comm/topology.h"

int mpi_topology_create(int kind, int in_degree, int out_degree, size_t more,
                        struct mpi_topology **topology)
{
    struct mpi_topology *made =
        calloc(1, sizeof *made + (more + in_degree + out_degree) * sizeof(int));
    if (!made)
        return mpi_fail_memory("a topology");
    *made = (struct mpi_topology){NEW_OBJECT(KIND_TOPOLOGY), kind, in_degree, out_degree,
                                  .unused = made->numbers};
    made->sources = mpi_topology_take(made, NULL, in_degree);
    made->destinations = mpi_topology_take(made, NULL, out_degree);
    *topology = made;
    return MPI_SUCCESS;
}

int *mpi_topology_take(struct mpi_topology *topology, const int *values, int count)
{
    int *list = topology->unused;
    topology->unused += count;
    for (int i = 0; values && i < count; i++)
        list[i] = values[i];
    return list;
}

int mpi_topology_apply(const struct mpi_comm *parent, int color, struct mpi_topology *topology,
                       MPI_Comm *newcomm)
{
    int error = mpi_comm_split(parent, color, 0, newcomm);
    if (!error && *newcomm != MPI_COMM_NULL)
        error =
            mpi_comm_keep_unless(mpi_comm_set_topology(mpi_comm_at(*newcomm), topology), newcomm);
    mpi_release(&topology->object);
    return error;
}

int mpi_topology_get(MPI_Comm handle, int kind, struct mpi_comm **comm)
{
    TRY(mpi_comm_get(handle, comm));
    if ((*comm)->topology && (*comm)->topology->kind == kind)
        return MPI_SUCCESS;
    return mpi_fail(MPI_ERR_TOPOLOGY, "the communicator has no %s topology",
                    kind == MPI_CART    ? "Cartesian"
                    : kind == MPI_GRAPH ? "graph"
                                        : "distributed graph");
}

int mpi_topology_read(int *into, int room, const int *values, int count)
{
    if (room < 0 || (!into && room > 0 && count > 0))
        return mpi_fail(MPI_ERR_ARG, "an array is null, or its length is negative");
    for (int i = 0; i < count && i < room; i++)
        into[i] = values[i];
    return MPI_SUCCESS;
}

FUNCTION(Topo_test, MPI_Comm comm, int *status)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, GIVEN(status));
    *status = self->topology ? self->topology->kind : MPI_UNDEFINED;
    return MPI_SUCCESS;
}
