/* Groups, communicators and topologies. */
#include "tests/mpi/conformance/report.h"

#include <stdio.h>

#define WORLD MPI_COMM_WORLD

static MPI_Group everyone;

static const char *likeness(int result)
{
    return result == MPI_IDENT       ? "identical"
           : result == MPI_CONGRUENT ? "congruent"
           : result == MPI_SIMILAR   ? "similar"
                                     : "unequal";
}

static void note_list(const char *what, const int *values, int count)
{
    char text[256] = "";
    for (int i = 0, length = 0; i < count; i++)
        length += snprintf(text + length, sizeof text - length, " %d", plain(values[i]));
    note("%s:%s", what, text);
}

/* It frees the group. */
static void note_group(const char *what, MPI_Group group)
{
    int count, own, result, members[RANKS_MAX];
    MPI_Group_size(group, &count);
    MPI_Group_rank(group, &own);
    MPI_Group_compare(group, everyone, &result);
    MPI_Group_translate_ranks(group, count, (int[RANKS_MAX]){0, 1, 2, 3, 4, 5, 6, 7}, everyone,
                              members);
    note("%s: rank %d, %s, empty %d", what, plain(own), likeness(result), group == MPI_GROUP_EMPTY);
    note_list(what, members, count);
    MPI_Group_free(&group);
}

/* It uses the communicator, and frees it. */
static void note_comm(const char *what, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL) {
        note("%s: null", what);
        return;
    }
    MPI_Group group;
    int result, sum;
    MPI_Comm_compare(comm, WORLD, &result);
    MPI_Scan(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    note("%s: %s, scan %d", what, likeness(result), sum);
    MPI_Comm_group(comm, &group);
    note_group(what, group);
    MPI_Comm_free(&comm);
}

static void check_groups(void)
{
    MPI_Group falling, odd, group;
    MPI_Comm comm;
    MPI_Group_range_incl(everyone, 1, (int[][3]){{size - 1, 0, -2}}, &falling);
    MPI_Group_range_excl(everyone, 1, (int[][3]){{0, size - 1, 2}}, &odd);
    MPI_Group_union(falling, everyone, &group);
    note_group("union", group);
    MPI_Group_intersection(falling, odd, &group);
    note_group("intersection", group);
    MPI_Group_difference(everyone, falling, &group);
    note_group("difference", group);
    MPI_Group_incl(everyone, 1, &next, &group);
    note_group("incl", group);
    MPI_Group_excl(everyone, 1, &next, &group);
    note_group("excl", group);

    MPI_Comm_create(WORLD, falling, &comm);
    note_comm("create", comm);
    MPI_Comm_create(WORLD, (size - rank) % 2 ? falling : MPI_GROUP_EMPTY, &comm);
    note_comm("create from different groups", comm);
    if (rank % 2) {
        MPI_Comm_create_group(WORLD, odd, 5, &comm);
        note_comm("create_group", comm);
    }
    note_group("falling", falling);
    note_group("odd", odd);
}

static void check_intercomm(void)
{
    MPI_Comm half, both, comm;
    MPI_Group remote;
    MPI_Status status;
    int got = -1, own, others;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, !(rank % 2), 7, &both);
    MPI_Comm_dup(both, &comm);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_remote_size(comm, &others);
    int partner = own < others ? own : MPI_PROC_NULL;
    MPI_Sendrecv(&rank, 1, MPI_INT, partner, 0, &got, 1, MPI_INT,
                 own < others ? MPI_ANY_SOURCE : partner, 0, comm, &status);
    note("across: %d from %d", got, plain(status.MPI_SOURCE));
    MPI_Comm_remote_group(comm, &remote);
    note_group("remote", remote);
    MPI_Comm_free(&comm);
    MPI_Intercomm_merge(both, rank % 2 == 0, &comm);
    note_comm("merge", comm);
    MPI_Comm_free(&both);
    note_comm("half", half);
}

static void check_grid(void)
{
    int dims[2] = {0}, found[8], shape[3] = {0, 3, 0};
    MPI_Comm grid, row;
    MPI_Dims_create(360, 3, shape);
    note_list("360", shape, 3);
    MPI_Dims_create(size > 2 ? size - size % 2 : size, 2, dims);
    MPI_Cart_create(WORLD, 2, dims, (int[]){true, false}, false, &grid);
    if (grid != MPI_COMM_NULL) {
        MPI_Cart_get(grid, 2, found, found + 2, found + 4);
        note_list("grid", found, 6);
        MPI_Cart_shift(grid, 0, 3, found, found + 1);
        MPI_Cart_shift(grid, 1, 1, found + 2, found + 3);
        MPI_Cart_rank(grid, (int[]){-1, 0}, found + 4);
        MPI_Cart_coords(grid, found[4], 2, found + 5);
        note_list("shifts", found, 7);
        MPI_Cart_sub(grid, (int[]){true, false}, &row);
        note_comm("row", row);
    }
    note_comm("grid", grid);
}

static void check_graphs(void)
{
    int index[RANKS_MAX], edges[2 * RANKS_MAX], found[7];
    MPI_Comm graph;
    for (int i = 0; i < size; i++) {
        index[i] = 2 * (i + 1);
        edges[2 * i] = (i + 1) % size;
        edges[2 * i + 1] = (i + size - 1) % size;
    }
    MPI_Graph_create(WORLD, size, index, edges, false, &graph);
    MPI_Graphdims_get(graph, found, found + 1);
    MPI_Graph_neighbors(graph, next, 2, found + 2);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, found + 4, 1, MPI_INT, graph);
    note_list("graph", found, 6);
    MPI_Comm_free(&graph);

    /* Each rank tells of the edge that leaves the next. */
    MPI_Dist_graph_create(WORLD, 1, &next, (int[]){1}, &rank, (int[]){10 + rank}, MPI_INFO_NULL,
                          false, &graph);
    MPI_Dist_graph_neighbors_count(graph, found, found + 1, found + 2);
    MPI_Dist_graph_neighbors(graph, 1, found + 3, found + 4, 1, found + 5, found + 6);
    note_list("distributed", found, 7);
    MPI_Comm_free(&graph);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &size, 1, &next, &size, MPI_INFO_NULL,
                                   false, &graph);
    MPI_Neighbor_alltoall(&rank, 1, MPI_INT, found, 1, MPI_INT, graph);
    note_list("adjacent", found, 1);
    MPI_Comm_free(&graph);
}

void check_communicators(void)
{
    MPI_Comm comm;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Comm_dup(WORLD, &comm);
    note_comm("dup", comm);
    MPI_Comm_idup(MPI_COMM_SELF, &comm, &pending);
    finish_pending();
    note_comm("idup", comm);
    MPI_Comm_split(WORLD, rank == 1 ? MPI_UNDEFINED : rank % 2, -rank / 3, &comm);
    note_comm("split", comm);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
    note_comm("split_type", comm);
    check_groups();
    if (size > 1)
        check_intercomm();
    check_grid();
    check_graphs();
    MPI_Group_free(&everyone);
}
