/* A communicator. Its links are the engine's and its board is made on first use, so it is cheap. */
#ifndef FAB_RUNTIME_ENGINE_COMM_H
#define FAB_RUNTIME_ENGINE_COMM_H

#include "runtime/engine/board.h"
#include "runtime/engine/engine.h"
#include "runtime/engine/schedule.h"

enum { FAB_WORLD_ID = 1, FAB_RECENT_CALLS = 16 };

struct fab_comm {
    struct fab_engine *engine;
    struct fab_list node;
    uint64_t id; /* a hash of its ancestry: members agree on it without talking */
    int rank, size;
    int *members; /* their world ranks */
    struct fab_layout layout;
    struct fab_layout seated; /* the same with hosts in the fabric's order, if that is known */
    int references;           /* the user's, and each request's */

    uint64_t children, calls; /* made so far; calls are numbered from 1 */
    struct fab_subset_tally {
        uint64_t kind, made; /* a kind is a hash of the ranks and the label */
    } * subsets;
    size_t subset_kinds;
    uint64_t root_trace;
    int running_calls;
    struct fab_list queued_calls;
    struct fab_signature recent[FAB_RECENT_CALLS]; /* by call number */
    /* The oldest call that was running at the failure, kept since its request then ends. */
    uint64_t failed_call;
    struct fab_signature failed_signature;
    struct fab_schedule_cache schedules;
    struct fab_board *board;
    struct fab_offload_group *offload;              /* NULL without aggregators */
    uint64_t offloads_reserved, offloads_submitted; /* one for each slice that aggregates */
    const char *last_algorithm;
    unsigned last_transports;

    struct fab_list receives; /* tagged, and not yet matched */
    struct fab_list openings; /* first fragments of tagged messages, not yet matched */
    struct fab_list claims;   /* the same, set aside by probes */
    struct fab_member_index *by_world_rank;

    fab_status status; /* once a failure, always */
    struct fab_cause cause;
    bool arriving;  /* the world in fab_init(), which counts as call 0 */
    bool judged;    /* the cause is the verdict, and no longer this rank's own guess */
    bool reported;  /* the application knows of the failure */
    bool shrinking; /* and no rank can have finished that yet */
    atomic_uint aborts;
    uint64_t shrinks;
    struct fab_inquest inquest;
    struct fab_pursuit pursuit;
    struct fab_farewell farewell;
    struct fab_list counts; /* of recent uneven calls, oldest first */
};

/* Takes over `members`, whatever the outcome. */
fab_status fab_comm_create(struct fab_engine *engine, uint64_t id, int *members, int size, int rank,
                           fab_comm **created);
void fab_comm_destroy(fab_comm *comm);

static inline void fab_comm_release(fab_comm *comm)
{
    if (--comm->references == 0)
        fab_comm_destroy(comm);
}

/* NULL if this rank has none with that id. */
fab_comm *fab_comm_find(struct fab_engine *engine, uint64_t id);

/* -1 if it is no member. */
int fab_comm_rank_of(const fab_comm *comm, int world_rank);

/* The signature of one of its calls, or NULL if that is not yet made or long finished. */
const struct fab_signature *fab_comm_recall(const fab_comm *comm, uint64_t call);
uint64_t fab_comm_first_unfinished(const fab_comm *comm);

/* Fails the communicator for a fault of this rank's, which is in the last error. Its requests end
 * at their next turn, and all its members will hear why. */
void fab_comm_fail(fab_comm *comm, fab_status status);

#endif
