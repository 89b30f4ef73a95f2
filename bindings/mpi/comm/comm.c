/* A communicator's life, and what a program can ask of it or store on it. */
#include "bindings/mpi/comm/comm.h"

#include "bindings/mpi/base/error.h"
#include "bindings/mpi/comm/handler.h"

struct mpi_comm mpi_world, mpi_self;
_Atomic enum mpi_stage mpi_stage;

int mpi_comm_get_intra(MPI_Comm handle, struct mpi_comm **comm)
{
    TRY(mpi_comm_get(handle, comm));
    return mpi_comm_is_inter(*comm) ? mpi_fail(MPI_ERR_COMM, "it takes no intercommunicator")
                                    : MPI_SUCCESS;
}

int mpi_comm_get_inter(MPI_Comm handle, struct mpi_comm **comm)
{
    TRY(mpi_comm_get(handle, comm));
    return mpi_comm_is_inter(*comm) ? MPI_SUCCESS
                                    : mpi_fail(MPI_ERR_COMM, "it takes an intercommunicator");
}

void mpi_comm_init(struct mpi_comm *comm, MPI_Comm handle, fab_comm *fab, struct mpi_group *all,
                   int boundary)
{
    bool in_first = fab_comm_rank(fab) < boundary;
    comm->object = handle == (MPI_Comm)comm ? NEW_OBJECT(KIND_COMM) : PERMANENT_OBJECT(KIND_COMM);
    comm->fab = fab;
    comm->all = all;
    comm->base = in_first ? 0 : boundary;
    comm->peer_base = in_first ? boundary : 0;
    comm->rank = fab_comm_rank(fab) - comm->base;
    comm->size = in_first ? boundary : all->size - boundary;
    comm->peers = boundary ? all->size - comm->size : all->size;
    comm->handler = MPI_ERRORS_ARE_FATAL;
    comm->attributes = (struct mpi_attributes){KIND_COMM, handle, NULL};
}

void mpi_comm_dismantle(struct mpi_comm *comm)
{
    /* Otherwise they went with the world. */
    if (mpi_stage == STAGE_RUNNING) {
        fab_comm_free(comm->fab);
        fab_comm_free(comm->neighbors);
    }
    mpi_release((struct mpi_object *)comm->topology);
    mpi_release(&comm->all->object);
    mpi_handler_replace(comm, MPI_ERRORS_ARE_FATAL);
    mpi_info_clear(&comm->hints);
}

FUNCTION(Comm_free, MPI_Comm *comm)
{
    struct mpi_comm *self;
    ENSURE(GIVEN(comm));
    ENSURE(mpi_comm_get(*comm, &self));
    if (self->object.permanent)
        return RAISE_ON(*comm, mpi_fail(MPI_ERR_COMM, "%s cannot be freed", self->name));
    ENSURE_ON(*comm, mpi_attributes_clear(&self->attributes));
    mpi_comm_release(self);
    *comm = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

#define QUERY(name, get, value)                                                                    \
    FUNCTION(name, MPI_Comm comm, int *answer)                                                     \
    {                                                                                              \
        struct mpi_comm *self;                                                                     \
        ENSURE_ON(comm, get(comm, &self));                                                         \
        ENSURE_ON(comm, GIVEN(answer));                                                            \
        *answer = value;                                                                           \
        return MPI_SUCCESS;                                                                        \
    }

QUERY(Comm_rank, mpi_comm_get, self->rank)
QUERY(Comm_size, mpi_comm_get, self->size)
QUERY(Comm_remote_size, mpi_comm_get_inter, self->peers)
QUERY(Comm_test_inter, mpi_comm_get, mpi_comm_is_inter(self))

static int give_group(const struct mpi_comm *comm, int base, int size, MPI_Group *group)
{
    struct mpi_group *part = comm->all;
    TRY(GIVEN(group));
    if (size == part->size) {
        mpi_retain(&part->object);
    } else {
        TRY(mpi_group_create(size, &part));
        part->size = size;
        memcpy(part->members, comm->all->members + base, size * sizeof(int));
    }
    *group = mpi_group_hand_out(part);
    return MPI_SUCCESS;
}

FUNCTION(Comm_group, MPI_Comm comm, MPI_Group *group)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    return RAISE_ON(comm, give_group(self, self->base, self->size, group));
}

FUNCTION(Comm_remote_group, MPI_Comm comm, MPI_Group *group)
{
    struct mpi_comm *self;
    ENSURE_ON(comm, mpi_comm_get_inter(comm, &self));
    return RAISE_ON(comm, give_group(self, self->peer_base, self->peers, group));
}

FUNCTION(Comm_compare, MPI_Comm comm1, MPI_Comm comm2, int *result)
{
    struct mpi_comm *one, *other;
    int remote;
    ENSURE(mpi_comm_get(comm1, &one));
    ENSURE_ON(comm1, mpi_comm_get(comm2, &other));
    const int *ours = one->all->members, *theirs = other->all->members;
    ENSURE_ON(comm1, mpi_group_compare(ours + one->base, one->size, theirs + other->base,
                                       other->size, result));
    ENSURE_ON(comm1, mpi_group_compare(ours + one->peer_base, one->peers, theirs + other->peer_base,
                                       other->peers, &remote));
    /* The greater value is the greater difference. */
    if (remote > *result)
        *result = remote;
    if (*result == MPI_IDENT && one != other)
        *result = MPI_CONGRUENT;
    return MPI_SUCCESS;
}

FUNCTION(Comm_get_parent, MPI_Comm *parent)
{
    ENSURE(GIVEN(parent));
    *parent = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

/* ---- Names and hints ---- */

FUNCTION(Comm_get_name, MPI_Comm comm, char *comm_name, int *resultlen)
{
    struct mpi_comm *self = NULL;
    if (comm != MPI_COMM_NULL)
        ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, GIVEN(comm_name && resultlen));
    *resultlen = mpi_copy_text(comm_name, MPI_MAX_OBJECT_NAME, self ? self->name : "MPI_COMM_NULL");
    return MPI_SUCCESS;
}

FUNCTION(Comm_set_name, MPI_Comm comm, const char *comm_name)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, GIVEN(comm_name));
    mpi_copy_name(self->name, comm_name);
    return MPI_SUCCESS;
}

int mpi_comm_take_hints(struct mpi_comm *comm, MPI_Info info)
{
    struct mpi_info *hints;
    TRY(mpi_info_get_hints(info, &hints));
    return mpi_info_merge(&comm->hints, hints, "mpi_assert_");
}

FUNCTION(Comm_set_info, MPI_Comm comm, MPI_Info info)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    return RAISE_ON(comm, mpi_comm_take_hints(self, info));
}

FUNCTION(Comm_get_info, MPI_Comm comm, MPI_Info *info_used)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, GIVEN(info_used));
    ENSURE_ON(comm, mpi_info_copy(&self->hints, info_used));
    return RAISE_ON(
        comm, mpi_info_set((struct mpi_info *)*info_used, "mpi_memory_alloc_kinds", "mpi,system"));
}

/* ---- Attributes ---- */

static int get_attribute(struct mpi_comm *comm, int keyval, void **value, int *flag)
{
    static int tag_ub = INT_MAX, io = MPI_ANY_SOURCE, host = MPI_PROC_NULL, wtime_is_global = 0;
    static int *const predefined[] = {
        &tag_ub,
        [MPI_IO - MPI_TAG_UB] = &io,
        [MPI_HOST - MPI_TAG_UB] = &host,
        [MPI_WTIME_IS_GLOBAL - MPI_TAG_UB] = &wtime_is_global,
        [MPI_APPNUM - MPI_TAG_UB] = NULL,
        [MPI_LASTUSEDCODE - MPI_TAG_UB] = &mpi_last_used_code,
        [MPI_UNIVERSE_SIZE - MPI_TAG_UB] = &mpi_world.size,
    };
    if (keyval < MPI_TAG_UB || keyval > MPI_UNIVERSE_SIZE)
        return mpi_attribute_get(&comm->attributes, keyval, value, flag);
    TRY(GIVEN(value && flag));
    *flag = predefined[keyval - MPI_TAG_UB] != NULL;
    if (*flag)
        *value = predefined[keyval - MPI_TAG_UB];
    return MPI_SUCCESS;
}

#define ATTRIBUTE_FUNCTIONS(set, get, delete)                                                      \
    FUNCTION(set, MPI_Comm comm, int keyval, void *attribute_val)                                  \
    {                                                                                              \
        struct mpi_comm *self;                                                                     \
        ENSURE(mpi_comm_get(comm, &self));                                                         \
        return RAISE_ON(comm, mpi_attribute_set(&self->attributes, keyval, attribute_val));        \
    }                                                                                              \
    FUNCTION(get, MPI_Comm comm, int keyval, void *attribute_val, int *flag)                       \
    {                                                                                              \
        struct mpi_comm *self;                                                                     \
        ENSURE(mpi_comm_get(comm, &self));                                                         \
        return RAISE_ON(comm, get_attribute(self, keyval, attribute_val, flag));                   \
    }                                                                                              \
    FUNCTION(delete, MPI_Comm comm, int keyval)                                                    \
    {                                                                                              \
        struct mpi_comm *self;                                                                     \
        ENSURE(mpi_comm_get(comm, &self));                                                         \
        return RAISE_ON(comm, mpi_attribute_delete(&self->attributes, keyval));                    \
    }

ATTRIBUTE_FUNCTIONS(Comm_set_attr, Comm_get_attr, Comm_delete_attr)
ATTRIBUTE_FUNCTIONS(Attr_put, Attr_get, Attr_delete)
