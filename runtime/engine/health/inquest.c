#include "runtime/engine/health/inquest.h"

#include "runtime/engine/health/health.h"
#include "runtime/engine/health/keeper.h"
#include "runtime/engine/health/ruling.h"
#include "runtime/engine/health/verdict.h"

#include <stdio.h>

/* The bench is short, so that a slow judge does not make a thousand ranks call a thousand. */
enum { SEATS_PER_HOST = 3, SEATS = (FAB_BENCH_HOSTS + 1) * SEATS_PER_HOST };

/* Hosts are taken in an order that spreads the first few over the job, since neighbours in a rack
 * fail together. Gives -1 after the last. */
static int next_host(const struct fab_layout *layout, int host)
{
    int stride = (int)fab_max(1, layout->hosts / FAB_BENCH_HOSTS);
    if (host + stride < layout->hosts)
        return host + stride;
    return host % stride + 1 < stride ? host % stride + 1 : -1;
}

/* The first members of the first hosts, then of this rank's own, as far as they come before it. */
static int list_bench(const fab_comm *comm, int ranks[SEATS])
{
    const struct fab_layout *layout = &comm->layout;
    int count = 0, hosts = 0, own_host = layout->host_of[comm->rank];
    for (int host = 0;; host = hosts < FAB_BENCH_HOSTS ? next_host(layout, host) : own_host) {
        int end =
            host == own_host ? layout->position_of[comm->rank] : layout->host_starts[host + 1];
        int seated = 0;
        for (int at = layout->host_starts[host]; at < end && seated < SEATS_PER_HOST; at++)
            if (!fab_contact_is_lost(comm->engine, comm->members[layout->order[at]]))
                ranks[count + seated++] = comm->members[layout->order[at]];
        count += seated;
        hosts += seated > 0;
        if (host == own_host)
            return count;
    }
}

int fab_bench_find_judge(const fab_comm *comm, int64_t now)
{
    int bench[SEATS], count = list_bench(comm, bench);
    for (int i = 0; i < count; i++)
        if (!fab_contact_is_silent(comm->engine, bench[i], now))
            return bench[i];
    return comm->engine->net.rank;
}

int fab_bench_find_outsiders(const fab_comm *comm, int apart, int *ranks, int most)
{
    const struct fab_engine *engine = comm->engine;
    const struct fab_layout *layout = &comm->layout;
    int count = 0;
    for (int host = 0; host >= 0 && count < most; host = next_host(layout, host)) {
        int rank = comm->members[layout->order[layout->host_starts[host]]];
        if (!fab_contacts_share_host(engine, rank, engine->net.rank) &&
            !fab_contacts_share_host(engine, rank, apart) &&
            (!fab_contact_is_lost(engine, rank) ||
             fab_contact_is_lost_by(engine, rank, FAB_LOSS_UNREACHABLE) ||
             fab_contact_left_unheard(engine, rank)))
            ranks[count++] = rank;
    }
    return count;
}

void fab_bench_sound(const fab_comm *comm)
{
    int ranks[SEATS + FAB_BENCH_HOSTS + 1], count = list_bench(comm, ranks);
    count +=
        fab_bench_find_outsiders(comm, comm->engine->net.rank, ranks + count, FAB_BENCH_HOSTS + 1);
    for (int i = 0; i < count; i++)
        fab_contact_ping(comm->engine, ranks[i]);
}

struct fab_inquest *fab_inquest_open(fab_comm *comm, fab_status status, enum fab_blame blame,
                                     int culprit)
{
    struct fab_engine *engine = comm->engine;
    struct fab_inquest *inquest = &comm->inquest;
    if (comm->status != FAB_OK)
        return NULL;
    *inquest = (struct fab_inquest){.opened_at = fab_clock_now(), .judge = FAB_NOBODY};
    comm->cause =
        (struct fab_cause){fab_comm_first_unfinished(comm), status, blame, culprit, FAB_NOBODY, ""};
    snprintf(comm->cause.sentence, sizeof comm->cause.sentence, "%s", fab_last_error());
    uint64_t call = fab_comm_first_unfinished(comm);
    const struct fab_signature *signature = fab_comm_recall(comm, call);
    if (signature) {
        comm->failed_signature = *signature;
        comm->failed_call = call;
    }
    comm->status = status;
    comm->references++;
    fab_list_append(&engine->health.inquests, &inquest->node);
    fab_health_expect_turn(engine);
    fab_net_rouse(&engine->net);
    return inquest;
}

static void propose(fab_comm *comm, int64_t now)
{
    struct fab_engine *engine = comm->engine;
    struct fab_inquest *inquest = &comm->inquest;
    if (inquest->judge == FAB_NOBODY)
        fab_cause_doubt_absent(engine, &comm->cause, now);

    int judge = fab_bench_find_judge(comm, now);
    if (judge == engine->net.rank) {
        fab_ruling_request(comm, judge);
        return;
    }
    if (judge == inquest->judge && now < inquest->next_step)
        return;
    if (judge == inquest->judge) {
        fab_keeper_consult(engine, judge);
        fab_bench_sound(comm);
    }
    fab_ruling_request(comm, judge);
    inquest->judge = judge;
    inquest->next_step = now + 2 * fab_watchdog_period(engine);
}

static void advance(fab_comm *comm, int64_t now)
{
    struct fab_inquest *inquest = &comm->inquest;
    if (!comm->judged)
        fab_verdict_claim(comm);
    if (!comm->judged && inquest->investigate && inquest->investigate(comm, now))
        inquest->investigate = NULL;
    if (!comm->judged && !inquest->investigate)
        propose(comm, now);
    if (comm->judged) {
        fab_list_remove(&inquest->node);
        fab_comm_release(comm);
    }
}

bool fab_inquests_tick(struct fab_engine *engine, int64_t now)
{
    fab_list_each_safe (node, &engine->health.inquests)
        advance(fab_container_of(node, fab_comm, inquest.node), now);
    return !fab_list_empty(&engine->health.inquests);
}
