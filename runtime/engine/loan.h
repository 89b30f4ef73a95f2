/* Loans: the ranks on a board use each other's buffers where they lie. A buffer in the commons is
 * read or written like any memory. Any other can only be copied, by the kernel, which may refuse.
 */
#ifndef FAB_RUNTIME_ENGINE_LOAN_H
#define FAB_RUNTIME_ENGINE_LOAN_H

#include "runtime/engine/lane.h"

enum fab_offer fab_loan_describe(struct fab_call *call, const fab_comm *comm);

/* Decides what a call that is about to start lends. One that nothing drives posts its input
 * instead, so that the others need not wait until this rank has finished computing. */
static inline void fab_loan_offer(struct fab_call *call, const fab_comm *comm)
{
    bool may =
        call->schedule->loan_bytes > 0 && (call->blocks || comm->engine->progress_thread_runs);
    call->lends = may ? fab_loan_describe(call, comm) : FAB_LENDS_NOTHING;
}

/* For a call that is given up. Afterwards no neighbour changes its buffers, or trusts them. */
void fab_loan_recall(const struct fab_call *call);

/* The rest is for a turn in which all rows have signalled. */

/* What every row lends; nothing once one has said that it could not read a loan. */
enum fab_offer fab_loans_in_common(const struct fab_lane *lane, struct fab_board *board);

fab_status fab_loans_view(const struct fab_lane *lane, fab_comm *comm, enum fab_offer offer);

static inline bool fab_loan_is_in_commons(const struct fab_lane *lane, int row)
{
    return lane->turn.banks[row].loan.process == 0;
}

/* `memory` is FAB_LOAN or FAB_LOANED_OUTPUT. */
static inline char *fab_loan_address(const struct fab_lane *lane, enum fab_memory memory, int row)
{
    const fab_comm *comm = lane->call->request.comm;
    const struct fab_loan *loan = &lane->turn.banks[row].loan;
    return comm->engine->commons.views[comm->board->bells[row]].base +
           (memory == FAB_LOAN ? loan->place : loan->output_place);
}

/* Copies from `offset` on in a loan that is not in the commons. If that fails, the loans no longer
 * stand for any row that sees this one's next signal. */
void fab_loan_pull(const struct fab_lane *lane, int row, size_t offset, void *into, size_t bytes);

#endif
