/* Joining two groups into an intercommunicator, and merging one. */
#include "bindings/mpi/comm/create.h"
#include "bindings/mpi/comm/handler.h"

/* What a leader tells its group. */
struct news {
    int error, tag, remote_size;
    int remote[]; /* with room for the world, and after it for the local group */
};

static fab_status swap_lists(fab_comm *pair, const struct mpi_group *own, struct news *news)
{
    fab_envelope envelope = {0};
    fab_status status = FAB_OK;
    int rank = fab_comm_rank(pair);
    for (int turn = 0; turn < 2 && status == FAB_OK; turn++)
        status = turn == rank ? fab_send(pair, own->members, own->size, FAB_I32, !rank, 0, NULL)
                              : fab_recv(pair, news->remote, mpi_world.size, FAB_I32, !rank, 0,
                                         &envelope, NULL);
    news->remote_size = (int)(envelope.bytes / sizeof(int));
    return status;
}

/* The leaders have a communicator to themselves, so the program's messages cannot interfere. */
static int meet(const struct mpi_comm *local, MPI_Comm peer_comm, int remote_leader, int tag,
                struct news *news)
{
    struct mpi_comm *peer;
    fab_comm *pair;
    TRY(mpi_comm_get(peer_comm, &peer));
    TRY(NOT_NEGATIVE(MPI_ERR_TAG, tag));
    if (remote_leader < 0 || remote_leader >= peer->peers)
        return mpi_fail(MPI_ERR_RANK, "the remote leader is %d, but the ranks are 0 to %d",
                        remote_leader, peer->peers - 1);
    int own = peer->base + peer->rank, other = peer->peer_base + remote_leader;
    for (int rank = 0; rank < local->size; rank++)
        if (local->all->members[rank] == peer->all->members[other])
            return mpi_fail(MPI_ERR_RANK, "the remote leader is in the local group");

    int leaders[] = {own < other ? own : other, own < other ? other : own};
    TRY(mpi_from_fab(fab_comm_subset(peer->fab, leaders, 2, mpi_label(FOR_LEADERS, tag), &pair)));
    int error = mpi_from_fab(swap_lists(pair, local->all, news));
    fab_comm_free(pair);
    return error;
}

static int join(const struct mpi_comm *local, int leader, struct news *news, MPI_Comm *newcomm)
{
    TRY(mpi_from_fab(fab_broadcast(local->fab, news, sizeof *news, FAB_U8, leader, NULL)));
    if (news->error)
        return local->rank == leader ? news->error
                                     : mpi_fail(news->error, "it failed on the local leader");
    TRY(mpi_from_fab(
        fab_broadcast(local->fab, news->remote, news->remote_size, FAB_I32, leader, NULL)));

    int *ranks = news->remote;
    bool local_first = local->all->members[0] < ranks[0];
    if (local_first)
        memmove(ranks + local->size, ranks, news->remote_size * sizeof *ranks);
    memcpy(local_first ? ranks : ranks + news->remote_size, local->all->members,
           local->size * sizeof *ranks);
    int error = mpi_comm_subset(&mpi_world, ranks, local->size + news->remote_size,
                                local_first ? local->size : news->remote_size,
                                mpi_label(FOR_INTERCOMM, news->tag), newcomm);
    if (error)
        return error == MPI_ERR_BUFFER ? mpi_fail(MPI_ERR_COMM, "the two groups overlap") : error;
    mpi_handler_replace(mpi_comm_at(*newcomm), local->handler);
    return MPI_SUCCESS;
}

FUNCTION(Intercomm_create, MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm,
         int remote_leader, int tag, MPI_Comm *newintercomm)
{
    struct mpi_comm *local;
    ENSURE_ON(local_comm, mpi_comm_get_intra(local_comm, &local));
    ENSURE_ON(local_comm, GIVEN(newintercomm));
    if (local_leader < 0 || local_leader >= local->size)
        return RAISE_ON(local_comm,
                        mpi_fail(MPI_ERR_RANK, "the leader is %d, but the ranks are 0 to %d",
                                 local_leader, local->size - 1));
    struct news *news = calloc(1, sizeof *news + (mpi_world.size + local->size) * sizeof(int));
    if (!news)
        return RAISE_ON(local_comm, mpi_fail_memory("a list of ranks"));
    news->tag = tag;
    if (local->rank == local_leader)
        news->error = meet(local, peer_comm, remote_leader, tag, news);
    int error = join(local, local_leader, news, newintercomm);
    free(news);
    return RAISE_ON(local_comm, error);
}

static int merge(const struct mpi_comm *comm, int high, int *ranks, MPI_Comm *newcomm)
{
    int size = comm->all->size, boundary = comm->base + comm->peer_base;
    TRY(mpi_from_fab(fab_allgather(comm->fab, &high, ranks, 1, FAB_I32, NULL)));
    int first = ranks[0] && !ranks[boundary] ? boundary : 0;
    for (int i = 0; i < size; i++)
        ranks[i] = (first + i) % size;
    return mpi_comm_subset(comm, ranks, size, 0, mpi_label(FOR_ALL, 0), newcomm);
}

FUNCTION(Intercomm_merge, MPI_Comm intercomm, int high, MPI_Comm *newintracomm)
{
    struct mpi_comm *comm;
    ENSURE_ON(intercomm, mpi_comm_get_inter(intercomm, &comm));
    ENSURE_ON(intercomm, GIVEN(newintracomm));
    int *ranks = calloc(comm->all->size, sizeof *ranks);
    int error = ranks ? merge(comm, high, ranks, newintracomm) : mpi_fail_memory("a list of ranks");
    free(ranks);
    return RAISE_ON(intercomm, error);
}
