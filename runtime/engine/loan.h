/* Loans: the ranks on a board read each other's inputs where they lie. An input in the commons is
 * read like any memory. Any other can only be copied, by the kernel, which may refuse. */
#ifndef FAB_RUNTIME_ENGINE_LOAN_H
#define FAB_RUNTIME_ENGINE_LOAN_H

#include "runtime/engine/lane.h"

/* Decides whether a call that is about to start lends its input. One that nothing drives posts it
 * instead, so that the others need not wait until this rank has finished computing. */
static inline void fab_loan_offer(struct fab_call *call, const fab_comm *comm)
{
    const struct fab_schedule *schedule = call->schedule;
    const struct fab_engine *engine = comm->engine;
    call->lends = schedule->loan_bytes > 0 && (call->blocks || engine->progress_thread_runs);
    if (!call->lends)
        return;
    call->loan = (struct fab_loan){0};
    if (fab_commons_find(&engine->commons, call->input.base, schedule->loan_bytes,
                         &call->loan.place))
        return;
    const struct fab_card *card = &engine->net.card;
    call->loan = (struct fab_loan){(uintptr_t)call->input.base, card->process_space, card->pid};
    call->lends = schedule->slicing.pulled && !(comm->board && comm->board->pull_was_refused);
}

/* The rest is for a turn in which all rows have signalled. */

/* Whether every row lends, and none has said that it could not read a loan. */
bool fab_loans_stand(const struct fab_lane *lane, struct fab_board *board);

fab_status fab_loans_view(const struct fab_lane *lane, fab_comm *comm);

static inline bool fab_loan_is_in_commons(const struct fab_lane *lane, int row)
{
    return lane->turn.banks[row].loan.process == 0;
}

static inline char *fab_loan_address(const struct fab_lane *lane, int row)
{
    const fab_comm *comm = lane->call->request.comm;
    return comm->engine->commons.views[comm->board->bells[row]].base +
           lane->turn.banks[row].loan.place;
}

/* Copies from `offset` on in a loan that is not in the commons. If that fails, the loans no longer
 * stand for any row that sees this one's next signal. */
void fab_loan_pull(const struct fab_lane *lane, int row, size_t offset, void *into, size_t bytes);

#endif
