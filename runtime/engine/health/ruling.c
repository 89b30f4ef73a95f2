#include "runtime/engine/health/ruling.h"

#include "runtime/engine/health/keeper.h"
#include "runtime/engine/health/verdict.h"

#include <stdlib.h>

enum { PANEL_SEATS = 4 };

/* It names the panel, since the judge may have yet to make the communicator. */
struct proposal {
    struct fab_cause cause;
    int32_t panel[PANEL_SEATS];
    int32_t seats;
};

/* This rank's part in the ruling on one communicator, until there is a verdict. */
struct ruling {
    struct fab_list node;
    uint64_t comm;

    bool has_opinion; /* as a seat */
    struct fab_cause opinion;

    bool judging;
    struct proposal carried;
    int seat;
    int64_t next_motion;
};

static struct ruling *find(struct fab_engine *engine, uint64_t comm)
{
    fab_list_each (node, &engine->health.rulings)
        if (fab_container_of(node, struct ruling, node)->comm == comm)
            return fab_container_of(node, struct ruling, node);
    return NULL;
}

static struct ruling *find_or_create(struct fab_engine *engine, uint64_t comm)
{
    struct ruling *ruling = find(engine, comm);
    if (!ruling && (ruling = calloc(1, sizeof *ruling))) {
        ruling->comm = comm;
        fab_list_append(&engine->health.rulings, &ruling->node);
    }
    return ruling;
}

/* Returns whether there was one to answer with. */
static bool answer_with_verdict(struct fab_engine *engine, const struct fab_notice *question)
{
    const struct fab_cause *cause = fab_verdict_find(engine, question->subject);
    if (cause)
        fab_notice_tell(engine, question->from, FAB_NOTICE(VERDICT, question->subject, cause));
    return cause != NULL;
}

/* ---- A seat ---- */

static const struct fab_cause *form_opinion(struct ruling *ruling, const struct fab_cause *motion)
{
    if (!ruling->has_opinion)
        ruling->opinion = *motion;
    ruling->has_opinion = true;
    return &ruling->opinion;
}

void fab_ruling_hear_motion(struct fab_engine *engine, const struct fab_notice *notice)
{
    if (!fab_notice_holds_cause(engine, notice) || answer_with_verdict(engine, notice))
        return;
    struct ruling *ruling = find_or_create(engine, notice->subject);
    const struct fab_cause *opinion = ruling ? form_opinion(ruling, notice->body) : notice->body;
    fab_notice_tell(engine, notice->from, FAB_NOTICE(OPINION, notice->subject, opinion));
}

/* ---- The judge ---- */

static void pronounce(struct fab_engine *engine, uint64_t comm, struct fab_cause cause)
{
    cause.judge = engine->net.rank;
    fab_verdict_adopt(engine, comm, &cause, FAB_NOBODY);
}

static void ask_seat(struct fab_engine *engine, struct ruling *ruling, int rank, int64_t now)
{
    if (now < ruling->next_motion)
        return;
    if (ruling->next_motion)
        fab_keeper_consult(engine, rank);
    fab_notice_ask(engine, rank, FAB_NOTICE(MOTION, ruling->comm, &ruling->carried.cause));
    ruling->next_motion = now + 2 * fab_watchdog_period(engine);
}

static void leave_seat(struct ruling *ruling)
{
    ruling->seat++;
    ruling->next_motion = 0;
}

static void carry_on(struct fab_engine *engine, struct ruling *ruling, int64_t now)
{
    struct proposal *carried = &ruling->carried;
    for (; ruling->seat < carried->seats; leave_seat(ruling)) {
        int rank = carried->panel[ruling->seat];
        if (rank == engine->net.rank) {
            carried->cause = *form_opinion(ruling, &carried->cause);
        } else if (!fab_contact_is_absent(engine, rank, now)) {
            ask_seat(engine, ruling, rank, now);
            return;
        }
    }
    ruling->judging = false;
    pronounce(engine, ruling->comm, carried->cause);
}

static void take_up(struct fab_engine *engine, uint64_t comm, const struct proposal *proposal)
{
    struct ruling *ruling = find_or_create(engine, comm);
    if (!ruling)
        pronounce(engine, comm, proposal->cause);
    if (!ruling || ruling->judging)
        return;
    int64_t now = fab_clock_now();
    ruling->judging = true;
    ruling->carried = *proposal;
    fab_cause_doubt_absent(engine, &proposal->cause, now);
    /* So that the links are made, and silence is waited out, for all seats at once. */
    for (int seat = 0; seat < proposal->seats; seat++)
        fab_contact_ping(engine, proposal->panel[seat]);
    carry_on(engine, ruling, now);
}

static bool holds_proposal(const struct fab_engine *engine, const struct fab_notice *notice)
{
    const struct proposal *proposal = notice->body;
    bool sound = FAB_NOTICE_HOLDS(notice, *proposal) &&
                 fab_cause_is_sound(engine, &proposal->cause) && proposal->seats > 0 &&
                 proposal->seats <= PANEL_SEATS;
    for (int seat = 0; sound && seat < proposal->seats; seat++)
        sound = fab_is_rank(engine, proposal->panel[seat]);
    return sound;
}

void fab_ruling_hear_proposal(struct fab_engine *engine, const struct fab_notice *notice)
{
    if (holds_proposal(engine, notice) && !answer_with_verdict(engine, notice))
        take_up(engine, notice->subject, notice->body);
}

void fab_ruling_hear_opinion(struct fab_engine *engine, const struct fab_notice *notice)
{
    struct ruling *ruling = find(engine, notice->subject);
    if (!ruling || !ruling->judging || ruling->seat == ruling->carried.seats ||
        ruling->carried.panel[ruling->seat] != notice->from ||
        !fab_notice_holds_cause(engine, notice))
        return;
    ruling->carried.cause = *(const struct fab_cause *)notice->body;
    leave_seat(ruling);
}

/* The seats are spread over the hosts, since neighbours fall silent together. */
void fab_ruling_request(fab_comm *comm, int judge)
{
    struct fab_engine *engine = comm->engine;
    struct proposal proposal = {comm->cause, .seats = (int)fab_min(comm->size, PANEL_SEATS)};
    for (int seat = 0; seat < proposal.seats; seat++)
        proposal.panel[seat] =
            comm->members[comm->layout.order[seat * comm->size / proposal.seats]];
    if (judge == engine->net.rank)
        take_up(engine, comm->id, &proposal);
    else
        fab_notice_ask(engine, judge, FAB_NOTICE(PROPOSAL, comm->id, &proposal));
}

bool fab_rulings_tick(struct fab_engine *engine, int64_t now)
{
    bool busy = false;
    fab_list_each_safe (node, &engine->health.rulings) {
        struct ruling *ruling = fab_container_of(node, struct ruling, node);
        if (fab_verdict_find(engine, ruling->comm)) {
            fab_list_remove(node);
            free(ruling);
        } else if (ruling->judging) {
            carry_on(engine, ruling, now);
            busy = true;
        }
    }
    return busy;
}

void fab_rulings_free(struct fab_engine *engine)
{
    fab_list_each_safe (node, &engine->health.rulings)
        free(fab_container_of(node, struct ruling, node));
}
