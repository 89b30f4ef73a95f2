#include "runtime/engine/loan.h"

#include "runtime/os/process.h"

bool fab_loans_stand(const struct fab_lane *lane, struct fab_board *board)
{
    for (int row = 0; row < board->rows; row++) {
        const struct fab_short_bank *bank = &lane->turn.banks[row];
        if (!bank->flag.lends)
            return false;
        /* Relaxed: the row's next signal orders it, and hearing of it sooner does no harm. */
        if (atomic_load_explicit(&bank->was_refused, memory_order_relaxed)) {
            board->pull_was_refused = true;
            return false;
        }
    }
    return true;
}

fab_status fab_loans_view(const struct fab_lane *lane, fab_comm *comm)
{
    const struct fab_board *board = comm->board;
    for (int row = 0; row < board->rows; row++)
        if (row != board->row && fab_loan_is_in_commons(lane, row))
            FAB_TRY(fab_commons_view(&comm->engine->commons, board->bells[row],
                                     lane->turn.banks[row].loan.place +
                                         lane->call->schedule->loan_bytes));
    return FAB_OK;
}

void fab_loan_pull(const struct fab_lane *lane, int row, size_t offset, void *into, size_t bytes)
{
    const fab_comm *comm = lane->call->request.comm;
    const struct fab_loan *loan = &lane->turn.banks[row].loan;
    bool is_known =
        loan->process_space != 0 && loan->process_space == comm->engine->net.card.process_space;
    if (!is_known || !fab_process_read(loan->process, loan->place + offset, into, bytes))
        atomic_store_explicit(&lane->turn.banks[comm->board->row].was_refused, true,
                              memory_order_relaxed);
}
