/* Graphs that every rank knows whole, and those of which each knows its own edges. */
#include "bindings/mpi/comm/topology.h"

static int check_ranks(const int *ranks, int count, int size)
{
    TRY(NOT_NEGATIVE(MPI_ERR_ARG, count));
    for (int i = 0; i < count; i++) {
        TRY(GIVEN(ranks));
        if (ranks[i] < 0 || ranks[i] >= size)
            return mpi_fail(MPI_ERR_RANK, "an edge has %d, but the ranks are 0 to %d", ranks[i],
                            size - 1);
    }
    return MPI_SUCCESS;
}

static int edges_before(const int *index, int node)
{
    return node > 0 ? index[node - 1] : 0;
}

static int check_graph(const struct mpi_comm *comm, int nodes, const int *index, const int *edges)
{
    if (nodes < 0 || nodes > comm->size)
        return mpi_fail(MPI_ERR_ARG, "%d ranks cannot be %d nodes", comm->size, nodes);
    for (int node = 0; node < nodes; node++) {
        TRY(GIVEN(index));
        if (index[node] < edges_before(index, node))
            return mpi_fail(MPI_ERR_ARG, "the index falls at node %d", node);
    }
    return check_ranks(edges, edges_before(index, nodes), nodes);
}

static void set_neighbors(struct mpi_topology *graph, const int *sources, const int *destinations)
{
    for (int i = 0; i < graph->in_degree; i++)
        graph->sources[i] = sources[i];
    for (int i = 0; i < graph->out_degree; i++)
        graph->destinations[i] = destinations[i];
}

FUNCTION(Graph_create, MPI_Comm comm, int nnodes, const int index[], const int edges[], int reorder,
         MPI_Comm *comm_graph)
{
    struct mpi_comm *self;
    struct mpi_topology *graph;
    (void)reorder;
    ENSURE_ON(comm, mpi_comm_get_intra(comm, &self));
    ENSURE_ON(comm, check_graph(self, nnodes, index, edges));
    bool member = self->rank < nnodes;
    int count = edges_before(index, nnodes), first = member ? edges_before(index, self->rank) : 0;
    int degree = member ? index[self->rank] - first : 0;
    ENSURE_ON(comm, mpi_topology_create(MPI_GRAPH, degree, degree, (size_t)nnodes + count, &graph));
    graph->length = nnodes;
    graph->index = mpi_topology_take(graph, index, nnodes);
    graph->edges = mpi_topology_take(graph, edges, count);
    set_neighbors(graph, graph->edges + first, graph->edges + first);
    return RAISE_ON(comm, mpi_topology_apply(self, member ? 0 : MPI_UNDEFINED, graph, comm_graph));
}

FUNCTION(Graph_map, MPI_Comm comm, int nnodes, const int index[], const int edges[], int *newrank)
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_comm_get_intra(comm, &self));
    ENSURE_ON(comm, check_graph(self, nnodes, index, edges));
    ENSURE_ON(comm, GIVEN(newrank));
    *newrank = self->rank < nnodes ? self->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

FUNCTION(Graphdims_get, MPI_Comm comm, int *nnodes, int *nedges)
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_GRAPH, &self));
    ENSURE_ON(comm, GIVEN(nnodes && nedges));
    *nnodes = self->size;
    *nedges = edges_before(self->topology->index, self->size);
    return MPI_SUCCESS;
}

FUNCTION(Graph_get, MPI_Comm comm, int maxindex, int maxedges, int index[], int edges[])
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_GRAPH, &self));
    const struct mpi_topology *graph = self->topology;
    ENSURE_ON(comm, mpi_topology_read(index, maxindex, graph->index, self->size));
    return RAISE_ON(comm, mpi_topology_read(edges, maxedges, graph->edges,
                                            edges_before(graph->index, self->size)));
}

static int find_edges(MPI_Comm comm, int rank, const int **edges, int *count)
{
    struct mpi_comm *self;
    TRY(mpi_topology_get(comm, MPI_GRAPH, &self));
    TRY(check_ranks(&rank, 1, self->size));
    TRY(GIVEN(count));
    int first = edges_before(self->topology->index, rank);
    *edges = self->topology->edges + first;
    *count = self->topology->index[rank] - first;
    return MPI_SUCCESS;
}

FUNCTION(Graph_neighbors_count, MPI_Comm comm, int rank, int *nneighbors)
{
    const int *edges;
    return RAISE_ON(comm, find_edges(comm, rank, &edges, nneighbors));
}

FUNCTION(Graph_neighbors, MPI_Comm comm, int rank, int maxneighbors, int neighbors[])
{
    const int *edges;
    int count;
    ENSURE_ON(comm, find_edges(comm, rank, &edges, &count));
    return RAISE_ON(comm, mpi_topology_read(neighbors, maxneighbors, edges, count));
}

/* ---- Distributed graphs ---- */

static int check_edges(const struct mpi_comm *comm, const int *ranks, const int *weights, int count)
{
    if (count > 0 && (!weights || weights == MPI_WEIGHTS_EMPTY))
        return mpi_fail(MPI_ERR_ARG, "there are edges, but no weights");
    return check_ranks(ranks, count, comm->size);
}

static int create_distributed(int in_degree, int out_degree, bool weighted,
                              struct mpi_topology **graph)
{
    TRY(mpi_topology_create(MPI_DIST_GRAPH, in_degree, out_degree, (size_t)in_degree + out_degree,
                            graph));
    if (weighted) {
        (*graph)->source_weights = mpi_topology_take(*graph, NULL, in_degree);
        (*graph)->destination_weights = mpi_topology_take(*graph, NULL, out_degree);
    }
    return MPI_SUCCESS;
}

FUNCTION(Dist_graph_create_adjacent, MPI_Comm comm, int indegree, const int sources[],
         const int sourceweights[], int outdegree, const int destinations[],
         const int destweights[], MPI_Info info, int reorder, MPI_Comm *comm_dist_graph)
{
    struct mpi_comm *self;
    struct mpi_topology *graph;
    bool weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;
    (void)info, (void)reorder;
    ENSURE_ON(comm, mpi_comm_get_intra(comm, &self));
    ENSURE_ON(comm, check_edges(self, sources, sourceweights, indegree));
    ENSURE_ON(comm, check_edges(self, destinations, destweights, outdegree));
    ENSURE_ON(comm, create_distributed(indegree, outdegree, weighted, &graph));
    set_neighbors(graph, sources, destinations);
    for (int i = 0; weighted && i < indegree; i++)
        graph->source_weights[i] = sourceweights[i];
    for (int i = 0; weighted && i < outdegree; i++)
        graph->destination_weights[i] = destweights[i];
    return RAISE_ON(comm, mpi_topology_apply(self, 0, graph, comm_dist_graph));
}

/* An edge, as it is sent to the rank at one of its ends. */
struct end {
    int rank, other, weight, incoming;
};

static int by_rank(const void *a, const void *b)
{
    const struct end *left = a, *right = b;
    return left->rank != right->rank ? left->rank - right->rank : left->other - right->other;
}

/* Replaces `*ends` by this rank's own. `bytes` is zeroed room for two numbers a rank. */
static int deliver(const struct mpi_comm *comm, struct end **ends, size_t *count, size_t *bytes)
{
    size_t *incoming = bytes + comm->size, total = 0;
    qsort(*ends, *count, sizeof **ends, by_rank);
    for (size_t i = 0; i < *count; i++)
        bytes[(*ends)[i].rank] += sizeof **ends;
    TRY(mpi_from_fab(fab_alltoall(comm->fab, bytes, incoming, sizeof *bytes, FAB_U8, NULL)));
    for (int rank = 0; rank < comm->size; rank++)
        total += incoming[rank];
    struct end *own = calloc(1, total + sizeof *own);
    if (!own)
        return mpi_fail_memory("a graph's edges");
    fab_status status =
        fab_alltoallv(comm->fab, *ends, bytes, NULL, own, incoming, NULL, FAB_U8, NULL);
    free(*ends);
    *ends = own;
    *count = total / sizeof *own;
    return mpi_from_fab(status);
}

static int assemble(const struct end *ends, size_t count, bool weighted, struct mpi_topology **made)
{
    int in = 0, out = 0;
    for (size_t i = 0; i < count; i++)
        in += ends[i].incoming;
    TRY(create_distributed(in, (int)count - in, weighted, made));
    struct mpi_topology *graph = *made;
    in = 0;
    for (const struct end *end = ends; end < ends + count; end++) {
        int index = end->incoming ? in++ : out++;
        (end->incoming ? graph->sources : graph->destinations)[index] = end->other;
        if (weighted)
            (end->incoming ? graph->source_weights : graph->destination_weights)[index] =
                end->weight;
    }
    return MPI_SUCCESS;
}

static int gather_graph(const struct mpi_comm *comm, int n, const int *sources, const int *degrees,
                        const int *destinations, const int *weights, struct mpi_topology **graph)
{
    int edges = 0;
    TRY(check_ranks(sources, n, comm->size));
    for (int i = 0; i < n; i++)
        if (!degrees || degrees[i] < 0 || __builtin_add_overflow(edges, degrees[i], &edges))
            return mpi_fail(MPI_ERR_ARG, "degree %d is missing or out of range", i);
    TRY(check_edges(comm, destinations, weights, edges));

    size_t count = 0, *bytes = calloc(2 * (size_t)comm->size, sizeof *bytes);
    struct end *ends = calloc(2 * (size_t)edges + 1, sizeof *ends);
    for (int i = 0; ends && i < n; i++) {
        for (int j = 0; j < degrees[i]; j++, count += 2) {
            int to = destinations[count / 2],
                weight = weights == MPI_UNWEIGHTED ? 1 : weights[count / 2];
            ends[count] = (struct end){sources[i], to, weight, false};
            ends[count + 1] = (struct end){to, sources[i], weight, true};
        }
    }
    int error =
        ends && bytes ? deliver(comm, &ends, &count, bytes) : mpi_fail_memory("a graph's edges");
    if (!error)
        error = assemble(ends, count, weights != MPI_UNWEIGHTED, graph);
    free(ends);
    free(bytes);
    return error;
}

FUNCTION(Dist_graph_create, MPI_Comm comm, int n, const int sources[], const int degrees[],
         const int destinations[], const int weights[], MPI_Info info, int reorder,
         MPI_Comm *comm_dist_graph)
{
    struct mpi_comm *self;
    struct mpi_topology *graph;
    (void)info, (void)reorder;
    ENSURE_ON(comm, mpi_comm_get_intra(comm, &self));
    ENSURE_ON(comm, gather_graph(self, n, sources, degrees, destinations, weights, &graph));
    return RAISE_ON(comm, mpi_topology_apply(self, 0, graph, comm_dist_graph));
}

FUNCTION(Dist_graph_neighbors_count, MPI_Comm comm, int *indegree, int *outdegree, int *weighted)
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_DIST_GRAPH, &self));
    ENSURE_ON(comm, GIVEN(indegree && outdegree && weighted));
    *indegree = self->topology->in_degree;
    *outdegree = self->topology->out_degree;
    *weighted = self->topology->source_weights != NULL;
    return MPI_SUCCESS;
}

FUNCTION(Dist_graph_neighbors, MPI_Comm comm, int maxindegree, int sources[], int sourceweights[],
         int maxoutdegree, int destinations[], int destweights[])
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_DIST_GRAPH, &self));
    const struct mpi_topology *graph = self->topology;
    ENSURE_ON(comm, mpi_topology_read(sources, maxindegree, graph->sources, graph->in_degree));
    ENSURE_ON(comm, mpi_topology_read(destinations, maxoutdegree, graph->destinations,
                                      graph->out_degree));
    if (graph->source_weights && sourceweights != MPI_UNWEIGHTED)
        ENSURE_ON(comm, mpi_topology_read(sourceweights, maxindegree, graph->source_weights,
                                          graph->in_degree));
    if (graph->source_weights && destweights != MPI_UNWEIGHTED)
        ENSURE_ON(comm, mpi_topology_read(destweights, maxoutdegree, graph->destination_weights,
                                          graph->out_degree));
    return MPI_SUCCESS;
}
