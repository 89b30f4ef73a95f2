#include "runtime/engine/health/trail.h"

#include "runtime/engine/health/inquest.h"
#include "runtime/engine/health/keeper.h"

#include <stdio.h>
#include <stdlib.h>

struct asker {
    struct fab_list node;
    int rank;
    uint64_t comm;
};

struct warning {
    int64_t waited;
    int32_t culprit;
    char sentence[FAB_SENTENCE_MAX];
};

/* ---- Findings ---- */

static void record(fab_comm *comm, const struct fab_finding *finding, int64_t now)
{
    struct fab_engine *engine = comm->engine;
    struct fab_pursuit *pursuit = &comm->pursuit;
    pursuit->finding = *finding;
    pursuit->found_at = now;
    fab_list_each (node, &pursuit->askers) {
        const struct asker *asker = fab_container_of(node, struct asker, node);
        fab_notice_tell(engine, asker->rank, FAB_NOTICE(FINDING, asker->comm, finding));
    }
    fab_pursuit_end(pursuit);
    engine->next_inspection = 0;
    fab_net_rouse(&engine->net);
}

void fab_pursuit_end(struct fab_pursuit *pursuit)
{
    fab_list_each_safe (node, &pursuit->askers)
        free(fab_container_of(node, struct asker, node));
    fab_list_init(&pursuit->askers);
}

static struct fab_finding find_self_late(struct fab_engine *engine, uint64_t asked)
{
    struct fab_finding finding = {FAB_BLAME_LATE, engine->net.rank, ""};
    struct fab_phrase name = fab_contact_name(engine, engine->net.rank);
    const struct fab_journal *journal = engine->recorder.journal;
    const struct fab_journal_entry *last =
        &journal->ring[(journal->written - 1) % FAB_JOURNAL_ENTRIES];
    if (journal->written == 0)
        snprintf(finding.text, sizeof finding.text, "%s, which has made no call yet", name.text);
    else
        snprintf(finding.text, sizeof finding.text, "%s, whose last call was %s%s", name.text,
                 fab_journal_name(last).text,
                 last->comm == asked ? "" : " on another communicator");
    return finding;
}

/* A rank that does not answer cannot say what it last called, but what it last sent does, and so
 * do the calls that could not have finished without it. */
static struct fab_finding find_silent(const fab_request *request, int rank)
{
    const fab_comm *comm = request->comm;
    struct fab_engine *engine = comm->engine;
    const struct fab_peer *peer = engine->net.peers[rank];
    const struct fab_flag *flag = comm->board ? fab_board_last_flag(comm->board, rank) : NULL;
    uint64_t call = peer && peer->last_key.comm == comm->id ? peer->last_key.call : 0;
    const struct fab_signature *signature = call ? &peer->last_signature : NULL;
    if (flag && flag->call > call) {
        call = flag->call;
        signature = &flag->signature;
    }
    const struct fab_signature *own;
    for (uint64_t finished = fab_comm_first_unfinished(comm) - 1;
         finished > call && (own = fab_comm_recall(comm, finished)); finished--) {
        if (fab_signature_needs_all(own)) {
            call = finished;
            signature = own;
        }
    }

    struct fab_finding finding = {FAB_BLAME_SILENT, rank, ""};
    snprintf(finding.text, sizeof finding.text, "%s, which %s%s%s",
             fab_contact_name(engine, rank).text,
             engine->health.contacts[rank].fate.state == FAB_PROCESS_STOPPED ? "is stopped"
                                                                             : "does not answer",
             signature ? "; its last known call was " : "",
             signature ? fab_watchdog_name_call(signature, call).text : "");
    return finding;
}

/* ---- Following ---- */

static struct fab_blockers blockers_of(const fab_request *request)
{
    struct fab_blockers all = {0}, others = {0};
    request->ops->find_blockers(request, &all);
    for (int i = 0; i < all.count; i++) {
        bool known = all.list[i].rank == request->comm->engine->net.rank;
        for (int j = 0; j < others.count; j++)
            known |= others.list[j].rank == all.list[i].rank;
        if (!known)
            others.list[others.count++] = all.list[i];
    }
    return others;
}

static void pursue(const fab_request *request, int32_t hops, int64_t now)
{
    fab_comm *comm = request->comm;
    struct fab_engine *engine = comm->engine;
    int64_t period = fab_watchdog_period(engine);
    struct fab_blockers blockers = blockers_of(request);
    for (int i = 0; i < blockers.count; i++) {
        if (fab_contact_is_silent(engine, blockers.list[i].rank, now)) {
            struct fab_finding finding = find_silent(request, blockers.list[i].rank);
            record(comm, &finding, now);
            return;
        }
    }
    if (now - comm->pursuit.asked_at < 2 * period || hops > engine->net.size)
        return;
    comm->pursuit.asked_at = now;
    for (int i = 0; i < blockers.count; i++) {
        if (fab_contact_overdue(engine, blockers.list[i].rank, now) > period)
            fab_keeper_consult(engine, blockers.list[i].rank);
        fab_notice_ask(engine, blockers.list[i].rank, FAB_NOTICE(TRAIL, comm->id, &hops));
    }
}

const struct fab_finding *fab_trail_follow(const fab_request *request, int64_t since, int64_t now)
{
    struct fab_engine *engine = request->comm->engine;
    struct fab_pursuit *pursuit = &request->comm->pursuit;
    if (pursuit->found_at < since)
        pursue(request, 1, now);
    if (pursuit->found_at >= since)
        return &pursuit->finding;

    struct fab_blockers blockers = blockers_of(request);
    if (blockers.count > 0 && now - since < 2 * fab_patience(engine))
        return NULL;
    pursuit->found_at = 0;
    pursuit->finding = (struct fab_finding){FAB_BLAME_NONE, FAB_NOBODY, "a message from any rank"};
    if (blockers.count > 0)
        snprintf(pursuit->finding.text, sizeof pursuit->finding.text,
                 "%s, which is waiting too: the ranks seem to wait for each other",
                 fab_contact_name(engine, blockers.list[0].rank).text);
    else if (request->ops->find_blockers(request, &blockers), blockers.count > 0)
        snprintf(pursuit->finding.text, sizeof pursuit->finding.text, "rank %d, which is itself",
                 engine->net.rank);
    return &pursuit->finding;
}

/* What keeps this rank from doing its part on `asked`: a call there, or else whatever the
 * application is blocked in. NULL if it is computing. */
static const fab_request *find_hindrance(struct fab_engine *engine, const fab_comm *asked,
                                         int64_t now)
{
    int64_t period = fab_watchdog_period(engine);
    bool polling = now - engine->inspected_at < 4 * period;
    bool blocked = engine->waiting_threads > 0 || (polling && !engine->progress_thread_runs);
    const fab_request *oldest = NULL;
    for (const fab_request *request = NULL; (request = fab_watchdog_next(engine, request));) {
        if (blockers_of(request).count == 0)
            continue;
        if (request->comm == asked && request->signature && (blocked || polling))
            return request;
        if (blocked && !request->moved && now - request->still_since >= period &&
            (!oldest || request->still_since < oldest->still_since))
            oldest = request;
    }
    return oldest;
}

static void remember(struct fab_pursuit *pursuit, const struct fab_notice *notice)
{
    fab_list_each (node, &pursuit->askers) {
        const struct asker *asker = fab_container_of(node, struct asker, node);
        if (asker->rank == notice->from && asker->comm == notice->subject)
            return;
    }
    struct asker *asker = malloc(sizeof *asker);
    if (!asker)
        return;
    *asker = (struct asker){.rank = notice->from, .comm = notice->subject};
    fab_list_append(&pursuit->askers, &asker->node);
}

void fab_trail_hear(struct fab_engine *engine, const struct fab_notice *notice)
{
    int64_t now = fab_clock_now();
    const fab_comm *asked = fab_comm_find(engine, notice->subject);
    const int32_t *hops = notice->body;
    if (!FAB_NOTICE_HOLDS(notice, *hops) || *hops > engine->net.size ||
        (asked && asked->status != FAB_OK))
        return;
    const fab_request *request = find_hindrance(engine, asked, now);
    if (!request) {
        struct fab_finding finding = find_self_late(engine, notice->subject);
        fab_notice_tell(engine, notice->from, FAB_NOTICE(FINDING, notice->subject, &finding));
        return;
    }
    struct fab_pursuit *pursuit = &request->comm->pursuit;
    if (!request->moved && pursuit->found_at >= request->still_since &&
        now - pursuit->found_at < 4 * fab_watchdog_period(engine)) {
        fab_notice_tell(engine, notice->from,
                        FAB_NOTICE(FINDING, notice->subject, &pursuit->finding));
        return;
    }
    remember(pursuit, notice);
    pursue(request, *hops + 1, now);
}

/* A finding that comes when this rank no longer asks is of a wait that has ended. */
void fab_trail_hear_finding(struct fab_engine *engine, const struct fab_notice *notice)
{
    int64_t now = fab_clock_now();
    fab_comm *comm = fab_comm_find(engine, notice->subject);
    const struct fab_finding *finding = notice->body;
    if (!FAB_NOTICE_HOLDS(notice, *finding) ||
        !fab_is_culprit(engine, finding->blame, finding->culprit) || !FAB_IS_TEXT(finding->text))
        return;
    if (comm && now - comm->pursuit.asked_at < fab_patience(engine))
        record(comm, finding, now);
}

/* ---- The one warning ---- */

static void print_once(struct fab_engine *engine, const struct warning *warning)
{
    int64_t now = fab_clock_now();
    int rank = warning->culprit == FAB_NOBODY ? engine->net.rank : warning->culprit;
    int64_t *warned_at = &engine->health.contacts[rank].warned_at;
    if (*warned_at && now - *warned_at < warning->waited)
        return;
    *warned_at = now;
    fab_log(FAB_LOG_WARN, "%s", warning->sentence);
}

void fab_trail_warn(struct fab_engine *engine, int culprit, int64_t waited)
{
    struct warning warning = {waited, culprit, ""};
    snprintf(warning.sentence, sizeof warning.sentence, "%s", fab_last_error());
    int judge = fab_bench_find_judge(engine->health.heir, fab_clock_now());
    if (judge == engine->net.rank)
        print_once(engine, &warning);
    else
        fab_notice_ask(engine, judge, FAB_NOTICE(WARNING, 0, &warning));
}

void fab_trail_hear_warning(struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct warning *warning = notice->body;
    if (FAB_NOTICE_HOLDS(notice, *warning) && fab_is_rank_or_nobody(engine, warning->culprit) &&
        FAB_IS_TEXT(warning->sentence))
        print_once(engine, warning);
}
