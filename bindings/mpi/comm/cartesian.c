/* Grids. The last dimension runs fastest. */
#include "bindings/mpi/comm/topology.h"

static int stride_of(const struct mpi_topology *grid, int dimension)
{
    int stride = 1;
    for (int i = dimension + 1; i < grid->length; i++)
        stride *= grid->dims[i];
    return stride;
}

static int coordinate_of(const struct mpi_topology *grid, int rank, int dimension)
{
    return rank / stride_of(grid, dimension) % grid->dims[dimension];
}

static int shift(const struct mpi_topology *grid, int rank, int dimension, int64_t steps)
{
    int length = grid->dims[dimension], from = coordinate_of(grid, rank, dimension);
    int to = (int)(((from + steps) % length + length) % length);
    if (!grid->periods[dimension] && to != from + steps)
        return MPI_PROC_NULL;
    return rank + (to - from) * stride_of(grid, dimension);
}

static int count_nodes(const struct mpi_comm *comm, int ndims, const int *dims, const int *periods,
                       int *nodes)
{
    TRY(NOT_NEGATIVE(MPI_ERR_DIMS, ndims));
    TRY(ndims > 0 ? GIVEN(dims && periods) : MPI_SUCCESS);
    *nodes = 1;
    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 1)
            return mpi_fail(MPI_ERR_DIMS, "dimension %d has length %d", i, dims[i]);
        if (dims[i] > comm->size / *nodes)
            return mpi_fail(MPI_ERR_ARG, "the grid needs more than the %d ranks", comm->size);
        *nodes *= dims[i];
    }
    return MPI_SUCCESS;
}

/* Of the dimensions that `kept` names, or all if it is NULL. It has no neighbors yet. */
static int create_grid(int ndims, const int *dims, const int *periods, const int *kept,
                       struct mpi_topology **made)
{
    TRY(mpi_topology_create(MPI_CART, 2 * ndims, 2 * ndims, 2 * (size_t)ndims, made));
    struct mpi_topology *grid = *made;
    grid->dims = mpi_topology_take(grid, NULL, ndims);
    grid->periods = mpi_topology_take(grid, NULL, ndims);
    for (int i = 0; i < ndims; i++) {
        if (kept && !kept[i])
            continue;
        grid->dims[grid->length] = dims[i];
        grid->periods[grid->length++] = periods[i] != 0;
    }
    grid->in_degree = grid->out_degree = 2 * grid->length;
    return MPI_SUCCESS;
}

static void find_neighbors(struct mpi_topology *grid, int rank)
{
    for (int i = 0; i < grid->in_degree; i++)
        grid->sources[i] = grid->destinations[i] = shift(grid, rank, i / 2, i % 2 ? 1 : -1);
}

FUNCTION(Cart_create, MPI_Comm comm, int ndims, const int dims[], const int periods[], int reorder,
         MPI_Comm *comm_cart)
{
    struct mpi_comm *self;
    struct mpi_topology *grid;
    int nodes;
    (void)reorder;
    ENSURE_ON(comm, mpi_comm_get_intra(comm, &self));
    ENSURE_ON(comm, count_nodes(self, ndims, dims, periods, &nodes));
    ENSURE_ON(comm, create_grid(ndims, dims, periods, NULL, &grid));
    find_neighbors(grid, self->rank);
    return RAISE_ON(
        comm, mpi_topology_apply(self, self->rank < nodes ? 0 : MPI_UNDEFINED, grid, comm_cart));
}

FUNCTION(Cart_sub, MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm)
{
    struct mpi_comm *self;
    struct mpi_topology *part;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_CART, &self));
    const struct mpi_topology *grid = self->topology;
    int color = 0, rank = 0;
    for (int i = 0; i < grid->length; i++) {
        ENSURE_ON(comm, GIVEN(remain_dims));
        int *number = remain_dims[i] ? &rank : &color;
        *number = *number * grid->dims[i] + coordinate_of(grid, self->rank, i);
    }
    ENSURE_ON(comm, create_grid(grid->length, grid->dims, grid->periods, remain_dims, &part));
    find_neighbors(part, rank);
    return RAISE_ON(comm, mpi_topology_apply(self, color, part, newcomm));
}

FUNCTION(Cart_map, MPI_Comm comm, int ndims, const int dims[], const int periods[], int *newrank)
{
    struct mpi_comm *self;
    int nodes;
    ENSURE_ON(comm, mpi_comm_get_intra(comm, &self));
    ENSURE_ON(comm, count_nodes(self, ndims, dims, periods, &nodes));
    ENSURE_ON(comm, GIVEN(newrank));
    *newrank = self->rank < nodes ? self->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

FUNCTION(Cartdim_get, MPI_Comm comm, int *ndims)
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_CART, &self));
    ENSURE_ON(comm, GIVEN(ndims));
    *ndims = self->topology->length;
    return MPI_SUCCESS;
}

static int read_coordinates(const struct mpi_comm *comm, int rank, int maxdims, int *coords)
{
    if (rank < 0 || rank >= comm->size)
        return mpi_fail(MPI_ERR_RANK, "%d is no rank in a grid of %d", rank, comm->size);
    if (maxdims < comm->topology->length)
        return mpi_fail(MPI_ERR_ARG, "the grid has more than %d dimensions", maxdims);
    for (int i = 0; i < comm->topology->length; i++) {
        TRY(GIVEN(coords));
        coords[i] = coordinate_of(comm->topology, rank, i);
    }
    return MPI_SUCCESS;
}

FUNCTION(Cart_coords, MPI_Comm comm, int rank, int maxdims, int coords[])
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_CART, &self));
    return RAISE_ON(comm, read_coordinates(self, rank, maxdims, coords));
}

FUNCTION(Cart_get, MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[])
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_CART, &self));
    const struct mpi_topology *grid = self->topology;
    ENSURE_ON(comm, mpi_topology_read(dims, maxdims, grid->dims, grid->length));
    ENSURE_ON(comm, mpi_topology_read(periods, maxdims, grid->periods, grid->length));
    return RAISE_ON(comm, read_coordinates(self, self->rank, maxdims, coords));
}

FUNCTION(Cart_rank, MPI_Comm comm, const int coords[], int *rank)
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_CART, &self));
    ENSURE_ON(comm, GIVEN(rank));
    int found = 0;
    for (int i = 0; i < self->topology->length; i++) {
        ENSURE_ON(comm, GIVEN(coords));
        if ((found = shift(self->topology, found, i, coords[i])) == MPI_PROC_NULL)
            return RAISE_ON(comm,
                            mpi_fail(MPI_ERR_ARG, "%d is outside dimension %d", coords[i], i));
    }
    *rank = found;
    return MPI_SUCCESS;
}

FUNCTION(Cart_shift, MPI_Comm comm, int direction, int disp, int *rank_source, int *rank_dest)
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_topology_get(comm, MPI_CART, &self));
    ENSURE_ON(comm, GIVEN(rank_source && rank_dest));
    if (direction < 0 || direction >= self->topology->length)
        return RAISE_ON(comm, mpi_fail(MPI_ERR_DIMS, "the grid has no dimension %d", direction));
    *rank_source = shift(self->topology, self->rank, direction, -(int64_t)disp);
    *rank_dest = shift(self->topology, self->rank, direction, disp);
    return MPI_SUCCESS;
}

/* ---- Choosing a shape ---- */

/* An int has at most 1600 divisors, and at most 30 factors above 1. */
enum { DIVISORS_MAX = 1600, FACTORS_MAX = 31 };

struct search {
    int divisors[DIVISORS_MAX], divisor_count; /* ascending */
    int length, trial[FACTORS_MAX], best[FACTORS_MAX];
};

static void list_divisors(struct search *search, int number)
{
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            search->divisors[search->divisor_count++] = divisor;
    for (int i = search->divisor_count - 1; i >= 0; i--)
        if (number / search->divisors[i] != search->divisors[i])
            search->divisors[search->divisor_count++] = number / search->divisors[i];
}

static bool can_reach(int factor, int count, int product)
{
    int64_t power = 1;
    while (count-- > 0 && power < product)
        power *= factor;
    return power >= product;
}

/* The least gap from longest to shortest wins, and then the longer of the shortest that differ. */
static bool is_better(const int *trial, const int *best, int last)
{
    if (!best[0] || trial[0] - trial[last] < best[0] - best[last])
        return true;
    while (last > 0 && trial[last] == best[last])
        last--;
    return trial[last] > best[last];
}

/* Tries the factorings in descending order. */
static void factor(struct search *search, int depth, int rest, int most)
{
    int *trial = search->trial, *best = search->best, last = search->length - 1;
    if (depth > last) {
        if (is_better(trial, best, last))
            memcpy(best, trial, sizeof search->best);
        return;
    }
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= most; i++) {
        int length = trial[depth] = search->divisors[i];
        bool may_win = !best[0] || trial[0] - length <= best[0] - best[last];
        if (may_win && rest % length == 0 && can_reach(length, last + 1 - depth, rest))
            factor(search, depth + 1, rest / length, length);
    }
}

FUNCTION(Dims_create, int nnodes, int ndims, int dims[])
{
    struct search search = {0};
    int rest = nnodes;
    ENSURE(NOT_NEGATIVE(MPI_ERR_DIMS, ndims));
    ENSURE(ndims > 0 ? GIVEN(dims) : MPI_SUCCESS);
    for (int i = 0; i < ndims && rest > 0; i++) {
        if (dims[i] != 0)
            rest = rest % dims[i] == 0 ? rest / dims[i] : 0;
        else if (search.length < FACTORS_MAX)
            search.length++;
    }
    if (rest < 1 || (rest > 1 && search.length == 0))
        return RAISE(mpi_fail(MPI_ERR_DIMS, "no grid with those dimensions has %d nodes", nnodes));
    list_divisors(&search, rest);
    factor(&search, 0, rest, rest);
    for (int i = 0, next = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = next < search.length ? search.best[next++] : 1;
    return MPI_SUCCESS;
}
