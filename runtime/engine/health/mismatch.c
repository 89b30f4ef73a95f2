#include "runtime/engine/health/mismatch.h"

#include "runtime/engine/health/counts.h"
#include "runtime/engine/health/inquest.h"

#include <inttypes.h>
#include <stdio.h>

struct query {
    uint64_t call;
    int32_t other; /* of the two that disagree */
    int32_t first; /* of the counts that are wanted */
};

enum { COUNTS_PER_PAGE = 128 };

struct page {
    uint64_t call;
    int32_t first, known;
    struct fab_traffic counts[COUNTS_PER_PAGE];
};

_Static_assert(sizeof(struct page) <= FAB_NOTICE_BYTES_MAX, "a page is one notice");

/* What a rank remembers of call `last` and those before it. */
struct testimony {
    uint64_t last;
    uint8_t reached;
    uint8_t known[FAB_RECENT_CALLS];
    struct fab_signature calls[FAB_RECENT_CALLS]; /* the latest first */
    uint8_t has_counts;
    struct fab_traffic with_asker, with_other;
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
    const struct query *query = notice->body;
    if (!FAB_NOTICE_HOLDS(notice, *query))
        return;
    const fab_comm *comm = fab_comm_find(engine, notice->subject);
    const struct fab_traffic *counts = comm ? fab_counts_recall(comm, query->call) : NULL;
    struct testimony testimony;
    testify(comm, query->call, &testimony);
    if (counts && fab_comm_rank_of(comm, notice->from) >= 0 &&
        fab_comm_rank_of(comm, query->other) >= 0) {
        testimony.has_counts = true;
        testimony.with_asker = counts[fab_comm_rank_of(comm, notice->from)];
        testimony.with_other = counts[fab_comm_rank_of(comm, query->other)];
    }
    fab_notice_tell(engine, notice->from, FAB_NOTICE(CALLS, notice->subject, &testimony));
}

void fab_mismatch_hear_counts_query(struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct query *query = notice->body;
    if (!FAB_NOTICE_HOLDS(notice, *query) || !fab_is_rank(engine, query->first))
        return;
    const fab_comm *comm = fab_comm_find(engine, notice->subject);
    const struct fab_traffic *counts = comm ? fab_counts_recall(comm, query->call) : NULL;
    struct page page = {query->call, query->first, .known = counts != NULL};
    for (int i = 0; counts && i < COUNTS_PER_PAGE && page.first + i < comm->size; i++)
        page.counts[i] = counts[page.first + i];
    fab_notice_tell(engine, notice->from, FAB_NOTICE(COUNTS, notice->subject, &page));
}

/* ---- The rank that investigates ---- */

static bool investigate(fab_comm *comm, int64_t now);

/* NULL unless the answer is still wanted. */
static fab_comm *find_investigated(struct fab_engine *engine, const struct fab_notice *answer)
{
    fab_comm *comm = fab_comm_find(engine, answer->subject);
    return comm && !comm->judged && comm->inquest.investigate == investigate ? comm : NULL;
}

static bool concerns_private_counts(const struct fab_mismatch *mismatch)
{
    return fab_signatures_differ_in_counts(&mismatch->ours, &mismatch->theirs) &&
           fab_collectives[mismatch->ours.collective].private_counts;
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

static void compare(fab_comm *comm, const struct page *page, const struct fab_traffic *ours)
{
    struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    int end = (int)fab_min(page->first + COUNTS_PER_PAGE, comm->size);
    for (int rank = page->first; rank < end; rank++) {
        struct fab_traffic theirs = page->counts[rank - page->first];
        for (int i = 0; i < mismatch->witness_count; i++)
            if (mismatch->witnesses[i].rank == comm->members[rank])
                mismatch->witnesses[i].theirs = theirs;
        if (!concerns_private_counts(mismatch) && theirs.sent != ours[rank].sent) {
            mismatch->block = rank;
            mismatch->our_count = ours[rank].sent;
            mismatch->their_count = theirs.sent;
            mismatch->compared = comm->size;
            return;
        }
    }
    mismatch->compared = end;
}

void fab_mismatch_hear_counts(struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct page *page = notice->body;
    fab_comm *comm = find_investigated(engine, notice);
    if (!comm || !FAB_NOTICE_HOLDS(notice, *page) || page->first < 0 ||
        page->first != comm->inquest.mismatch.compared)
        return;
    const struct fab_traffic *ours = fab_counts_recall(comm, page->call);
    if (ours && page->known)
        compare(comm, page, ours);
    else
        comm->inquest.mismatch.compared = FAB_NOBODY;
    comm->inquest.next_step = 0;
}

static bool fit(struct fab_traffic one, struct fab_traffic other)
{
    return one.sent == other.received && one.received == other.sent;
}

/* No third rank knows the count between two. But it can say which of them is at odds with it. */
static enum fab_vote vote_on_private_counts(const fab_comm *comm, const struct fab_witness *witness,
                                            const struct testimony *testimony)
{
    const struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    const struct fab_traffic *ours = fab_counts_recall(comm, mismatch->call);
    if (!ours || !testimony->has_counts || mismatch->compared < comm->size)
        return FAB_VOTE_NEITHER;
    bool with_us = fit(ours[fab_comm_rank_of(comm, witness->rank)], testimony->with_asker);
    bool with_them = fit(witness->theirs, testimony->with_other);
    return with_us == with_them ? FAB_VOTE_NEITHER : with_us ? FAB_VOTE_OURS : FAB_VOTE_THEIRS;
}

static enum fab_vote vote_of(const fab_comm *comm, const struct fab_witness *witness,
                             const struct testimony *testimony)
{
    const struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    if (!testimony->known[0])
        return testimony->reached ? FAB_VOTE_NEITHER : FAB_VOTE_OPEN;
    if (concerns_private_counts(mismatch))
        return vote_on_private_counts(comm, witness, testimony);
    return fab_signature_equal(testimony->calls, &mismatch->ours)     ? FAB_VOTE_OURS
           : fab_signature_equal(testimony->calls, &mismatch->theirs) ? FAB_VOTE_THEIRS
                                                                      : FAB_VOTE_NEITHER;
}

void fab_mismatch_hear_calls(struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct testimony *testimony = notice->body;
    fab_comm *comm = find_investigated(engine, notice);
    if (!comm || !FAB_NOTICE_HOLDS(notice, *testimony))
        return;
    struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    if (notice->from == comm->cause.culprit && !mismatch->traced)
        trace(comm, testimony);
    for (int i = 0; i < mismatch->witness_count && testimony->last == mismatch->call; i++)
        if (mismatch->witnesses[i].rank == notice->from)
            mismatch->witnesses[i].vote = vote_of(comm, &mismatch->witnesses[i], testimony);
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
                (struct fab_witness){.rank = rank, .vote = FAB_VOTE_OPEN};
    }
}

static void conclude(fab_comm *comm, int lead)
{
    struct fab_engine *engine = comm->engine;
    const struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    struct fab_cause *cause = &comm->cause;
    struct fab_signature ours = mismatch->ours, theirs = mismatch->theirs;
    if (mismatch->block != FAB_NOBODY) {
        ours.count = mismatch->our_count;
        theirs.count = mismatch->their_count;
    }
    const struct fab_signature *odd = lead > 0 ? &theirs : &ours;
    const struct fab_signature *usual = lead > 0 ? &ours : &theirs;
    int partner = lead < 0 ? cause->culprit : engine->net.rank;
    if (lead < 0)
        cause->culprit = engine->net.rank;

    struct fab_phrase name = fab_contact_name(engine, cause->culprit);
    if (lead == 0)
        fab_signature_mismatch(mismatch->call, partner, &ours, cause->culprit, &theirs,
                               mismatch->block);
    else if (concerns_private_counts(mismatch))
        fab_error_set("in call #%" PRIu64 ", %s called %s with count %" PRIu64
                      " where rank %d has count %" PRIu64 ", and differs from other ranks too",
                      mismatch->call, name.text, fab_signature_name(odd).text, odd->count, partner,
                      usual->count);
    else
        fab_signature_odd_one(mismatch->call, name.text, odd, usual, mismatch->block);
    snprintf(cause->sentence, sizeof cause->sentence, "%s", fab_last_error());
}

static bool has_counts_to_compare(const fab_comm *comm)
{
    const struct fab_mismatch *mismatch = &comm->inquest.mismatch;
    return fab_signatures_differ_in_counts(&mismatch->ours, &mismatch->theirs) &&
           mismatch->compared != FAB_NOBODY && mismatch->compared < comm->size;
}

static bool investigate(fab_comm *comm, int64_t now)
{
    struct fab_engine *engine = comm->engine;
    struct fab_inquest *inquest = &comm->inquest;
    struct fab_mismatch *mismatch = &inquest->mismatch;
    int other = comm->cause.culprit;
    struct query query = {mismatch->call, other, mismatch->compared};
    bool asking = now >= inquest->next_step;
    if (asking)
        inquest->next_step = now + fab_watchdog_period(engine);

    if ((!mismatch->traced || has_counts_to_compare(comm)) && other != engine->net.rank &&
        !fab_contact_is_absent(engine, other, now)) {
        if (asking)
            fab_notice_ask(engine, other,
                           mismatch->traced ? FAB_NOTICE(COUNTS_QUERY, comm->id, &query)
                                            : FAB_NOTICE(CALLS_QUERY, comm->id, &query));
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
            fab_notice_ask(engine, witness->rank, FAB_NOTICE(CALLS_QUERY, comm->id, &query));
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
    inquest->mismatch.block = FAB_NOBODY;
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
    fab_signature_mismatch(call, comm->engine->net.rank, ours, rank, theirs, FAB_NOBODY);
    struct fab_mismatch *mismatch = open_inquest(comm, call, rank);
    if (mismatch) {
        mismatch->ours = *ours;
        mismatch->theirs = *theirs;
    }
}
