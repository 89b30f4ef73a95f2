#include "runtime/engine/health/mismatch.h"

#include "runtime/engine/health/inquest.h"

#include <stdio.h>

/* What a rank remembers of call `last` and those before it. */
struct testimony {
    uint64_t last;
    bool reached;
    bool known[FAB_RECENT_CALLS];
    struct fab_signature calls[FAB_RECENT_CALLS]; /* the latest first */
};

static void testify(const fab_comm *comm, uint64_t last, struct testimony *testimony)
{
    memset(testimony, 0, sizeof *testimony);
    testimony->last = last;
    testimony->reached = comm && (comm->calls >= last || comm->status != FAB_OK);
    for (uint64_t age = 0; comm && age < FAB_RECENT_CALLS && age < last; age++) {
        const struct fab_signature *signature = fab_comm_recall(comm, last - age);
        testimony->known[age] = signature != NULL;
        if (signature)
            testimony->calls[age] = *signature;
    }
}

void fab_mismatch_hear_query(struct fab_engine *engine, const struct fab_notice *notice)
{
    struct testimony testimony;
    testify(fab_comm_find(engine, notice->subject), *(const uint64_t *)notice->body, &testimony);
    fab_notice_tell(engine, notice->from, FAB_NOTICE(CALLS, notice->subject, &testimony));
}

static void trace(fab_comm *comm, const struct testimony *theirs)
{
    struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    struct testimony ours;
    testify(comm, theirs->last, &ours);
    for (int age = 0; age < FAB_RECENT_CALLS; age++) {
        if (!ours.known[age] || !theirs->known[age] ||
            fab_signature_equal(&ours.calls[age], &theirs->calls[age]))
            continue;
        mismatch->call = theirs->last - age;
        mismatch->ours = ours.calls[age];
        mismatch->theirs = theirs->calls[age];
    }
    mismatch->traced = true;
    comm->inquest.next_step = 0;
}

static enum fab_vote vote_of(const struct fab_mismatch *mismatch, const struct testimony *testimony)
{
    if (!testimony->known[0])
        return testimony->reached ? FAB_VOTE_NEITHER : FAB_VOTE_OPEN;
    return fab_signature_equal(testimony->calls, &mismatch->ours)     ? FAB_VOTE_OURS
           : fab_signature_equal(testimony->calls, &mismatch->theirs) ? FAB_VOTE_THEIRS
                                                                      : FAB_VOTE_NEITHER;
}

static bool investigate(fab_comm *comm, int64_t now);

void fab_mismatch_hear_calls(struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct testimony *testimony = notice->body;
    fab_comm *comm = fab_comm_find(engine, notice->subject);
    if (!comm || comm->judged || comm->inquest.investigate != investigate)
        return;
    struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    if (notice->from == comm->cause.culprit && !mismatch->traced)
        trace(comm, testimony);
    for (int i = 0; i < mismatch->witness_count && testimony->last == mismatch->call; i++)
        if (mismatch->witnesses[i].rank == notice->from)
            mismatch->witnesses[i].vote = vote_of(mismatch, testimony);
}

/* Spread over the ranks, so that one host with a wrong setting does not get the majority. */
static void choose_witnesses(fab_comm *comm)
{
    struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    int picks = (int)fab_min(comm->size, FAB_WITNESSES);
    for (int pick = 0; pick < picks; pick++) {
        int rank = comm->members[(int64_t)pick * comm->size / picks];
        if (rank != comm->engine->net.rank && rank != comm->cause.culprit)
            mismatch->witnesses[mismatch->witness_count++] =
                (struct fab_witness){rank, FAB_VOTE_OPEN};
    }
}

static void conclude(fab_comm *comm, int lead)
{
    struct fab_engine *engine = comm->engine;
    const struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    struct fab_cause *cause = &comm->cause;
    if (lead == 0) {
        fab_signature_mismatch(mismatch->call, engine->net.rank, &mismatch->ours, cause->culprit,
                               &mismatch->theirs);
    } else {
        if (lead < 0)
            cause->culprit = engine->net.rank;
        fab_signature_odd_one(mismatch->call, fab_contact_name(engine, cause->culprit).text,
                              lead > 0 ? &mismatch->theirs : &mismatch->ours,
                              lead > 0 ? &mismatch->ours : &mismatch->theirs);
    }
    snprintf(cause->sentence, sizeof cause->sentence, "%s", fab_last_error());
}

static bool investigate(fab_comm *comm, int64_t now)
{
    struct fab_engine *engine = comm->engine;
    struct fab_inquest *inquest = &comm->inquest;
    struct fab_mismatch *mismatch = &inquest->mismatch;
    struct fab_notice query = FAB_NOTICE(CALLS_QUERY, comm->id, &mismatch->call);
    bool asking = now >= inquest->next_step;
    if (asking)
        inquest->next_step = now + fab_watchdog_period(engine);

    if (!mismatch->traced && !fab_contact_is_absent(engine, comm->cause.culprit, now)) {
        if (asking)
            fab_notice_ask(engine, comm->cause.culprit, query);
        return false;
    }
    mismatch->traced = true;
    if (fab_signature_equal(&mismatch->ours, &mismatch->theirs))
        return true;

    int votes[FAB_VOTE_NEITHER + 1] = {0};
    for (int i = 0; i < mismatch->witness_count; i++) {
        const struct fab_witness *witness = &mismatch->witnesses[i];
        if (witness->vote == FAB_VOTE_OPEN && fab_contact_is_absent(engine, witness->rank, now))
            continue;
        if (witness->vote == FAB_VOTE_OPEN && asking)
            fab_notice_ask(engine, witness->rank, query);
        votes[witness->vote]++;
    }
    int lead = votes[FAB_VOTE_OURS] - votes[FAB_VOTE_THEIRS], open = votes[FAB_VOTE_OPEN];
    bool decided = open == 0 || lead > open || -lead > open;
    if (!decided && now - inquest->opened_at < 3 * fab_patience(engine))
        return false;
    conclude(comm, lead);
    return true;
}

static struct fab_mismatch *open_inquest(fab_comm *comm, uint64_t call, int rank)
{
    struct fab_inquest *inquest = fab_inquest_open(comm, FAB_ERR_MISMATCH, FAB_BLAME_NONE, rank);
    if (!inquest)
        return NULL;
    inquest->investigate = investigate;
    inquest->mismatch.call = call;
    choose_witnesses(comm);
    return &inquest->mismatch;
}

void fab_mismatch_suspect(fab_comm *comm, uint64_t call, int rank)
{
    open_inquest(comm, call, rank);
}

void fab_mismatch_report(fab_comm *comm, uint64_t call, const struct fab_signature *ours, int rank,
                         const struct fab_signature *theirs)
{
    fab_signature_mismatch(call, comm->engine->net.rank, ours, rank, theirs);
    struct fab_mismatch *mismatch = open_inquest(comm, call, rank);
    if (mismatch) {
        mismatch->ours = *ours;
        mismatch->theirs = *theirs;
        mismatch->traced = rank == comm->engine->net.rank;
    }
}
