#include "runtime/engine/health/loss.h"

#include "runtime/engine/health/inquest.h"
#include "runtime/engine/health/keeper.h"
#include "runtime/engine/health/verdict.h"

#include <stdio.h>

/* In periods. A process closes its sockets a moment before its keeper can tell how it ended. */
enum { KEEPER_PATIENCE = 7 };

/* In periods too. Not every launcher that could tell does. */
enum { LAUNCHER_PATIENCE = 5 };

static void conclude(struct fab_cause *cause)
{
    snprintf(cause->sentence, sizeof cause->sentence, "%s", fab_last_error());
}

/* A rank that leaves soon after a failure elsewhere is most likely reacting to that. */
static void put_root_first(fab_comm *comm, struct fab_process_fate fate, int64_t now)
{
    const struct fab_cause *root = fab_verdict_find_root(comm->engine, now);
    bool own_doing = fate.state == FAB_PROCESS_KILLED && !fab_process_may_have_quit(fate);
    bool same_news = root && root->blame == FAB_BLAME_LOST && root->culprit == comm->cause.culprit;
    if (root && !own_doing && !same_news)
        fab_error_set("%.300s; then %s", root->sentence, fab_last_error());
}

static void blame_own_host(fab_comm *comm, const char *evidence)
{
    struct fab_engine *engine = comm->engine;
    comm->cause.blame = FAB_BLAME_ISOLATED;
    comm->cause.culprit = engine->net.rank;
    fab_error_set("%s was lost during %s: its host is cut off from all others (%s)",
                  fab_contact_name(engine, engine->net.rank).text, comm->inquest.during.text,
                  evidence);
    conclude(&comm->cause);
}

static bool left_from_beyond_a_cut(const fab_comm *comm, int rank, int64_t now)
{
    const struct fab_engine *engine = comm->engine;
    if (!fab_contact_left_unheard(engine, rank))
        return false;
    int outsiders[FAB_BENCH_HOSTS];
    int count = fab_bench_find_outsiders(comm, rank, outsiders, FAB_BENCH_HOSTS);
    for (int i = 0; i < count; i++)
        if (!fab_contact_is_absent(engine, outsiders[i], now))
            return false;
    return count > 0;
}

static bool ask_how_it_ended(fab_comm *comm, int64_t now)
{
    struct fab_engine *engine = comm->engine;
    struct fab_inquest *inquest = &comm->inquest;
    int rank = comm->cause.culprit;
    const struct fab_contact *contact = &engine->health.contacts[rank];
    int64_t period = fab_watchdog_period(engine);
    if (contact->fate.state < FAB_PROCESS_ENDED && now >= inquest->next_step) {
        fab_keeper_consult(engine, rank);
        inquest->next_step = now + period / 2;
    }

    if (left_from_beyond_a_cut(comm, rank, inquest->opened_at)) {
        char evidence[sizeof(struct fab_phrase) + 64];
        snprintf(evidence, sizeof evidence, "%s did not answer, and has since ended",
                 fab_contact_name(engine, rank).text);
        blame_own_host(comm, evidence);
        return true;
    }

    struct fab_process_fate fate = contact->fate;
    bool told = fate.state >= FAB_PROCESS_ENDED ||
                (fate.state == FAB_PROCESS_UNKNOWN && contact->fate_told_at);
    if (!told && now - inquest->opened_at < KEEPER_PATIENCE * period &&
        !fab_contact_is_absent(engine, fab_keeper_of(engine, rank), now))
        return false;

    /* The keeper comes first, since the launcher sees only a script that wraps the rank. */
    if (fate.state < FAB_PROCESS_EXITED && fab_boot_ask_fate(engine->net.boot, rank, &fate) &&
        fate.state == FAB_PROCESS_UNKNOWN && now - inquest->opened_at < LAUNCHER_PATIENCE * period)
        return false;

    struct fab_phrase name = fab_contact_name(engine, rank);
    if (fate.state == FAB_PROCESS_KILLED)
        fab_error_set("%s was killed by signal %d during %s", name.text, fate.number,
                      inquest->during.text);
    else if (fate.state == FAB_PROCESS_EXITED)
        fab_error_set("%s exited with status %d during %s", name.text, fate.number,
                      inquest->during.text);
    else
        fab_error_set("%s", comm->cause.sentence);
    put_root_first(comm, fate, now);
    conclude(&comm->cause);
    return true;
}

/* Each side of a cut has lost the other. The side that has lost third hosts too blames itself. */
static bool ask_who_is_cut_off(fab_comm *comm, int64_t now)
{
    struct fab_engine *engine = comm->engine;
    const struct fab_peer *peer = engine->net.peers[comm->cause.culprit];
    int outsiders[FAB_BENCH_HOSTS], absent = 0;
    int count = fab_bench_find_outsiders(comm, peer->rank, outsiders, FAB_BENCH_HOSTS);
    for (int i = 0; i < count; i++) {
        if (engine->health.contacts[outsiders[i]].heard_at >= peer->lost_at)
            return true;
        fab_contact_ping(engine, outsiders[i]);
        absent += fab_contact_is_absent(engine, outsiders[i], now);
    }
    if (count == 0 || absent < count)
        return count == 0;

    blame_own_host(comm, peer->fate);
    return true;
}

void fab_loss_report(fab_comm *comm, int rank, uint64_t call, struct fab_phrase during)
{
    struct fab_engine *engine = comm->engine;
    bool cut_off = fab_contact_is_lost_by(engine, rank, FAB_LOSS_UNREACHABLE) &&
                   !fab_contacts_share_host(engine, rank, engine->net.rank);
    fab_error_set("%s was lost during %s: %s", fab_contact_name(engine, rank).text, during.text,
                  fab_contact_is_lost(engine, rank) ? engine->net.peers[rank]->fate
                                                    : "its process has ended");
    struct fab_inquest *inquest =
        fab_inquest_open(comm, FAB_ERR_PEER, cut_off ? FAB_BLAME_CUT_OFF : FAB_BLAME_LOST, rank);
    if (!inquest)
        return;
    comm->cause.call = fab_max(comm->cause.call, call);
    inquest->during = during;
    inquest->investigate = cut_off ? ask_who_is_cut_off : ask_how_it_ended;
}

bool fab_loss_is_crash(const struct fab_engine *engine, int rank)
{
    struct fab_process_fate fate = engine->health.contacts[rank].fate;
    return fate.state >= FAB_PROCESS_EXITED && fate.number != 0;
}

int fab_loss_find_ended(const fab_comm *comm)
{
    const struct fab_engine *engine = comm->engine;
    int found = FAB_NOBODY;
    if (engine->net.losses == 0)
        return found;
    fab_list_each (node, &engine->net.known_peers) {
        int rank = fab_container_of(node, struct fab_peer, known)->rank;
        if (!fab_contact_is_lost_by(engine, rank, FAB_LOSS_ENDED) ||
            fab_comm_rank_of(comm, rank) < 0)
            continue;
        if (fab_loss_is_crash(engine, rank))
            return rank;
        found = rank;
    }
    return found;
}
