/* Neighborhood collectives, as one message along each edge. Each call has tags of its own. */
#include "bindings/mpi/collective/collective.h"
#include "bindings/mpi/comm/topology.h"

static int stage(struct mpi_request *call, const struct mpi_blocks *blocks, const int *ranks,
                 int count, enum mpi_use use, struct mpi_span *spans)
{
    for (int i = 0; i < count; i++) {
        struct mpi_data data;
        if (ranks[i] == MPI_PROC_NULL)
            continue;
        TRY(mpi_block_describe(blocks, i, &data));
        TRY(mpi_stage_data(call, &data, use, &spans[i]));
    }
    return MPI_SUCCESS;
}

int mpi_neighbor_exchange(struct mpi_request *call, const struct mpi_blocks *send,
                          const struct mpi_blocks *recv)
{
    struct mpi_comm *comm = call->comm;
    const struct mpi_topology *topology = comm->topology;
    if (!topology)
        return mpi_fail(MPI_ERR_TOPOLOGY, "the communicator has no topology");
    int edges = topology->in_degree + topology->out_degree;
    struct mpi_span *in, *out;
    TRY(mpi_reserve_parts(call, edges));
    TRY(mpi_scratch(call, edges * sizeof *in, &in));
    out = in + topology->in_degree;
    TRY(stage(call, recv, topology->sources, topology->in_degree, WRITTEN, in));
    TRY(stage(call, send, topology->destinations, topology->out_degree, READ, out));

    /* In a grid both neighbors may be one rank, and what goes up must arrive from below. */
    int tag = (int)(2 * comm->neighbor_calls++ & INT_MAX), sided = topology->kind == MPI_CART;
    for (int i = 0; i < topology->in_degree; i++)
        if (topology->sources[i] != MPI_PROC_NULL)
            TRY(mpi_from_fab(fab_recv(comm->neighbors, in[i].at, in[i].bytes, FAB_U8,
                                      topology->sources[i], tag + (~i & sided), NULL,
                                      mpi_part(call))));
    for (int i = 0; i < topology->out_degree; i++)
        if (topology->destinations[i] != MPI_PROC_NULL)
            TRY(mpi_from_fab(fab_send(comm->neighbors, out[i].at, out[i].bytes, FAB_U8,
                                      topology->destinations[i], tag + (i & sided),
                                      mpi_part(call))));
    return MPI_SUCCESS;
}
