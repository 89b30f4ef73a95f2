#include "runtime/engine/board.h"

#include "base/processor.h"
#include "runtime/os/cpu.h"

#include <errno.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

struct fab_board_failure {
    _Alignas(2 * FAB_CACHE_LINE) atomic_bool claimed;
    atomic_bool declined;
    atomic_bool posted;
    atomic_int recaller; /* a row plus 1 */
    struct fab_cause cause;
};

static size_t short_banks_offset(int rows)
{
    return sizeof(struct fab_board_failure) + rows * sizeof(struct fab_tally);
}

static size_t long_banks_offset(int rows)
{
    return fab_round_up(short_banks_offset(rows) +
                            FAB_SHORT_BANKS * sizeof(struct fab_short_bank) * rows,
                        PAGE_BYTES);
}

fab_status fab_board_create(struct fab_net *net, uint64_t id, const struct fab_layout *layout,
                            const int *members, int rank, struct fab_board **created)
{
    int rows = fab_layout_local_size(layout, rank);
    struct fab_board *board =
        calloc(1, sizeof *board + rows * (sizeof(uint64_t) + 2 * sizeof(int)));
    if (!board)
        return fab_fail_memory("a board");
    *board = (struct fab_board){net, rows, fab_layout_local_index(layout, rank),
                                .seen_finished = (uint64_t *)(board + 1)};
    /* Fewer banks stay in a core's cache. More let a rank get ahead of the network, or of ranks
     * that wait for a core. */
    board->long_banks_used =
        layout->hosts == 1 && net->roster.machine.crowding <= 1 ? 2 : FAB_LONG_BANKS;
    board->ranks = (int *)(board->seen_finished + rows);
    board->bells = board->ranks + rows;
    for (int row = 0; row < rows; row++) {
        board->ranks[row] = members[fab_layout_local_ranks(layout, rank)[row]];
        board->bells[row] = fab_layout_local_index(&net->roster.layout, board->ranks[row]);
    }

    board->segment = (struct fab_segment){
        id, long_banks_offset(rows) + fab_round_up(rows, 2) * fab_board_row_bytes(FAB_SLICE_BYTES),
        board->ranks[0], .sharers = rows};
    fab_segment_request(net, &board->segment);
    *created = board;
    return FAB_OK;
}

void fab_board_destroy(struct fab_board *board)
{
    if (board)
        fab_segment_release(&board->segment);
    free(board);
}

static void make_pen(struct fab_tally *tally)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&tally->pen, &attributes);
    pthread_mutexattr_destroy(&attributes);
    atomic_store(&tally->has_pen, true);
    /* It pairs with that of a recall: either the pen is seen there, or the recall here. */
    atomic_thread_fence(memory_order_seq_cst);
}

static bool furnish(struct fab_board *board)
{
    char *memory = board->segment.memory;
    if (!memory)
        return false;
    board->failure = (void *)memory;
    board->tallies = (void *)(board->failure + 1);
    board->short_banks = (void *)(memory + short_banks_offset(board->rows));
    board->long_banks = memory + long_banks_offset(board->rows);
    make_pen(&board->tallies[board->row]);
    return true;
}

int fab_board_find_laggard(struct fab_board *board, uint64_t needed)
{
    if (!board->tallies && !furnish(board))
        return 0;
    uint64_t least = UINT64_MAX;
    board->seen_finished[board->row] = board->finished;
    for (int row = 0; row < board->rows; row++) {
        uint64_t *seen = &board->seen_finished[row];
        /* Acquire: the row has finished reading what we are about to overwrite. */
        if (*seen < needed)
            *seen = atomic_load_explicit(&board->tallies[row].finished, memory_order_acquire);
        if (*seen < needed)
            return row;
        least = fab_min(least, *seen);
    }
    board->all_finished = least;
    return -1;
}

void fab_board_look_ahead(const struct fab_board *board, const struct fab_turn *turn, size_t bytes)
{
    const struct fab_short_bank *later =
        board->short_banks + (turn->number + 2) % FAB_SHORT_BANKS * board->rows + board->row;
    size_t used = fab_processor_favours_early_claims() ? fab_board_short_bytes_used(bytes) : 0;
    for (size_t offset = 0; offset < used; offset += FAB_CACHE_LINE)
        fab_cpu_prefetch_to_write((const char *)later + offset);
}

void fab_board_finish(struct fab_board *board, const struct fab_turn *turn)
{
    board->finished_beyond |= UINT32_C(1) << (turn->number - board->finished);
    int in_a_row = __builtin_ctz(~board->finished_beyond);
    board->finished_beyond >>= in_a_row;
    board->finished += in_a_row;
    /* Release: our reads of these turns' banks are over before their owners reuse them. */
    atomic_store_explicit(&board->tallies[board->row].finished, board->finished,
                          memory_order_release);
    fab_board_announce(board);
}

void fab_board_post_cause(struct fab_board *board, const struct fab_cause *cause)
{
    if ((!board->tallies && !furnish(board)) || atomic_exchange(&board->failure->claimed, true))
        return;
    board->failure->cause = *cause;
    /* Only the one who claimed it writes the cause, and this store publishes it. */
    atomic_store(&board->failure->posted, true);
    fab_board_announce(board);
}

const struct fab_cause *fab_board_read_cause(const struct fab_board *board)
{
    return board->failure && atomic_load(&board->failure->posted) ? &board->failure->cause : NULL;
}

/* The two fences pair: a neighbour that read anything written after a recall sees the recall. */
void fab_board_recall(struct fab_board *board)
{
    if (board->failure)
        atomic_store(&board->failure->recaller, board->row + 1);
    atomic_thread_fence(memory_order_seq_cst);
}

int fab_board_find_recall(const struct fab_board *board)
{
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&board->failure->recaller, memory_order_relaxed) - 1;
}

static bool holds_pen(pthread_mutex_t *pen, int result)
{
    return result == 0 || (result == EOWNERDEAD && pthread_mutex_consistent(pen) == 0);
}

/* Others take the pen only after a recall, which the pen then orders before the look here. */
bool fab_board_take_pen(struct fab_board *board)
{
    pthread_mutex_t *pen = &board->tallies[board->row].pen;
    if (!holds_pen(pen, pthread_mutex_trylock(pen)))
        return false;
    if (fab_board_find_recall(board) < 0)
        return true;
    pthread_mutex_unlock(pen);
    return false;
}

void fab_board_drop_pen(struct fab_board *board)
{
    pthread_mutex_unlock(&board->tallies[board->row].pen);
}

int fab_board_find_writer(struct fab_board *board, int64_t deadline)
{
    struct timespec until = {deadline / FAB_SECOND, deadline % FAB_SECOND};
    for (int row = 0; board->tallies && row < board->rows; row++) {
        pthread_mutex_t *pen = &board->tallies[row].pen;
        if (!atomic_load(&board->tallies[row].has_pen))
            continue;
        if (!holds_pen(pen, pthread_mutex_clocklock(pen, CLOCK_MONOTONIC, &until)))
            return row;
        pthread_mutex_unlock(pen);
    }
    return -1;
}

const struct fab_flag *fab_board_last_flag(const struct fab_board *board, int rank)
{
    const struct fab_flag *last = NULL;
    for (int row = 0; row < board->rows && board->tallies; row++) {
        for (int bank = 0; bank < FAB_SHORT_BANKS && board->ranks[row] == rank; bank++) {
            const struct fab_flag *flag = &board->short_banks[bank * board->rows + row].flag;
            if (flag->stamp > (last ? last->stamp : 0))
                last = flag;
        }
    }
    return last;
}

void fab_board_post_decline(struct fab_board *board)
{
    if (!fab_board_was_declined(board))
        atomic_store(&board->failure->declined, true);
}

bool fab_board_was_declined(const struct fab_board *board)
{
    return atomic_load(&board->failure->declined);
}
