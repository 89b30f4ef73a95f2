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

/* Decides what a call that is about to start offers. */
static inline void fab_meeting_make_offer(struct fab_call *call, const struct fab_commons *commons)
{
    const struct fab_schedule *schedule = call->schedule;
    bool lends = schedule->offer && commons->lot_count > 0 &&
                 fab_commons_find(commons, call->input.base, schedule->input_bytes, &call->loan);
    call->offer = lends ? schedule->offer : FAB_USUAL;
}

static inline void fab_meeting_introduce(const struct fab_lane *lane, struct fab_board *board)
{
    const struct fab_call *call = lane->call;
    struct fab_short_bank *bank = fab_board_fill_flag(
        board, &lane->turn, (uint32_t)call->request.call, &call->signature, call->offer);
    if (call->offer)
        bank->loan = call->loan;
}

/* Once all rows have signalled: gives the lowest offer, and if there is one makes the loans
 * readable. */
static inline fab_status fab_meeting_borrow(const struct fab_lane *lane, enum fab_variant *agreed)
{
    const struct fab_call *call = lane->call;
    const struct fab_board *board = call->request.comm->board;
    struct fab_commons *commons = &call->request.comm->engine->commons;
    const struct fab_short_bank *banks = lane->turn.banks;
    *agreed = call->offer;
    for (int row = 0; row < board->rows; row++)
        *agreed = fab_min(*agreed, banks[row].flag.offer);
    for (int row = 0; row < board->rows && *agreed; row++)
        if (row != board->row)
            FAB_TRY(fab_commons_view(commons, board->bells[row],
                                     banks[row].loan + call->schedule->input_bytes));
    return FAB_OK;
}

static inline char *fab_meeting_loan(const struct fab_lane *lane, int row)
{
    const fab_comm *comm = lane->call->request.comm;
    return comm->engine->commons.views[comm->board->bells[row]].base + lane->turn.banks[row].loan;
}

#endif
