#include "runtime/engine/loan.h"

#include "base/log.h"
#include "runtime/os/process.h"

/* A neighbour that has a core writes its share of a slice in far less. */
#define WRITER_PATIENCE (100 * FAB_MILLISECOND)

enum fab_offer fab_loan_describe(struct fab_call *call, const fab_comm *comm)
{
    const struct fab_schedule *schedule = call->schedule;
    const struct fab_commons *commons = &comm->engine->commons;
    struct fab_loan *loan = &call->loan;
    *loan = (struct fab_loan){0};
    if (fab_commons_find(commons, call->input.base, schedule->loan_bytes, &loan->place))
        return schedule->plans[FAB_LENT_BOTH].borrows &&
                       fab_commons_find_pages(commons, call->output.base, schedule->loan_bytes,
                                              &loan->output_place)
                   ? FAB_LENDS_BOTH
                   : FAB_LENDS_INPUT;
    if (!schedule->slicing.pulled || (comm->board && comm->board->pull_was_refused))
        return FAB_LENDS_NOTHING;
    const struct fab_card *card = &comm->engine->net.card;
    *loan = (struct fab_loan){(uintptr_t)call->input.base, {card->process_space}, card->pid};
    return FAB_LENDS_INPUT;
}

static fab_status take_back_slice(const struct fab_lane *lane)
{
    const struct fab_call *call = lane->call;
    struct fab_engine *engine = call->request.comm->engine;
    size_t element = call->schedule->element_bytes;
    size_t bytes = fab_min(lane->chunk * lane->plan->blocks, lane->length) * element;
    char *slice = call->output.base + lane->start * element;
    fab_regions_outdate(&engine->net.regions, call->output.base, call->schedule->loan_bytes);
    fab_list_each (node, &engine->held)
        fab_regions_outdate(&fab_container_of(node, fab_request, held)->regions, call->output.base,
                            call->schedule->loan_bytes);
    return fab_commons_take_back(&engine->commons, slice, bytes);
}

/* A neighbour that was stopped in the middle of writing may go on at any time, and no flag can
 * hold it back. So it is left with pages that the user no longer sees. */
void fab_loan_recall(const struct fab_call *call)
{
    fab_comm *comm = call->request.comm;
    fab_board_recall(comm->board);
    if (call->lends != FAB_LENDS_BOTH)
        return;
    int row = fab_board_find_writer(comm->board, fab_clock_now() + WRITER_PATIENCE);
    if (row < 0)
        return;
    fab_status status = FAB_OK;
    const struct fab_lane *end = call->lanes + call->schedule->window;
    for (const struct fab_lane *lane = call->lanes; lane < end && status == FAB_OK; lane++)
        if (lane->step && lane->signalled)
            status = take_back_slice(lane);
    if (status == FAB_OK)
        fab_log(
            FAB_LOG_WARN,
            "rank %d may be stopped while it writes to the buffer at %p, so that has new pages now",
            comm->board->ranks[row], (void *)call->output.base);
    else
        fab_log(FAB_LOG_WARN, "rank %d may yet write to the buffer at %p: %s",
                comm->board->ranks[row], (void *)call->output.base, fab_last_error());
}

enum fab_offer fab_loans_in_common(const struct fab_lane *lane, struct fab_board *board)
{
    enum fab_offer least = FAB_LENDS_BOTH;
    for (int row = 0; row < board->rows; row++) {
        const struct fab_short_bank *bank = &lane->turn.banks[row];
        least = fab_min(least, bank->flag.lends);
        if (least == FAB_LENDS_NOTHING)
            break;
        /* Relaxed: the row's next signal orders it, and hearing of it sooner does no harm. */
        if (atomic_load_explicit(&bank->was_refused, memory_order_relaxed)) {
            board->pull_was_refused = true;
            return FAB_LENDS_NOTHING;
        }
    }
    return least;
}

fab_status fab_loans_view(const struct fab_lane *lane, fab_comm *comm, enum fab_offer offer)
{
    const struct fab_board *board = comm->board;
    bool both = offer == FAB_LENDS_BOTH;
    for (int row = 0; row < board->rows; row++) {
        const struct fab_loan *loan = &lane->turn.banks[row].loan;
        if (row != board->row && fab_loan_is_in_commons(lane, row))
            FAB_TRY(fab_commons_view(&comm->engine->commons, board->bells[row],
                                     fab_max(loan->place, both ? loan->output_place : 0) +
                                         lane->call->schedule->loan_bytes,
                                     both));
    }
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
