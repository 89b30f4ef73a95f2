/* How a lane meets the other ranks on the board. */
#ifndef FAB_RUNTIME_ENGINE_MEETING_H
#define FAB_RUNTIME_ENGINE_MEETING_H

#include "runtime/engine/lane.h"

/* Ranks in step signal within a cache miss or two of each other. Right after its own signal a rank
 * looks for that long, which is quicker than going round the engine and coming back. */
static inline int fab_meeting_quick_looks(const struct fab_board *board)
{
    return board->net->roster.machine.crowding <= 1 ? 512 : 0;
}

static inline void fab_meeting_introduce(const struct fab_lane *lane, struct fab_board *board)
{
    const struct fab_call *call = lane->call;
    struct fab_short_bank *bank = fab_board_fill_flag(
        board, &lane->turn, (uint32_t)call->request.call, &call->signature, call->lends);
    if (call->lends) {
        bank->loan = call->loan;
        atomic_store_explicit(&bank->was_refused, false, memory_order_relaxed);
    }
}

#endif
