#include "runtime/engine/health/shrink.h"

#include "runtime/engine/health/health.h"
#include "runtime/engine/health/inquest.h"
#include "runtime/engine/health/keeper.h"
#include "runtime/engine/health/verdict.h"
#include "runtime/net/flow.h"

#include <stdlib.h>

enum step { CALL, JOIN, PROPOSE, ACCEPT, COMMIT };

enum { NO_BALLOT = -1, RACK_HOSTS = 16 };

/* In periods. Repeating also keeps something in flight, which shows a cut. */
enum { REPEAT = 10 };
enum { AGREEMENTS_KEPT = 64 };

/* Ranks here are the communicator's. A ballot is the rank of the leader that proposed the set. */
struct message {
    int32_t step, ballot;
    uint8_t set[FAB_SHRINK_RANKS_MAX / 8];
};

enum standing { AWAITED, JOINED, ACCEPTED, GIVEN_UP };

/* It outlives the call, to tell the outcome to ranks that have missed it. */
struct fab_agreement {
    struct fab_list node;
    uint64_t id;
    size_t message_bytes;
    struct message held; /* with the set that was last accepted, or the outcome */
    bool decided;

    fab_comm *comm;     /* NULL once the call has returned */
    uint8_t *standings; /* by rank */
    bool *severed;      /* by host */
    unsigned aborts;    /* of the communicator, before the call */
    fab_status refusal;
    int leader;
    bool proposed;
    int64_t deadline, next_repeat, turned_at;
    int64_t alone_since; /* with only a rank that has timed out left to wait for */
};

static bool is_in(const struct message *message, int rank)
{
    return message->set[rank / 8] >> rank % 8 & 1;
}

static void send_step(struct fab_engine *engine, struct fab_agreement *agreement, int world_rank,
                      enum step step)
{
    struct fab_notice notice = {FAB_NOTICE_SHRINK, agreement->id, &agreement->held,
                                agreement->message_bytes, FAB_NOBODY};
    agreement->held.step = step;
    if (step == COMMIT)
        fab_notice_tell(engine, world_rank, notice);
    else
        fab_notice_ask(engine, world_rank, notice);
}

static void say(struct fab_agreement *agreement, int rank, enum step step)
{
    send_step(agreement->comm->engine, agreement, agreement->comm->members[rank], step);
}

/* ---- Whom to give up on ---- */

static bool has_timed_out(const fab_comm *comm, int rank)
{
    const struct fab_cause *cause = &comm->cause;
    return comm->judged && cause->culprit == comm->members[rank] &&
           (cause->blame == FAB_BLAME_LATE || cause->blame == FAB_BLAME_SILENT);
}

static void note_losses(struct fab_agreement *agreement)
{
    const fab_comm *comm = agreement->comm;
    const struct fab_engine *engine = comm->engine;
    const int *host_of = comm->layout.host_of;
    int blame = comm->judged ? comm->cause.blame : FAB_BLAME_NONE;
    for (int rank = 0; rank < comm->size; rank++) {
        bool blamed = comm->members[rank] == comm->cause.culprit;
        bool cut_off = fab_contact_is_lost_by(engine, comm->members[rank], FAB_LOSS_UNREACHABLE);
        if (blamed && (blame == FAB_BLAME_CUT_OFF || blame == FAB_BLAME_ISOLATED)) {
            agreement->severed[host_of[rank]] = true;
            if (host_of[rank] == host_of[comm->rank])
                agreement->refusal = FAB_ERR_PEER;
        } else if (cut_off && host_of[rank] != host_of[comm->rank]) {
            agreement->severed[host_of[rank]] = true;
        }
        if (fab_contact_is_lost(engine, comm->members[rank]) || (blamed && blame == FAB_BLAME_LOST))
            agreement->standings[rank] = GIVEN_UP;
    }
    for (int rank = 0; rank < comm->size; rank++)
        if (agreement->severed[host_of[rank]])
            agreement->standings[rank] = GIVEN_UP;
    if (agreement->standings[comm->rank] == GIVEN_UP)
        agreement->refusal = FAB_ERR_PEER;
}

/* Both sides of a cut would go on, each with half a job. The smaller one must not. */
static bool is_outnumbered(const struct fab_agreement *agreement)
{
    const fab_comm *comm = agreement->comm;
    int lead = 0;
    for (int rank = 0; rank < comm->size; rank++) {
        if (fab_contact_left_unheard(comm->engine, comm->members[rank]))
            lead--;
        else if (!fab_contact_is_lost_by(comm->engine, comm->members[rank], FAB_LOSS_ENDED))
            lead += agreement->severed[comm->layout.host_of[rank]] ? -1 : 1;
    }
    return lead < 0;
}

static int find_leader(const struct fab_agreement *agreement)
{
    const fab_comm *comm = agreement->comm;
    for (int rank = 0; rank < comm->size; rank++)
        if (agreement->standings[rank] != GIVEN_UP && !has_timed_out(comm, rank))
            return rank;
    return FAB_NOBODY;
}

static void renew_deadline(struct fab_agreement *agreement, int64_t now)
{
    const struct fab_engine *engine = agreement->comm->engine;
    agreement->deadline =
        now + fab_clock_from_seconds(engine->settings.timeout) + fab_patience(engine);
}

/* ---- Leading and following ---- */

static void commit(struct fab_agreement *agreement)
{
    agreement->decided = true;
    fab_net_rouse(&agreement->comm->engine->net);
    for (int rank = 0; rank < agreement->comm->size; rank++)
        say(agreement, rank, COMMIT);
}

static void propose(struct fab_agreement *agreement, int64_t now)
{
    const fab_comm *comm = agreement->comm;
    struct message *held = &agreement->held;
    for (int rank = 0; rank < comm->size && held->ballot == NO_BALLOT; rank++)
        held->set[rank / 8] |= (agreement->standings[rank] == JOINED) << rank % 8;
    held->ballot = comm->rank;
    agreement->standings[comm->rank] = ACCEPTED;
    agreement->proposed = true;
    agreement->comm->shrinking = false;
    agreement->next_repeat = 0;
    renew_deadline(agreement, now);
}

static void prompt(struct fab_agreement *agreement, int rank, enum step step, int64_t now)
{
    struct fab_engine *engine = agreement->comm->engine;
    int world_rank = agreement->comm->members[rank];
    if (fab_contact_overdue(engine, world_rank, now) > fab_watchdog_period(engine))
        fab_keeper_consult(engine, world_rank);
    say(agreement, rank, step);
}

static bool is_time_to_repeat(struct fab_agreement *agreement, int64_t now)
{
    if (now < agreement->next_repeat)
        return false;
    agreement->next_repeat = now + REPEAT * fab_watchdog_period(agreement->comm->engine);
    return true;
}

/* Returns whether this phase is over. Calls also tell those who have joined that the leader is at
 * work. A rank that has timed out once gets only a moment after the others. */
static bool gather(struct fab_agreement *agreement, int64_t now)
{
    const fab_comm *comm = agreement->comm;
    bool repeating = is_time_to_repeat(agreement, now);
    enum standing owing = agreement->proposed ? JOINED : AWAITED;
    int missing = 0, straggler = FAB_NOBODY;
    for (int rank = 0; rank < comm->size; rank++) {
        uint8_t *standing = &agreement->standings[rank];
        if (*standing == owing && now >= agreement->deadline)
            *standing = GIVEN_UP;
        if (*standing == owing && !agreement->proposed && has_timed_out(comm, rank))
            straggler = rank;
        else
            missing += *standing == owing;
        if (repeating && *standing != GIVEN_UP)
            prompt(agreement, rank, agreement->proposed && *standing == JOINED ? PROPOSE : CALL,
                   now);
    }
    if (missing > 0 || straggler == FAB_NOBODY)
        return missing == 0;

    if (!agreement->alone_since)
        agreement->alone_since = now;
    if (now - agreement->alone_since < fab_patience(comm->engine) / 2)
        return false;
    agreement->standings[straggler] = GIVEN_UP;
    return true;
}

static void lead(struct fab_agreement *agreement, int64_t now)
{
    if (!agreement->proposed && gather(agreement, now))
        propose(agreement, now);
    if (agreement->proposed && gather(agreement, now))
        commit(agreement);
}

/* Or a dead rack would be found out one host at a time. */
static void sound_next_leaders(const struct fab_agreement *agreement)
{
    const fab_comm *comm = agreement->comm;
    const struct fab_layout *layout = &comm->layout;
    for (int host = 0, sounded = 0; host < layout->hosts && sounded < RACK_HOSTS; host++) {
        if (agreement->severed[host])
            continue;
        fab_contact_ping(comm->engine, comm->members[layout->order[layout->host_starts[host]]]);
        sounded++;
    }
}

static void follow(struct fab_agreement *agreement, int64_t now)
{
    const fab_comm *comm = agreement->comm;
    if (now >= agreement->deadline)
        agreement->standings[agreement->leader] = GIVEN_UP;
    if (!is_time_to_repeat(agreement, now))
        return;
    if (fab_contact_is_silent(comm->engine, comm->members[agreement->leader], now)) {
        fab_bench_sound(comm);
        sound_next_leaders(agreement);
    }
    prompt(agreement, agreement->leader, JOIN, now);
}

static void advance(struct fab_agreement *agreement, int64_t now)
{
    fab_comm *comm = agreement->comm;
    /* Time for which this process was stopped does not count against the others. */
    if (agreement->turned_at && now - agreement->turned_at > fab_patience(comm->engine))
        agreement->deadline += now - agreement->turned_at;
    agreement->turned_at = now;
    /* It drops the others' answers, and would give up on ranks that are well. */
    if (comm->engine->net.starved)
        agreement->refusal = FAB_ERR_MEMORY;
    if (agreement->refusal != FAB_OK || (comm->status != FAB_OK && !comm->judged))
        return;
    note_losses(agreement);
    int leader = find_leader(agreement);
    if (leader == FAB_NOBODY || is_outnumbered(agreement))
        agreement->refusal = FAB_ERR_PEER;
    if (comm->aborts != agreement->aborts)
        agreement->refusal = FAB_ERR_ABORTED;
    if (agreement->refusal != FAB_OK)
        return;

    if (leader != agreement->leader) {
        agreement->leader = leader;
        agreement->next_repeat = 0;
        renew_deadline(agreement, now);
    }
    if (leader == comm->rank)
        lead(agreement, now);
    else
        follow(agreement, now);
}

bool fab_agreements_tick(struct fab_engine *engine, int64_t now)
{
    bool busy = false;
    fab_list_each (node, &engine->health.agreements) {
        struct fab_agreement *agreement = fab_container_of(node, struct fab_agreement, node);
        if (!fab_shrink_has_ended(agreement))
            advance(agreement, now);
        busy |= !fab_shrink_has_ended(agreement);
    }
    return busy;
}

static void hear_as_leader(struct fab_agreement *agreement, int from, const struct message *message)
{
    uint8_t *standing = &agreement->standings[from];
    if (message->step == JOIN && *standing == AWAITED) {
        *standing = JOINED;
        if (!agreement->proposed && message->ballot > agreement->held.ballot)
            memcpy(&agreement->held, message, agreement->message_bytes);
    } else if (message->step == ACCEPT && *standing == JOINED && agreement->proposed) {
        *standing = ACCEPTED;
    }
}

static void hear_leader(struct fab_agreement *agreement, const struct message *message)
{
    renew_deadline(agreement, fab_clock_now());
    if (message->step == PROPOSE) {
        memcpy(&agreement->held, message, agreement->message_bytes);
        agreement->comm->shrinking = false;
        say(agreement, agreement->leader, ACCEPT);
    } else if (message->step == CALL) {
        say(agreement, agreement->leader, JOIN);
        agreement->next_repeat =
            fab_clock_now() + 2 * REPEAT * fab_watchdog_period(agreement->comm->engine);
    }
}

static struct fab_agreement *find(struct fab_engine *engine, uint64_t id)
{
    fab_list_each (node, &engine->health.agreements)
        if (fab_container_of(node, struct fab_agreement, node)->id == id)
            return fab_container_of(node, struct fab_agreement, node);
    return NULL;
}

/* Of those whose calls have returned. */
static void forget_oldest(struct fab_list *agreements)
{
    int age = 0;
    for (struct fab_list *node = agreements->previous; node != agreements;) {
        struct fab_agreement *agreement = fab_container_of(node, struct fab_agreement, node);
        node = node->previous;
        if (!agreement->comm && ++age >= AGREEMENTS_KEPT) {
            fab_list_remove(&agreement->node);
            free(agreement);
        }
    }
}

static struct fab_agreement *find_or_create(struct fab_engine *engine, uint64_t id)
{
    struct fab_agreement *agreement = find(engine, id);
    if (!agreement && (agreement = calloc(1, sizeof *agreement))) {
        forget_oldest(&engine->health.agreements);
        agreement->id = id;
        agreement->held.ballot = NO_BALLOT;
        fab_list_append(&engine->health.agreements, &agreement->node);
    }
    return agreement;
}

/* A rank that is left out may hear so before it has even begun. */
void fab_shrink_hear(struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct message *message = notice->body;
    if (notice->bytes < offsetof(struct message, set) || notice->bytes > sizeof *message)
        return;
    struct fab_agreement *agreement = message->step == COMMIT
                                          ? find_or_create(engine, notice->subject)
                                          : find(engine, notice->subject);
    if (agreement && agreement->decided && message->step != COMMIT)
        send_step(engine, agreement, notice->from, COMMIT);
    if (!agreement || fab_shrink_has_ended(agreement) ||
        (!agreement->comm && message->step != COMMIT))
        return;
    if (agreement->comm && (notice->bytes != agreement->message_bytes ||
                            fab_comm_rank_of(agreement->comm, notice->from) < 0))
        return;

    if (message->step == COMMIT) {
        agreement->message_bytes = notice->bytes;
        memcpy(&agreement->held, message, notice->bytes);
        agreement->decided = true;
    } else if (agreement->leader == agreement->comm->rank) {
        hear_as_leader(agreement, fab_comm_rank_of(agreement->comm, notice->from), message);
    } else if (agreement->leader == fab_comm_rank_of(agreement->comm, notice->from)) {
        hear_leader(agreement, message);
    }
}

/* ---- The call ---- */

fab_status fab_shrink_begin(fab_comm *comm, struct fab_agreement **begun)
{
    uint64_t id = fab_hash(fab_hash_text(comm->id, "shrink"), ++comm->shrinks);
    uint8_t *standings = calloc(comm->size + comm->layout.hosts, 1);
    struct fab_agreement *agreement = standings ? find_or_create(comm->engine, id) : NULL;
    if (!agreement) {
        free(standings);
        return fab_fail_memory("the list of survivors");
    }
    agreement->message_bytes = offsetof(struct message, set) + fab_divide_up(comm->size, 8);
    agreement->comm = comm;
    agreement->standings = standings;
    agreement->severed = (bool *)(standings + comm->size);
    agreement->aborts = comm->aborts;
    agreement->leader = FAB_NOBODY;
    agreement->refusal = FAB_OK;
    agreement->proposed = false;
    agreement->alone_since = agreement->turned_at = 0;
    standings[comm->rank] = JOINED;
    comm->shrinking = true;
    *begun = agreement;
    return FAB_OK;
}

bool fab_shrink_has_ended(const struct fab_agreement *agreement)
{
    return agreement->decided || agreement->refusal != FAB_OK;
}

static fab_status create_survivors(const struct fab_agreement *agreement, fab_comm **survivors)
{
    const fab_comm *comm = agreement->comm;
    int *members = malloc(comm->size * sizeof *members), size = 0, own_rank = 0;
    if (!members)
        return fab_fail_memory("a communicator");
    uint64_t id = agreement->id;
    for (int rank = 0; rank < comm->size; rank++) {
        if (rank == comm->rank)
            own_rank = size;
        if (is_in(&agreement->held, rank)) {
            members[size++] = comm->members[rank];
            id = fab_hash(id, rank);
        }
    }
    return fab_comm_create(comm->engine, id, members, size, own_rank, survivors);
}

/* A stopped rank takes no new link, so the leader alone might not get through to it. */
static void tell_those_left_out(struct fab_agreement *agreement)
{
    const fab_comm *comm = agreement->comm;
    for (int rank = 0; rank < comm->size; rank++)
        if (!is_in(&agreement->held, rank) && comm->engine->net.peers[comm->members[rank]])
            say(agreement, rank, COMMIT);
}

static fab_status explain_refusal(const struct fab_agreement *agreement)
{
    const fab_comm *comm = agreement->comm;
    struct fab_phrase name = fab_contact_name(comm->engine, comm->engine->net.rank);
    if (agreement->refusal == FAB_ERR_ABORTED)
        return fab_fail(FAB_ERR_ABORTED, "%s called fab_comm_abort during fab_comm_shrink",
                        name.text);
    if (agreement->refusal == FAB_ERR_MEMORY)
        return fab_fail_memory("messages");
    const char *reason = is_outnumbered(agreement) ? "it is cut off from most of the ranks"
                                                   : "the others gave up waiting for it";
    if (comm->judged &&
        (has_timed_out(comm, comm->rank) || agreement->standings[comm->rank] == GIVEN_UP))
        reason = comm->cause.sentence;
    return fab_fail(FAB_ERR_PEER, "%s is not among the survivors: %s", name.text, reason);
}

/* Whether `comm` has all the ranks that fab_finalize() would wait for. */
static bool spans_heir(const fab_comm *comm)
{
    const fab_comm *heir = comm->engine->health.heir;
    for (int rank = 0; rank < heir->size; rank++)
        if (fab_comm_rank_of(comm, heir->members[rank]) < 0)
            return false;
    return true;
}

fab_status fab_shrink_conclude(struct fab_agreement *agreement, fab_comm **survivors)
{
    fab_comm *comm = agreement->comm;
    struct fab_health *health = &comm->engine->health;
    bool survived = agreement->decided && is_in(&agreement->held, comm->rank);
    if (survived)
        tell_those_left_out(agreement);
    fab_status status =
        survived ? create_survivors(agreement, survivors) : explain_refusal(agreement);
    /* The others are still in this agreement, so another try must take it up again. */
    if (!agreement->decided && agreement->refusal == FAB_ERR_ABORTED)
        comm->shrinks--;
    free(agreement->standings);
    agreement->comm = NULL;
    comm->shrinking = false;
    if (comm->status != FAB_OK)
        fab_flows_discard(&comm->engine->net, comm->id);
    if (status != FAB_OK) {
        health->heir->reported |= spans_heir(comm);
        return status;
    }

    fab_verdicts_retire(comm->engine);
    fab_recorder_recover(&comm->engine->recorder);
    if (spans_heir(comm)) {
        fab_comm_release(health->heir);
        health->heir = *survivors;
        health->heir->references++;
        health->final_timeout = 0;
    }
    return FAB_OK;
}

void fab_agreements_free(struct fab_engine *engine)
{
    fab_list_each_safe (node, &engine->health.agreements)
        free(fab_container_of(node, struct fab_agreement, node));
}
