/* Communicators. Each has one of fabcoll's; an intercommunicator's holds both groups in turn. */
#ifndef FAB_MPI_COMM_COMM_H
#define FAB_MPI_COMM_COMM_H

#include "bindings/mpi/base/attribute.h"
#include "bindings/mpi/base/info.h"
#include "bindings/mpi/comm/group.h"

/* The space that a program has attached for buffered sends. */
struct mpi_pool {
    bool attached;
    void *buffer;
    MPI_Count size;
    _Atomic MPI_Count used;
};

struct mpi_comm {
    struct mpi_object object;
    fab_comm *fab;
    int rank, size;        /* in the local group */
    int peers;             /* the size of the group that messages go to */
    int base, peer_base;   /* where those two groups start among the ranks of `fab` */
    struct mpi_group *all; /* the ranks of `fab` */
    MPI_Errhandler handler;
    bool handler_was_set;

    struct mpi_topology *topology; /* NULL if it has none, and then so is `neighbors` */
    fab_comm *neighbors;           /* keeps neighborhood collectives apart from messages */
    unsigned neighbor_calls;

    struct mpi_pool pool;
    struct mpi_info hints;
    struct mpi_attributes attributes; /* `owner` is the communicator's handle */
    char name[MPI_MAX_OBJECT_NAME];
};

enum mpi_stage { STAGE_BEFORE, STAGE_RUNNING, STAGE_FINALIZED };

extern struct mpi_comm mpi_world, mpi_self;
extern _Atomic enum mpi_stage mpi_stage;

static inline int mpi_check_running(void)
{
    enum mpi_stage stage = atomic_load_explicit(&mpi_stage, memory_order_acquire);
    return stage == STAGE_RUNNING
               ? MPI_SUCCESS
               : mpi_fail(MPI_ERR_OTHER, "it was called %s",
                          stage == STAGE_BEFORE ? "before MPI_Init" : "after MPI_Finalize");
}

static inline struct mpi_comm *mpi_comm_at(MPI_Comm handle)
{
    if (handle == MPI_COMM_WORLD)
        return &mpi_world;
    return handle == MPI_COMM_SELF ? &mpi_self : mpi_object_at(handle, KIND_COMM);
}

static inline int mpi_comm_get(MPI_Comm handle, struct mpi_comm **comm)
{
    TRY(mpi_check_running());
    *comm = mpi_comm_at(handle);
    return *comm ? MPI_SUCCESS : mpi_fail(MPI_ERR_COMM, "the communicator is null or not valid");
}

static inline bool mpi_comm_is_inter(const struct mpi_comm *comm)
{
    return comm->base != comm->peer_base;
}

int mpi_comm_get_intra(MPI_Comm handle, struct mpi_comm **comm);
int mpi_comm_get_inter(MPI_Comm handle, struct mpi_comm **comm);

/* Fills in a zeroed communicator, taking over `fab` and `all`. `boundary` is the size of an
 * intercommunicator's first group, and otherwise 0. */
void mpi_comm_init(struct mpi_comm *comm, MPI_Comm handle, fab_comm *fab, struct mpi_group *all,
                   int boundary);
void mpi_comm_dismantle(struct mpi_comm *comm);

static inline void mpi_comm_release(struct mpi_comm *comm)
{
    if (mpi_let_go(&comm->object)) {
        mpi_comm_dismantle(comm);
        mpi_object_free(&comm->object);
    }
}

/* Takes those that the standard defines for communicators. */
int mpi_comm_take_hints(struct mpi_comm *comm, MPI_Info info);

#endif
