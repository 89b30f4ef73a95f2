#include "runtime/engine/watchdog.h"

#include "runtime/engine/health/farewell.h"
#include "runtime/engine/health/health.h"
#include "runtime/engine/health/inquest.h"
#include "runtime/engine/health/keeper.h"
#include "runtime/engine/health/loss.h"
#include "runtime/engine/health/mismatch.h"
#include "runtime/engine/health/trail.h"
#include "runtime/engine/health/verdict.h"

#include <inttypes.h>
#include <stdio.h>

/* In periods: how long a request stands still before the first probe, and between probes. */
enum { FIRST_PROBE = 4, NEXT_PROBE = 8 };

/* Ranks that disagree about a call may choose algorithms that never bring them together. A probe
 * carries the signature to the rank that is awaited, and sending it shows whether that is alive. */
struct probe {
    uint64_t call; /* 0 for a tagged message */
    struct fab_signature signature;
    int32_t ended; /* a member that the sender knows to have ended */
    uint8_t binding;
};

struct fab_phrase fab_watchdog_name_call(const struct fab_signature *signature, uint64_t call)
{
    struct fab_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s #%" PRIu64, fab_signature_name(signature).text,
             call);
    return phrase;
}

static struct fab_phrase name_request(const fab_request *request)
{
    if (request->signature)
        return fab_watchdog_name_call(request->signature, request->call);
    struct fab_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s", request->name);
    return phrase;
}

/* Whether the request has to finish. Any thread may yet cancel a receive that has no match. Ranks
 * that are both finalizing may still trade messages of the library's own, for the trace. */
static bool is_binding(const fab_request *request)
{
    bool needed = request->signature || request->blocking ||
                  (request->awaited && request->state != FAB_REQUEST_PARKED);
    return needed && !request->comm->engine->health.finalizing;
}

/* ---- Lost ranks ---- */

static void probe(const fab_request *request, int rank, int ended, int64_t now)
{
    struct fab_engine *engine = request->comm->engine;
    struct probe probe = {.call = request->call, .ended = ended, .binding = is_binding(request)};
    if (request->signature)
        probe.signature = *request->signature;
    if (fab_contact_overdue(engine, rank, now) > fab_watchdog_period(engine))
        fab_keeper_consult(engine, rank);
    if (fab_contact_is_silent(engine, rank, now) &&
        !fab_contacts_share_host(engine, rank, engine->net.rank))
        fab_bench_sound(request->comm);
    fab_notice_ask(engine, rank, FAB_NOTICE(PROBE, request->comm->id, &probe));
}

/* A member that is not awaited may have done its part and exited. One that crashed dooms the
 * communicator anyway, and that news should not have to wait for a late rank. */
static int check_bystanders(const fab_request *request, bool for_anyone, int64_t now)
{
    fab_comm *comm = request->comm;
    struct fab_engine *engine = comm->engine;
    bool concerned = request->signature ? !request->signature->finalizing : for_anyone;
    int ended = concerned ? fab_loss_find_ended(comm) : FAB_NOBODY;
    if (ended == FAB_NOBODY)
        return ended;
    const struct fab_contact *contact = &engine->health.contacts[ended];
    bool suspect = for_anyone && contact->fate_told_at && contact->fate.state != FAB_PROCESS_EXITED;
    if (now - request->still_since > (FIRST_PROBE + 1) * fab_watchdog_period(engine) &&
        (suspect || fab_loss_is_crash(engine, ended)))
        fab_loss_report(comm, ended, request->call, name_request(request));
    else if (!contact->fate_told_at)
        fab_keeper_consult(engine, ended);
    return ended;
}

/* Only the answer to a second probe counts, so that all that the rank sent before has had its
 * effect. */
static void check_farewell(const fab_request *request, int rank)
{
    struct fab_engine *engine = request->comm->engine;
    int64_t since = request->still_since + NEXT_PROBE * fab_watchdog_period(engine);
    if (!is_binding(request) || !fab_farewell_was_said(request, rank, since))
        return;
    fab_error_set("%s called fab_finalize while rank %d waited for it in %s",
                  fab_contact_name(engine, rank).text, engine->net.rank,
                  name_request(request).text);
    fab_inquest_open(request->comm, FAB_ERR_PEER, FAB_BLAME_LATE, rank);
}

static bool blames_own_deafness(fab_comm *comm, int64_t lasting, int64_t now)
{
    const struct fab_deafness *deafness = &comm->engine->net.deafness;
    if (!fab_deafness_has_lasted(deafness, lasting, now))
        return false;
    fab_comm_fail(comm, fab_fail(FAB_ERR_SYSTEM, "it cannot take calls: %s", deafness->why));
    return true;
}

static void check_blockers(fab_request *request, int64_t now)
{
    fab_comm *comm = request->comm;
    struct fab_net *net = &comm->engine->net;
    int64_t period = fab_watchdog_period(comm->engine);
    struct fab_blockers blockers = {0};
    request->ops->find_blockers(request, &blockers);
    for (int i = 0; i < blockers.count; i++) {
        const struct fab_peer *peer = net->peers[blockers.list[i].rank];
        /* The news of its end can overtake the last that a peer sent, so that gets a moment. */
        if (!peer || !peer->lost_at || now - peer->lost_at < period / 2)
            check_farewell(request, blockers.list[i].rank);
        else if (!blames_own_deafness(comm, 0, now))
            fab_loss_report(comm, peer->rank, request->call, name_request(request));
    }
    if (comm->status != FAB_OK || now < request->next_probe)
        return;

    request->next_probe = now + NEXT_PROBE * period;
    int ended = check_bystanders(request, !request->signature && blockers.count == 0, now);
    for (int i = 0; i < blockers.count; i++) {
        bool again = false;
        for (int j = 0; j < i; j++)
            again |= blockers.list[j].rank == blockers.list[i].rank;
        if (!again)
            probe(request, blockers.list[i].rank, ended, now);
    }
}

void fab_watchdog_check_segment(fab_comm *comm, const struct fab_segment *segment)
{
    if (segment->status != FAB_OK && !fab_contact_is_lost(comm->engine, segment->owner))
        fab_comm_fail(comm, fab_fail(segment->status, "%s", segment->error));
}

static void check_board(fab_comm *comm)
{
    const struct fab_cause *cause = fab_board_read_cause(comm->board);
    if (cause)
        fab_verdict_adopt(comm->engine, comm->id, cause, FAB_NOBODY);
    else
        fab_watchdog_check_segment(comm, &comm->board->segment);
}

/* ---- Late ranks ---- */

static void check_time(fab_request *request, int64_t now)
{
    struct fab_engine *engine = request->comm->engine;
    bool fatal = now - request->still_since >= fab_clock_from_seconds(request->timeout);
    double limit = fatal ? request->timeout : engine->settings.warn_after;
    int64_t since = request->still_since + fab_clock_from_seconds(limit);
    if (now < since || (request->warned && !fatal))
        return;
    /* This process may itself have been stopped until just now. */
    if (request->overdue_since < since)
        request->overdue_since = now;
    const struct fab_finding *finding = fab_trail_follow(request, request->overdue_since, now);
    if (!finding)
        return;

    fab_error_set("%s %s %g s for %s", name_request(request).text,
                  fatal ? "timed out after waiting" : "has been waiting", limit, finding->text);
    if (fatal) {
        fab_inquest_open(request->comm, FAB_ERR_TIMEOUT, finding->blame, finding->culprit);
        return;
    }
    request->warned = true;
    if (finding->blame == FAB_BLAME_SILENT)
        fab_contact_doubt(engine, finding->culprit, now);
    struct fab_blockers blockers = {0};
    request->ops->find_blockers(request, &blockers);
    if (blockers.count > 0) /* a server may well wait long for any rank */
        fab_trail_warn(engine, finding->culprit, now - request->still_since);
}

/* ---- The round ---- */

static void inspect(fab_request *request, int64_t now)
{
    fab_comm *comm = request->comm;
    if (comm->engine->net.starved) {
        fab_comm_fail(comm, fab_fail_memory("messages"));
        return;
    }
    if (request->moved) {
        request->moved = request->warned = false;
        request->still_since = request->overdue_since = now;
        request->next_probe = now + FIRST_PROBE * fab_watchdog_period(comm->engine);
        return;
    }
    if (!blames_own_deafness(comm, FAB_DEAFNESS_PATIENCE, now) && comm->board)
        check_board(comm);
    if (comm->status == FAB_OK)
        check_blockers(request, now);
    if (comm->status == FAB_OK)
        check_time(request, now);
}

/* The active requests, and then each communicator's receives that have no match yet. */
fab_request *fab_watchdog_next(struct fab_engine *engine, const fab_request *previous)
{
    bool parked = previous && previous->state == FAB_REQUEST_PARKED;
    const struct fab_list *list = parked ? &previous->comm->receives : &engine->active;
    struct fab_list *node = previous ? previous->node.next : list->next;
    const struct fab_list *comm = parked ? &previous->comm->node : &engine->comms;
    while (node == list) {
        comm = comm->next;
        if (comm == &engine->comms)
            return NULL;
        list = &fab_container_of(comm, fab_comm, node)->receives;
        node = list->next;
    }
    return fab_container_of(node, fab_request, node);
}

void fab_watchdog_inspect(struct fab_engine *engine, int64_t now)
{
    engine->inspected_at = now;
    engine->next_inspection = now + fab_watchdog_period(engine);
    for (fab_request *request = NULL; (request = fab_watchdog_next(engine, request));)
        if (request->comm->status == FAB_OK)
            inspect(request, now);
    fab_health_turn(engine);
}

/* ---- The rank that is awaited ---- */

static void hear_of_future_call(fab_comm *comm, const struct probe *probe, int from)
{
    struct fab_engine *engine = comm->engine;
    struct fab_phrase name = fab_watchdog_name_call(&probe->signature, probe->call);
    int ended = probe->ended != FAB_NOBODY ? probe->ended : fab_loss_find_ended(comm);
    if (ended != FAB_NOBODY &&
        (fab_signature_needs_all(&probe->signature) || fab_loss_is_crash(engine, ended))) {
        fab_loss_report(comm, ended, probe->call, name);
    } else if (comm->shrinking) {
        fab_error_set("%s called fab_comm_shrink but rank %d called %s",
                      fab_contact_name(engine, engine->net.rank).text, from, name.text);
        fab_inquest_open(comm, FAB_ERR_MISMATCH, FAB_BLAME_NONE, engine->net.rank);
    }
}

void fab_watchdog_hear_probe(struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct probe *probe = notice->body;
    if (!FAB_NOTICE_HOLDS(notice, *probe) || !fab_is_rank_or_nobody(engine, probe->ended))
        return;
    const struct fab_cause *cause = fab_verdict_find(engine, notice->subject);
    fab_comm *comm = fab_comm_find(engine, notice->subject);
    if (cause)
        fab_notice_tell(engine, notice->from, FAB_NOTICE(VERDICT, notice->subject, cause));
    else if (probe->binding)
        fab_farewell_offer(engine, notice->subject, probe->call, notice->from);
    if (cause || !comm || probe->call == 0)
        return;
    const struct fab_signature *ours = fab_comm_recall(comm, probe->call);
    if (probe->call > comm->calls)
        hear_of_future_call(comm, probe, notice->from);
    else if (ours && !fab_signature_equal(ours, &probe->signature))
        fab_mismatch_report(comm, probe->call, ours, notice->from, &probe->signature);
}
