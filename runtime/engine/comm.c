#include "runtime/engine/comm.h"

#include "runtime/engine/health/counts.h"
#include "runtime/engine/health/inquest.h"
#include "runtime/engine/health/trail.h"
#include "runtime/engine/health/verdict.h"
#include "runtime/net/flow.h"

#include <stdlib.h>

struct fab_member_index {
    int world_rank, rank;
};

static int by_world_rank(const void *a, const void *b)
{
    return ((const struct fab_member_index *)a)->world_rank -
           ((const struct fab_member_index *)b)->world_rank;
}

static fab_status seat_members(fab_comm *comm, const uint64_t *host_keys)
{
    const struct fab_seat *world_seats = comm->engine->net.roster.seats;
    if (!world_seats)
        return FAB_OK;
    struct fab_seat *seats = malloc(comm->size * sizeof *seats);
    if (!seats)
        return fab_fail_memory("a communicator");
    for (int rank = 0; rank < comm->size; rank++)
        seats[rank] = world_seats[comm->members[rank]];
    fab_status status = fab_layout_init(&comm->seated, comm->size, host_keys, seats);
    free(seats);
    return status;
}

static fab_status index_members(fab_comm *comm)
{
    uint64_t *host_keys = malloc(comm->size * sizeof *host_keys);
    comm->by_world_rank = malloc(comm->size * sizeof *comm->by_world_rank);
    if (!host_keys || !comm->by_world_rank) {
        free(host_keys);
        return fab_fail_memory("a communicator");
    }

    bool sorted = true;
    for (int rank = 0; rank < comm->size; rank++) {
        host_keys[rank] = comm->engine->net.roster.layout.host_of[comm->members[rank]];
        comm->by_world_rank[rank] = (struct fab_member_index){comm->members[rank], rank};
        sorted &= rank == 0 || comm->members[rank - 1] < comm->members[rank];
    }
    if (!sorted)
        qsort(comm->by_world_rank, comm->size, sizeof *comm->by_world_rank, by_world_rank);
    fab_status status = fab_layout_init(&comm->layout, comm->size, host_keys, NULL);
    if (status == FAB_OK)
        status = seat_members(comm, host_keys);
    free(host_keys);
    return status;
}

/* Other members may have been using the communicator before this rank made it. */
static void reclaim_notices(fab_comm *comm)
{
    struct fab_engine *engine = comm->engine;
    fab_list_each_safe (node, &engine->unclaimed) {
        if (fab_container_of(node, struct fab_fragment, node)->header.key.comm == comm->id) {
            fab_list_remove(node);
            fab_list_append(&engine->net.notices, node);
        }
    }
}

fab_status fab_comm_create(struct fab_engine *engine, uint64_t id, int *members, int size, int rank,
                           fab_comm **created)
{
    fab_comm *comm = malloc(sizeof *comm);
    if (!comm) {
        free(members);
        return fab_fail_memory("a communicator");
    }
    *comm = (fab_comm){engine,
                       .id = id,
                       .rank = rank,
                       .size = size,
                       .members = members,
                       .references = 1,
                       .last_algorithm = ""};
    fab_list_init(&comm->queued_calls);
    fab_list_init(&comm->receives);
    fab_list_init(&comm->openings);
    fab_list_init(&comm->claims);
    fab_list_init(&comm->pursuit.askers);
    fab_list_init(&comm->counts);
    fab_list_append(&engine->comms, &comm->node);

    fab_status status = index_members(comm);
    if (status != FAB_OK) {
        fab_comm_destroy(comm);
        return status;
    }
    reclaim_notices(comm);
    fab_verdict_claim(comm);
    *created = comm;
    return FAB_OK;
}

void fab_comm_destroy(fab_comm *comm)
{
    fab_list_each_safe (node, &comm->openings)
        fab_flow_discard(fab_container_of(node, struct fab_fragment, node));
    fab_list_each_safe (node, &comm->claims)
        fab_flow_discard(fab_container_of(node, struct fab_fragment, node));
    if (comm->status != FAB_OK)
        fab_flows_discard(&comm->engine->net, comm->id);
    fab_pursuit_end(&comm->pursuit);
    fab_counts_free(comm);
    fab_schedule_cache_clear(&comm->schedules);
    fab_board_destroy(comm->board);
    if (comm->status != FAB_OK)
        fab_segment_withdraw(&comm->engine->net, comm->id);
    fab_offload_group_close(comm->offload, comm->status != FAB_OK);
    fab_layout_destroy(&comm->layout);
    fab_layout_destroy(&comm->seated);
    fab_list_remove(&comm->node);
    free(comm->subsets);
    free(comm->by_world_rank);
    free(comm->members);
    free(comm);
}

fab_comm *fab_comm_find(struct fab_engine *engine, uint64_t id)
{
    fab_list_each (node, &engine->comms) {
        fab_comm *comm = fab_container_of(node, fab_comm, node);
        if (comm->id == id)
            return comm;
    }
    return NULL;
}

int fab_comm_rank_of(const fab_comm *comm, int world_rank)
{
    struct fab_member_index key = {.world_rank = world_rank};
    const struct fab_member_index *found =
        bsearch(&key, comm->by_world_rank, comm->size, sizeof key, by_world_rank);
    return found ? found->rank : -1;
}

/* Active calls are the oldest that have not finished, however many are queued behind them. */
static const fab_request *find_active_call(const fab_comm *comm, uint64_t least)
{
    fab_list_each (node, &comm->engine->active) {
        const fab_request *request = fab_container_of(node, fab_request, node);
        if (request->comm == comm && request->signature && request->call >= least)
            return request;
    }
    return NULL;
}

const struct fab_signature *fab_comm_recall(const fab_comm *comm, uint64_t call)
{
    if (call == 0 || call > comm->calls)
        return NULL;
    if (comm->calls - call < FAB_RECENT_CALLS)
        return &comm->recent[call % FAB_RECENT_CALLS];
    if (call == comm->failed_call)
        return &comm->failed_signature;
    const fab_request *request = find_active_call(comm, call);
    return request && request->call == call ? request->signature : NULL;
}

uint64_t fab_comm_first_unfinished(const fab_comm *comm)
{
    const fab_request *request = find_active_call(comm, 1);
    return request ? request->call : comm->calls + !comm->arriving;
}

void fab_comm_fail(fab_comm *comm, fab_status status)
{
    int rank = comm->engine->net.rank;
    fab_error_set("%s failed: %s", fab_contact_name(comm->engine, rank).text, fab_last_error());
    fab_inquest_open(comm, status, FAB_BLAME_NONE, rank);
}
