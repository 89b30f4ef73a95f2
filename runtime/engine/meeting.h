/* How a lane meets the other ranks on the board. */
#ifndef FAB_RUNTIME_ENGINE_MEETING_H
#define FAB_RUNTIME_ENGINE_MEETING_H

#include "runtime/engine/lane.h"
#include "runtime/os/cpu.h"

/* Ranks in step signal within a cache miss or two of each other. Right after its own signal a rank
 * looks for that long, which is quicker than going round the engine and coming back. */
static inline int fab_meeting_quick_looks(const struct fab_board *board)
{
    return board->net->roster.machine.crowding <= 1 ? 64 : 0;
}

/* Looks at the row's flag until it shows `wanted`, or `*looks` are used up. The result is as
 * fab_board_look()'s. Short data is fetched along with the flag, or it would be a second miss. */
static inline const struct fab_flag *fab_meeting_watch(const struct fab_lane *lane,
                                                       struct fab_board *board, int row, int wanted,
                                                       int *phase, int *looks)
{
    size_t used = fab_board_short_bytes_used(lane->call->schedule->board_bytes);
    for (;; --*looks) {
        for (size_t offset = FAB_CACHE_LINE; offset < used; offset += FAB_CACHE_LINE)
            __builtin_prefetch((const char *)&lane->turn.banks[row] + offset);
        const struct fab_flag *flag = fab_board_look(board, &lane->turn, row, phase);
        if ((flag && *phase >= wanted) || *looks == 0)
            return flag;
        fab_cpu_relax();
    }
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
