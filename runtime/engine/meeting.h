/* A lane's dealings with the other ranks on the board: signals, and loans of their inputs. */
#ifndef FAB_RUNTIME_ENGINE_MEETING_H
#define FAB_RUNTIME_ENGINE_MEETING_H

#include "runtime/engine/lane.h"

/* Ranks in step signal within a cache miss or two of each other. Right after its own signal a rank
 * looks for that long, which is quicker than going round the engine and coming back. */
static inline int fab_meeting_quick_looks(const struct fab_board *board)
{
    return board->net->roster.machine.crowding <= 1 ? 512 : 0;
}

/* Decides whether a call that is about to start lends its input. One that nothing drives posts it
 * instead, so that the others need not wait until this rank has finished computing. */
static inline void fab_meeting_offer_loan(struct fab_call *call, const struct fab_engine *engine)
{
    size_t bytes = call->schedule->loan_bytes;
    call->lends = bytes > 0 && (call->blocks || engine->progress_thread_runs) &&
                  fab_commons_find(&engine->commons, call->input.base, bytes, &call->loan);
}

static inline void fab_meeting_introduce(const struct fab_lane *lane, struct fab_board *board)
{
    const struct fab_call *call = lane->call;
    struct fab_short_bank *bank = fab_board_fill_flag(
        board, &lane->turn, (uint32_t)call->request.call, &call->signature, call->lends);
    if (call->lends)
        bank->loan = call->loan;
}

/* This and the next are for a turn in which all rows have signalled. */
static inline bool fab_meeting_all_lend(const struct fab_lane *lane, const struct fab_board *board)
{
    for (int row = 0; row < board->rows; row++)
        if (row != board->row && !lane->turn.banks[row].flag.lends)
            return false;
    return true;
}

static inline fab_status fab_meeting_view_loans(const struct fab_lane *lane, fab_comm *comm)
{
    const struct fab_board *board = comm->board;
    for (int row = 0; row < board->rows; row++)
        if (row != board->row)
            FAB_TRY(
                fab_commons_view(&comm->engine->commons, board->bells[row],
                                 lane->turn.banks[row].loan + lane->call->schedule->loan_bytes));
    return FAB_OK;
}

static inline char *fab_meeting_loan(const struct fab_lane *lane, int row)
{
    const fab_comm *comm = lane->call->request.comm;
    return comm->engine->commons.views[comm->board->bells[row]].base + lane->turn.banks[row].loan;
}

#endif
