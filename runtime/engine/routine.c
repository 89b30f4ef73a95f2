#include "runtime/engine/routine.h"

#include "runtime/engine/action.h"
#include "runtime/engine/call.h"
#include "runtime/engine/loan.h"
#include "runtime/engine/meeting.h"
#include "runtime/engine/progress.h"

/* It looks for longer than a lane, which has others to make room for: a few misses between sockets.
 */
enum { PATIENCE = 8 };

/* Ranks in step may never wait, and yet their receives must be matched. */
enum { ROUTINES_PER_PASS = 128 };

static inline char *address(char *const *bases, struct fab_spot spot)
{
    return bases[spot.base] + spot.offset;
}

static inline void aim(struct fab_fold *job, const struct fab_action *action, char *const *bases,
                       const void **operands)
{
    for (int row = 0; row < action->rows; row++)
        operands[row] = address(bases, action->operands[row]);
    *job =
        (struct fab_fold){address(bases, action->into),
                          action->copy.base == FAB_BASE_NONE ? NULL : address(bases, action->copy),
                          operands, action->rows, .count = action->count};
}

static bool borrow(const struct fab_lane *lane, fab_comm *comm, char **bases)
{
    struct fab_board *board = comm->board;
    enum fab_offer lent = lane->call->lends;
    if (fab_loans_in_common(lane, board) < lent || fab_loans_view(lane, comm, lent) != FAB_OK)
        return false;
    for (int row = 0; row < board->rows; row++) {
        if (row == board->row)
            continue;
        bases[FAB_BASE_LOANS + 2 * row] = fab_loan_address(lane, FAB_LOAN, row);
        if (lent == FAB_LENDS_BOTH)
            bases[FAB_BASE_LOANS + 2 * row + 1] = fab_loan_address(lane, FAB_LOANED_OUTPUT, row);
    }
    return lent < FAB_LENDS_BOTH || fab_board_take_pen(board);
}

static bool await_rows(const struct fab_lane *lane, const struct fab_action *action,
                       struct fab_board *board)
{
    const struct fab_call *call = lane->call;
    int looks = PATIENCE * fab_meeting_quick_looks(board), row = action->first_row, phase;
    for (int left = action->rows; left > 0; left--, row = row + 1 < board->rows ? row + 1 : 0) {
        if (row == board->row)
            continue;
        const struct fab_flag *flag =
            fab_meeting_watch(lane, board, row, action->phase, &phase, &looks);
        if (!flag || phase < action->phase || flag->call != (uint32_t)call->request.call ||
            !fab_signature_equal(&flag->signature, &call->signature))
            return false;
    }
    return true;
}

static struct fab_key key_of(const struct fab_call *call)
{
    return (struct fab_key){call->request.comm->id, (uint32_t)call->request.call, 0};
}

/* NULL unless there is a link to it. */
static struct fab_peer *peer_of(struct fab_call *call, const struct fab_action *action)
{
    struct fab_peer *peer = call->request.comm->engine->net.peers[action->peer];
    return peer && peer->link ? peer : NULL;
}

static bool send_message(struct fab_call *call, const struct fab_action *action,
                         const struct iovec *pieces, int piece_count)
{
    struct fab_lane *lane = call->lanes;
    struct fab_flow *flow = &lane->out.flow;
    flow->peer = peer_of(call, action);
    flow->key = key_of(call);
    flow->signature = call->signature;
    flow->bytes_left = action->count;
    if (!flow->peer || !fab_outflow_write_whole(&lane->out, pieces, piece_count))
        return false;
    call->transports |= flow->peer->link->transport;
    lane->sending.open = !fab_outflow_done(&lane->out);
    return !lane->sending.open;
}

/* Anything but the whole message, as it should be, stays where a request will find it. */
static struct fab_fragment *await_message(struct fab_call *call, const struct fab_action *action)
{
    struct fab_peer *peer = peer_of(call, action);
    struct fab_key key = key_of(call);
    struct fab_fragment *fragment = NULL;
    for (unsigned turn = 0; peer && !(fragment = fab_flow_peek(peer, &key)); turn++)
        if (!fab_progress_bide(call->request.comm->engine, peer, turn))
            return NULL;
    if (!fragment || fragment->header.type != FAB_FRAGMENT_DATA ||
        fragment->header.bytes != action->count ||
        !fab_signature_equal(&fragment->header.signature, &call->signature))
        return NULL;
    call->transports |= peer->link->transport;
    peer->net->data_arrived = true;
    return fragment;
}

/* Returns the action at which it stopped. */
static const struct fab_action *perform(const struct fab_action *action, struct fab_call *call)
{
    fab_comm *comm = call->request.comm;
    struct fab_board *board = comm->board;
    const struct fab_schedule *schedule = call->schedule;
    struct fab_lane *lane = call->lanes;
    struct fab_fold job;
    struct fab_fragment *message = NULL;
    struct iovec pieces[FAB_PIECES_MAX];
    int piece_count = 0;
    char *bases[FAB_BASES];
    bases[FAB_BASE_INPUT] = call->input.base;
    bases[FAB_BASE_OUTPUT] = call->output.base;
    if (schedule->uses_board) {
        bases[FAB_BASE_EVEN_ROWS] = fab_turn_data(&lane->turn, 0);
        bases[FAB_BASE_ODD_ROWS] = fab_turn_data(&lane->turn, 1);
    }
    for (;; action++) {
        switch (action->verb) {
        case FAB_DO_COPY:
            fab_copy(address(bases, action->into), address(bases, action->from), action->count,
                     false);
            break;
        case FAB_DO_COMBINE:
            fab_reduction_combine(&schedule->reduction, address(bases, action->into),
                                  address(bases, action->from), address(bases, action->right),
                                  action->count);
            break;
        case FAB_DO_AIM:
            aim(&job, action, bases, comm->engine->operands);
            break;
        case FAB_DO_FOLD:
            fab_reduction_fold_elements(&schedule->reduction, &job);
            break;
        case FAB_DO_TAKE_SCRATCH:
            if (fab_scratch_take(&comm->engine->spare_scratch, schedule->lane_scratch,
                                 &call->scratch) != FAB_OK)
                return action;
            bases[FAB_BASE_SCRATCH] = call->scratch.memory;
            break;
        case FAB_DO_INTRODUCE:
            fab_meeting_introduce(lane, board);
            fab_board_signal(board, &lane->turn, action->phase);
            break;
        case FAB_DO_SIGNAL:
            fab_board_signal(board, &lane->turn, action->phase);
            break;
        case FAB_DO_ANNOUNCE:
            fab_board_announce(board);
            break;
        case FAB_DO_AWAIT:
            if (!await_rows(lane, action, board))
                return action;
            break;
        case FAB_DO_BORROW:
            if (!borrow(lane, comm, bases))
                return action;
            break;
        case FAB_DO_RETURN_LOANS:
            if (call->lends == FAB_LENDS_BOTH)
                fab_board_drop_pen(board);
            if (fab_board_find_recall(board) >= 0)
                return action;
            break;
        case FAB_DO_ENCLOSE:
            pieces[piece_count++] = (struct iovec){address(bases, action->from), action->count};
            break;
        case FAB_DO_SEND:
            if (!send_message(call, action, pieces, piece_count))
                return action;
            piece_count = 0;
            break;
        case FAB_DO_RECEIVE:
            if (!(message = await_message(call, action)))
                return action;
            bases[FAB_BASE_MESSAGE] = message->payload;
            break;
        case FAB_DO_DISCARD:
            fab_flow_discard(message);
            break;
        case FAB_DO_NOTE:
            fab_recorder_note(&comm->engine->recorder, &schedule->signature, comm->id,
                              (int64_t)comm->calls);
            if (schedule->uses_board)
                fab_board_look_ahead(board, &lane->turn, schedule->board_bytes);
            break;
        case FAB_DO_END:
            return action;
        }
    }
}

/* Anything that a request would have to see to first. */
static bool has_other_business(const fab_comm *comm)
{
    return comm->status != FAB_OK || !fab_list_empty(&comm->engine->active) ||
           (FAB_RECORDS && comm->engine->recorder.trace) ||
           !fab_list_empty(&comm->engine->net.notices);
}

bool fab_routine_try(fab_comm *comm, struct fab_call *call)
{
    struct fab_schedule *schedule = call->schedule;
    if (schedule->for_routines != FAB_SEEN) {
        if (schedule->for_routines == FAB_UNSEEN)
            schedule->for_routines = FAB_SEEN;
        return false;
    }
    if (++comm->engine->routines % ROUTINES_PER_PASS == 0)
        fab_progress_poll(comm->engine);
    if (has_other_business(comm))
        return false;

    struct fab_board *board = schedule->uses_board ? comm->board : NULL;
    struct fab_lane *lane = call->lanes;
    call->request.comm = comm;
    fab_loan_offer(call, comm);
    struct fab_action **routine = &schedule->routines[call->lends];
    if (!*routine && !(*routine = fab_actions_write(call))) {
        schedule->for_routines = FAB_UNSUITED;
        return false;
    }
    if (schedule->uses_board &&
        (!board || fab_board_begin(board, board->turns, schedule->board_bytes, &lane->turn) >= 0))
        return false;

    lane->call = call;
    lane->sending.open = false;
    call->scratch = (struct fab_scratch){0};
    call->transports = board && board->rows > 1 ? FAB_TRANSPORT_SHM : 0;
    fab_call_number(call, comm);
    const struct fab_action *last = perform(*routine, call);
    if (last->verb != FAB_DO_END) {
        call->bookmark = &last->bookmark;
        return false;
    }
    if (board) {
        board->turns++;
        fab_board_finish(board, &lane->turn);
    }
    if (call->scratch.memory)
        fab_scratch_return(&comm->engine->spare_scratch, call->scratch);
    fab_recorder_count_end(&comm->engine->recorder);
    comm->last_algorithm = schedule->algorithm_name;
    comm->last_transports = call->transports;
    return true;
}
