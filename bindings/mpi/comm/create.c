#include "bindings/mpi/comm/create.h"

#include "bindings/mpi/comm/handler.h"

struct applicant {
    int color, key, rank;
};

/* Takes over `fab` and `all`, whatever the outcome. */
static int wrap(const struct mpi_comm *parent, fab_status status, fab_comm *fab,
                struct mpi_group *all, int boundary, MPI_Comm *newcomm)
{
    struct mpi_comm *comm = status == FAB_OK ? calloc(1, sizeof *comm) : NULL;
    if (!comm) {
        fab_comm_free(fab);
        mpi_release(&all->object);
        return status == FAB_OK ? mpi_fail_memory("a communicator") : mpi_from_fab(status);
    }
    *newcomm = (MPI_Comm)comm;
    mpi_comm_init(comm, *newcomm, fab, all, boundary);
    mpi_handler_replace(comm, parent->handler);
    return MPI_SUCCESS;
}

int mpi_comm_keep_unless(int error, MPI_Comm *newcomm)
{
    if (error && *newcomm != MPI_COMM_NULL) {
        mpi_attributes_clear(&mpi_comm_at(*newcomm)->attributes);
        mpi_comm_release(mpi_comm_at(*newcomm));
        *newcomm = MPI_COMM_NULL;
    }
    return error;
}

int mpi_comm_subset(const struct mpi_comm *parent, const int *ranks, int count, int boundary,
                    uint64_t label, MPI_Comm *newcomm)
{
    struct mpi_group *all;
    fab_comm *fab;
    TRY(mpi_group_create(count, &all));
    for (; all->size < count; all->size++)
        all->members[all->size] = parent->all->members[ranks[all->size]];
    fab_status status = fab_comm_subset(parent->fab, ranks, count, label, &fab);
    return wrap(parent, status, fab, all, boundary, newcomm);
}

int mpi_comm_set_topology(struct mpi_comm *comm, struct mpi_topology *topology)
{
    mpi_retain((struct mpi_object *)topology);
    comm->topology = topology;
    return mpi_from_fab(fab_comm_dup(comm->fab, &comm->neighbors));
}

/* ---- Duplicates ---- */

static int furnish(struct mpi_comm *copy, const struct mpi_comm *parent, MPI_Info info)
{
    if (parent->topology)
        TRY(mpi_comm_set_topology(copy, parent->topology));
    TRY(mpi_comm_take_hints(copy, info));
    return mpi_attributes_copy(&parent->attributes, &copy->attributes);
}

int mpi_comm_dup(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    struct mpi_comm *parent;
    fab_comm *fab;
    TRY(mpi_comm_get(comm, &parent));
    TRY(GIVEN(newcomm));
    fab_status status = fab_comm_dup(parent->fab, &fab);
    mpi_retain(&parent->all->object);
    TRY(wrap(parent, status, fab, parent->all, parent->base + parent->peer_base, newcomm));
    return mpi_comm_keep_unless(furnish((struct mpi_comm *)*newcomm, parent, info), newcomm);
}

FUNCTION(Comm_dup, MPI_Comm comm, MPI_Comm *newcomm)
{
    return RAISE_ON(comm, mpi_comm_dup(comm, MPI_INFO_NULL, newcomm));
}

FUNCTION(Comm_dup_with_info, MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    return RAISE_ON(comm, mpi_comm_dup(comm, info, newcomm));
}

/* ---- Splits ---- */

static int by_key(const void *a, const void *b)
{
    const struct applicant *left = a, *right = b;
    return left->key != right->key ? (left->key > right->key) - (left->key < right->key)
                                   : left->rank - right->rank;
}

/* Writes those ranks from `first` up to `end` that have the color, and returns how many. */
static int list_ranks(struct applicant *all, int first, int end, int color, int *ranks)
{
    int count = 0;
    qsort(all + first, end - first, sizeof *all, by_key);
    for (int i = first; i < end; i++)
        if (all[i].color == color)
            ranks[count++] = all[i].rank;
    return count;
}

/* Each group of an intercommunicator is split by itself, and a part needs ranks of both. */
static int split(const struct mpi_comm *parent, struct applicant self, struct applicant *all,
                 int *ranks, MPI_Comm *newcomm)
{
    int boundary = parent->base + parent->peer_base;
    TRY(mpi_from_fab(fab_allgather(parent->fab, &self, all, sizeof self, FAB_U8, NULL)));
    int first = list_ranks(all, 0, boundary, self.color, ranks);
    int second = list_ranks(all, boundary, parent->all->size, self.color, ranks + first);
    if (self.color == MPI_UNDEFINED || second == 0 || (boundary > 0 && first == 0))
        return MPI_SUCCESS;
    return mpi_comm_subset(parent, ranks, first + second, first, mpi_label(FOR_ALL, 0), newcomm);
}

int mpi_comm_split(const struct mpi_comm *parent, int color, int key, MPI_Comm *newcomm)
{
    TRY(GIVEN(newcomm));
    *newcomm = MPI_COMM_NULL;
    struct applicant self = {color, key, parent->base + parent->rank};
    struct applicant *all = calloc(parent->all->size, sizeof *all);
    int *ranks = calloc(parent->all->size, sizeof *ranks);
    int error = all && ranks ? split(parent, self, all, ranks, newcomm)
                             : mpi_fail_memory("the ranks' colors");
    free(ranks);
    free(all);
    return error;
}

FUNCTION(Comm_split, MPI_Comm comm, int color, int key, MPI_Comm *newcomm)
{
    struct mpi_comm *parent;
    ENSURE(mpi_comm_get(comm, &parent));
    if (color != MPI_UNDEFINED)
        ENSURE_ON(comm, NOT_NEGATIVE(MPI_ERR_ARG, color));
    return RAISE_ON(comm, mpi_comm_split(parent, color, key, newcomm));
}

/* The host is the only kind of hardware that ranks are split by. */
static int color_for(const struct mpi_comm *comm, int split_type, MPI_Info info, int *color)
{
    struct mpi_info *hints;
    TRY(mpi_info_get_hints(info, &hints));
    const char *resource = mpi_info_find(hints, "mpi_hw_resource_type");
    bool by_host = split_type == MPI_COMM_TYPE_SHARED;
    if (split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED)
        by_host = resource && strcmp(resource, "mpi_shared_memory") == 0;
    else if (split_type == MPI_COMM_TYPE_HW_UNGUIDED)
        by_host = fab_comm_host_count(comm->fab) > 1;
    else if (!by_host && split_type != MPI_UNDEFINED)
        return mpi_fail(MPI_ERR_ARG, "%d is no type of split", split_type);
    *color = by_host ? fab_comm_host(comm->fab, comm->base + comm->rank) : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

FUNCTION(Comm_split_type, MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm)
{
    struct mpi_comm *parent;
    int color;
    ENSURE(mpi_comm_get(comm, &parent));
    ENSURE_ON(comm, color_for(parent, split_type, info, &color));
    return RAISE_ON(comm, mpi_comm_split(parent, color, key, newcomm));
}

/* ---- From groups ---- */

static int find_ranks(const struct mpi_comm *comm, const struct mpi_group *group, int *ranks)
{
    int *indices, error = MPI_SUCCESS;
    TRY(mpi_group_invert(comm->all->members + comm->base, comm->size, &indices));
    for (int i = 0; i < group->size && !error; i++)
        if ((ranks[i] = indices[group->members[i]]) == MPI_UNDEFINED)
            error = mpi_fail(MPI_ERR_GROUP, "rank %d of the group is not in the communicator", i);
    free(indices);
    return error;
}

static int from_group(const struct mpi_comm *parent, MPI_Group handle, uint64_t label,
                      MPI_Comm *newcomm)
{
    struct mpi_group *group;
    TRY(mpi_group_get(handle, &group));
    TRY(GIVEN(newcomm));
    *newcomm = MPI_COMM_NULL;
    int rank = mpi_group_rank(group), *ranks = calloc(group->size + 1, sizeof *ranks);
    int error = ranks ? find_ranks(parent, group, ranks) : mpi_fail_memory("a list of ranks");
    if (!error && mpi_comm_is_inter(parent))
        error = mpi_comm_split(parent, rank == MPI_UNDEFINED ? rank : 0, rank, newcomm);
    else if (!error && rank != MPI_UNDEFINED)
        error = mpi_comm_subset(parent, ranks, group->size, 0, label, newcomm);
    free(ranks);
    return error;
}

FUNCTION(Comm_create, MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm)
{
    struct mpi_comm *parent;
    ENSURE(mpi_comm_get(comm, &parent));
    return RAISE_ON(comm, from_group(parent, group, mpi_label(FOR_ALL, 0), newcomm));
}

FUNCTION(Comm_create_group, MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm)
{
    struct mpi_comm *parent;
    ENSURE_ON(comm, mpi_comm_get_intra(comm, &parent));
    ENSURE_ON(comm, NOT_NEGATIVE(MPI_ERR_TAG, tag));
    return RAISE_ON(comm, from_group(parent, group, mpi_label(FOR_GROUP, tag), newcomm));
}

FUNCTION(Comm_create_from_group, MPI_Group group, const char *stringtag, MPI_Info info,
         MPI_Errhandler errhandler, MPI_Comm *newcomm)
{
    uint32_t hash = 0;
    ENSURE(GIVEN(stringtag));
    ENSURE(mpi_handler_check(errhandler));
    for (const char *next = stringtag; *next; next++)
        hash = (hash ^ (unsigned char)*next) * 0x01000193;
    ENSURE(from_group(&mpi_world, group, mpi_label(FOR_NAMED_GROUP, hash), newcomm));
    if (*newcomm == MPI_COMM_NULL)
        return MPI_SUCCESS;
    mpi_handler_replace(mpi_comm_at(*newcomm), errhandler);
    return RAISE(mpi_comm_keep_unless(mpi_comm_take_hints(mpi_comm_at(*newcomm), info), newcomm));
}
