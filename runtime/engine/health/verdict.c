#include "runtime/engine/health/verdict.h"

#include "runtime/engine/health/keeper.h"

#include <stdlib.h>

enum { FANOUT = 8, VERDICTS_KEPT = 256 };

/* In periods: how long calls before the failed one get to finish. */
enum { GRACE = 5 };

/* How long a verdict may explain why a rank leaves. */
#define MEMORY (60 * FAB_SECOND)

struct verdict {
    struct fab_list node;
    uint64_t comm;
    int64_t heard_at;
    bool pending; /* its communicator is yet to be failed */
    bool retired;
    struct fab_cause cause;

    /* The search for the next rank that is there: */
    int reach, successors_awaited;
    bool has_successor;
};

/* A verdict on its way to a child in the tree, or to a successor. */
struct relay {
    struct fab_list node;
    struct verdict *verdict;
    int rank;
    bool to_successor;
    uint32_t receipts; /* that the rank will have sent once it has the verdict */
    bool consulted;
};

static struct verdict *find(struct fab_engine *engine, uint64_t comm)
{
    fab_list_each (node, &engine->health.verdicts) {
        struct verdict *verdict = fab_container_of(node, struct verdict, node);
        if (verdict->comm == comm)
            return verdict;
    }
    return NULL;
}

const struct fab_cause *fab_verdict_find(struct fab_engine *engine, uint64_t comm)
{
    const struct verdict *verdict = find(engine, comm);
    return verdict ? &verdict->cause : NULL;
}

/* ---- Passing it on ---- */

static void relay_to(struct fab_engine *engine, struct verdict *verdict, int rank,
                     bool to_successor)
{
    struct relay *relay = malloc(sizeof *relay);
    fab_notice_ask(engine, rank, FAB_NOTICE(VERDICT, verdict->comm, &verdict->cause));
    if (!relay)
        return;
    *relay =
        (struct relay){.verdict = verdict, rank, to_successor, engine->health.contacts[rank].asked};
    verdict->successors_awaited += to_successor;
    fab_list_append(&engine->health.relays, &relay->node);
}

static void relay_below(struct fab_engine *engine, struct verdict *verdict, int rank)
{
    int size = engine->net.size, root = verdict->cause.judge;
    int place = fab_wrap(rank - root, size);
    for (int child = place * FANOUT + 1; child <= (place + 1) * FANOUT && child < size; child++)
        relay_to(engine, verdict, fab_wrap(root + child, size), false);
}

/* To twice as many each time, or a silent rack would be waited out one rank after another. */
static void relay_further(struct fab_engine *engine, struct verdict *verdict)
{
    int size = engine->net.size, reach = (int)fab_min(2 * verdict->reach + 1, size - 1);
    while (verdict->reach < reach)
        relay_to(engine, verdict, fab_wrap(engine->net.rank + ++verdict->reach, size), true);
}

/* A rank that a shrink has left out is told, but not waited for. */
static bool is_absent(const struct fab_engine *engine, int rank, int64_t now)
{
    return fab_contact_is_absent(engine, rank, now) ||
           fab_comm_rank_of(engine->health.heir, rank) < 0;
}

static void conclude(struct fab_engine *engine, const struct relay *relay, bool arrived)
{
    struct verdict *verdict = relay->verdict;
    if (relay->to_successor) {
        verdict->has_successor |= arrived;
        if (--verdict->successors_awaited == 0 && !verdict->has_successor)
            relay_further(engine, verdict);
    } else if (!arrived) {
        relay_below(engine, verdict, relay->rank);
    }
}

/* Returns whether the relay has done its part. */
static bool advance(struct fab_engine *engine, struct relay *relay, int64_t now)
{
    const struct fab_contact *contact = &engine->health.contacts[relay->rank];
    bool absent = is_absent(engine, relay->rank, now);
    if (absent || (int32_t)(contact->answered - relay->receipts) >= 0) {
        conclude(engine, relay, !absent);
        return true;
    }
    if (!relay->consulted &&
        fab_contact_overdue(engine, relay->rank, now) > 2 * fab_watchdog_period(engine)) {
        relay->consulted = true;
        fab_keeper_consult(engine, relay->rank);
    }
    return false;
}

/* These are short cuts, and where a stopped rank finds the verdict when it goes on. */
static void tell_members(fab_comm *comm, const struct fab_cause *cause, int from)
{
    struct fab_engine *engine = comm->engine;
    fab_list_each (node, &engine->net.known_peers) {
        const struct fab_peer *peer = fab_container_of(node, struct fab_peer, known);
        if (peer->link && peer->rank != from && fab_comm_rank_of(comm, peer->rank) >= 0)
            fab_notice_tell(engine, peer->rank, FAB_NOTICE(VERDICT, comm->id, cause));
    }
    if (comm->board)
        fab_board_post_cause(comm->board, cause);
}

static bool holds_us_up(const struct fab_engine *engine, const struct relay *relay)
{
    return fab_clock_now() - relay->verdict->heard_at < 2 * fab_patience(engine);
}

bool fab_verdict_is_passed_on(const struct fab_engine *engine, uint64_t comm)
{
    fab_list_each (node, &engine->health.relays) {
        const struct relay *relay = fab_container_of(node, struct relay, node);
        if (relay->verdict->comm == comm)
            return !holds_us_up(engine, relay);
    }
    return true;
}

bool fab_verdicts_are_passed_on(const struct fab_engine *engine)
{
    fab_list_each (node, &engine->health.relays)
        if (holds_us_up(engine, fab_container_of(node, struct relay, node)))
            return false;
    return true;
}

/* ---- Acting on it ---- */

static void carry_out(fab_comm *comm, const struct fab_cause *cause)
{
    comm->status = (fab_status)cause->status;
    comm->cause = *cause;
    comm->judged = true;
    fab_net_rouse(&comm->engine->net);
}

/* A call that the others have finished should not fail here just because this rank is slow. */
static void try_to_carry_out(struct fab_engine *engine, struct verdict *verdict, int64_t now)
{
    fab_comm *comm = fab_comm_find(engine, verdict->comm);
    bool early = comm && comm->status == FAB_OK &&
                 fab_comm_first_unfinished(comm) < verdict->cause.call &&
                 now - verdict->heard_at < GRACE * fab_watchdog_period(engine);
    engine->health.verdicts_pending += early - verdict->pending;
    verdict->pending = early;
    if (comm && !early)
        carry_out(comm, &verdict->cause);
}

void fab_verdict_adopt(struct fab_engine *engine, uint64_t comm, const struct fab_cause *cause,
                       int from)
{
    if (find(engine, comm))
        return;
    int64_t now = fab_clock_now();
    fab_comm *own = fab_comm_find(engine, comm);
    fab_cause_doubt_absent(engine, cause, now);
    if (own)
        tell_members(own, cause, from);

    struct verdict *verdict = malloc(sizeof *verdict);
    if (!verdict) {
        if (own && !own->judged)
            carry_out(own, cause);
        return;
    }
    *verdict = (struct verdict){.comm = comm, .heard_at = now, .cause = *cause};
    fab_list_append(&engine->health.verdicts, &verdict->node);
    relay_below(engine, verdict, engine->net.rank);
    relay_further(engine, verdict);
    try_to_carry_out(engine, verdict, now);
}

void fab_verdict_claim(fab_comm *comm)
{
    const struct fab_cause *cause = fab_verdict_find(comm->engine, comm->id);
    if (cause)
        carry_out(comm, cause);
}

/* What is left of failed communicators that this rank no longer has: a board that some member
 * never came for, and the verdict, which only a rank that is very late could still need. */
static void tidy_up(struct fab_engine *engine)
{
    struct fab_list *verdicts = &engine->health.verdicts;
    bool idle = fab_list_empty(&engine->health.relays) && engine->health.verdicts_pending == 0;
    int age = 0;
    for (struct fab_list *node = verdicts->previous; node != verdicts;) {
        struct verdict *verdict = fab_container_of(node, struct verdict, node);
        node = node->previous;
        if (fab_comm_find(engine, verdict->comm))
            continue;
        fab_segment_withdraw(&engine->net, verdict->comm);
        if (++age > VERDICTS_KEPT && idle) {
            fab_list_remove(&verdict->node);
            free(verdict);
        }
    }
}

bool fab_verdicts_tick(struct fab_engine *engine, int64_t now)
{
    struct fab_health *health = &engine->health;
    tidy_up(engine);
    /* Not the safe loop: it would miss what the last relay appends. */
    for (struct fab_list *node = health->relays.next; node != &health->relays;) {
        struct relay *relay = fab_container_of(node, struct relay, node);
        bool done = advance(engine, relay, now);
        node = node->next;
        if (done) {
            fab_list_remove(&relay->node);
            free(relay);
        }
    }
    for (struct fab_list *node = health->verdicts.previous;
         health->verdicts_pending > 0 && node != &health->verdicts; node = node->previous)
        if (fab_container_of(node, struct verdict, node)->pending)
            try_to_carry_out(engine, fab_container_of(node, struct verdict, node), now);
    return health->verdicts_pending > 0 || !fab_list_empty(&health->relays);
}

const struct fab_cause *fab_verdict_find_root(struct fab_engine *engine, int64_t now)
{
    fab_list_each (node, &engine->health.verdicts) {
        const struct verdict *verdict = fab_container_of(node, struct verdict, node);
        if (!verdict->retired && now - verdict->heard_at < MEMORY)
            return &verdict->cause;
    }
    return NULL;
}

void fab_verdicts_retire(struct fab_engine *engine)
{
    fab_list_each (node, &engine->health.verdicts)
        fab_container_of(node, struct verdict, node)->retired = true;
}

void fab_verdicts_free(struct fab_engine *engine)
{
    fab_list_each_safe (node, &engine->health.relays)
        free(fab_container_of(node, struct relay, node));
    fab_list_each_safe (node, &engine->health.verdicts)
        free(fab_container_of(node, struct verdict, node));
}

void fab_verdict_hear(struct fab_engine *engine, const struct fab_notice *notice)
{
    if (fab_notice_holds_cause(engine, notice))
        fab_verdict_adopt(engine, notice->subject, notice->body, notice->from);
}
