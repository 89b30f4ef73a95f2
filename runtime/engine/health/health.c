#include "runtime/engine/health/health.h"

#include "runtime/engine/health/farewell.h"
#include "runtime/engine/health/inquest.h"
#include "runtime/engine/health/keeper.h"
#include "runtime/engine/health/mismatch.h"
#include "runtime/engine/health/ruling.h"
#include "runtime/engine/health/shrink.h"
#include "runtime/engine/health/trail.h"
#include "runtime/engine/health/verdict.h"

#include <stdlib.h>

/* Whoever holds the lock for longer is in a long step, such as a user's operation. */
#define ABORT_PATIENCE (20 * FAB_MILLISECOND)

static void (*const hearers[FAB_NOTICE_KINDS])(struct fab_engine *, const struct fab_notice *) = {
    [FAB_NOTICE_PROBE] = fab_watchdog_hear_probe,
    [FAB_NOTICE_FAREWELL] = fab_farewell_hear,
    [FAB_NOTICE_WARD_QUERY] = fab_keeper_hear_query,
    [FAB_NOTICE_WARD_FATE] = fab_keeper_hear_fate,
    [FAB_NOTICE_CALLS_QUERY] = fab_mismatch_hear_query,
    [FAB_NOTICE_CALLS] = fab_mismatch_hear_calls,
    [FAB_NOTICE_COUNTS_QUERY] = fab_mismatch_hear_counts_query,
    [FAB_NOTICE_COUNTS] = fab_mismatch_hear_counts,
    [FAB_NOTICE_TRAIL] = fab_trail_hear,
    [FAB_NOTICE_FINDING] = fab_trail_hear_finding,
    [FAB_NOTICE_WARNING] = fab_trail_hear_warning,
    [FAB_NOTICE_PROPOSAL] = fab_ruling_hear_proposal,
    [FAB_NOTICE_MOTION] = fab_ruling_hear_motion,
    [FAB_NOTICE_OPINION] = fab_ruling_hear_opinion,
    [FAB_NOTICE_VERDICT] = fab_verdict_hear,
    [FAB_NOTICE_SHRINK] = fab_shrink_hear,
};

static void on_timer(struct fab_watch *watch, bool expired)
{
    (void)expired;
    fab_container_of(watch, struct fab_engine, health.timer)->net.knocked = true;
}

fab_status fab_health_open(struct fab_engine *engine)
{
    struct fab_health *health = &engine->health;
    fab_list_init(&health->inquests);
    fab_list_init(&health->rulings);
    fab_list_init(&health->verdicts);
    fab_list_init(&health->relays);
    fab_list_init(&health->agreements);
    fab_watch_init(&health->timer, -1, on_timer);
    health->contacts = calloc(engine->net.size, sizeof *health->contacts);
    if (!health->contacts)
        return fab_fail_memory("the table of ranks");
    fab_keeper_open(engine);
    return FAB_OK;
}

/* After a failure, closing should not linger for a rank that is stopped. */
static void abandon_silent_peers(struct fab_engine *engine)
{
    int64_t now = fab_clock_now();
    fab_list_each (node, &engine->net.known_peers) {
        struct fab_peer *peer = fab_container_of(node, struct fab_peer, known);
        if (fab_contact_overdue(engine, peer->rank, now) > 0 &&
            fab_contact_is_silent(engine, peer->rank, now)) {
            fab_error_set("it does not answer");
            fab_peer_lose(peer);
        }
    }
}

void fab_health_close(struct fab_engine *engine)
{
    if (!fab_list_empty(&engine->health.verdicts))
        abandon_silent_peers(engine);
    if (engine->health.contacts)
        fab_keeper_close(engine);
    fab_service_forget(&engine->net.service, &engine->health.timer);
    fab_rulings_free(engine);
    fab_verdicts_free(engine);
    fab_agreements_free(engine);
    free(engine->health.contacts);
}

void fab_health_hear(struct fab_engine *engine, struct fab_fragment *fragment)
{
    struct fab_notice notice = fab_notice_open(engine, fragment);
    if (notice.kind < FAB_NOTICE_KINDS && hearers[notice.kind])
        hearers[notice.kind](engine, &notice);
    fab_fragment_free(fragment);
}

static void take_aborts(struct fab_engine *engine)
{
    fab_list_each (node, &engine->comms) {
        fab_comm *comm = fab_container_of(node, fab_comm, node);
        if (comm->aborts == 0)
            continue;
        comm->reported = true;
        fab_error_set("%s called fab_comm_abort", fab_contact_name(engine, engine->net.rank).text);
        fab_inquest_open(comm, FAB_ERR_ABORTED, FAB_BLAME_NONE, engine->net.rank);
    }
}

/* A waiting thread should look at a lost peer soon, however long the watchdog's period. */
static bool stay_alert(struct fab_engine *engine, int64_t now)
{
    struct fab_health *health = &engine->health;
    if (health->losses_seen != engine->net.losses) {
        health->losses_seen = engine->net.losses;
        health->alert_until = now + fab_watchdog_period(engine);
    }
    if (now >= health->alert_until)
        return false;
    if (now - engine->inspected_at >= fab_watchdog_period(engine) / 8)
        engine->next_inspection = 0;
    return true;
}

void fab_health_expect_turn(struct fab_engine *engine)
{
    if (fab_list_empty(&engine->health.timer.timed))
        fab_service_set_deadline(&engine->net.service, &engine->health.timer,
                                 fab_watchdog_period(engine) / 5);
}

/* A rank that goes on after being held up must not take all whom it had asked for silent. */
static void excuse_own_absence(struct fab_engine *engine, int64_t now)
{
    int64_t turned_at = engine->health.turned_at, allowed = fab_patience(engine) / 4;
    if (turned_at && now - turned_at > allowed)
        fab_contacts_excuse(engine, now - turned_at - allowed);
}

void fab_health_turn(struct fab_engine *engine)
{
    int64_t now = fab_clock_now();
    excuse_own_absence(engine, now);
    if (atomic_exchange(&engine->health.abort_wanted, false))
        take_aborts(engine);
    bool busy = fab_keeper_tick(engine, now);
    busy |= fab_inquests_tick(engine, now);
    busy |= fab_rulings_tick(engine, now);
    busy |= fab_verdicts_tick(engine, now);
    busy |= fab_agreements_tick(engine, now);
    busy |= stay_alert(engine, now);
    engine->health.turned_at = busy ? now : 0;
    if (busy)
        fab_health_expect_turn(engine);
}

bool fab_health_has_news(const struct fab_engine *engine)
{
    const struct fab_net *net = &engine->net;
    return net->knocked || net->losses != engine->health.losses_seen ||
           engine->health.abort_wanted || !fab_list_empty(&net->notices) ||
           !fab_list_empty(&net->peers_with_mail);
}

bool fab_health_is_settled(const fab_comm *comm)
{
    return comm->judged && fab_verdict_is_passed_on(comm->engine, comm->id);
}

bool fab_health_is_quiet(const struct fab_engine *engine)
{
    return fab_list_empty(&engine->health.inquests) && fab_verdicts_are_passed_on(engine);
}

void fab_health_abort(fab_comm *comm)
{
    struct fab_engine *engine = comm->engine;
    comm->aborts++;
    engine->health.abort_wanted = true;
    if (!fab_lock_within(&engine->net.lock, ABORT_PATIENCE)) {
        fab_service_nudge(&engine->net.service);
        return;
    }
    fab_health_turn(engine);
    fab_net_rouse(&engine->net);
    fab_unlock(&engine->net.lock);
}
