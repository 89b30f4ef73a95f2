/* The board: memory that a communicator's ranks on one host share, with a row for each.
 *
 * Every slice of a call that uses the board is a turn, and all the ranks count turns alike. A turn
 * has a bank in each row: a flag, and data that is written only by the row's owner. Short data
 * follows the flag in its cache line. Banks are reused in rotation, once every rank has finished
 * the turn that had them. Flags carry that news too, so mostly it costs no further cache miss.
 *
 * On every other lap, neighbouring rows trade long banks. A rank then writes the lines that it last
 * read, which its cache may already own: between dies, that more than halves the cost. Short
 * turns in between can spoil that. Yet a bank must follow from the turn's number alone, or ranks
 * that disagreed about a call could go on to overwrite each other's data unnoticed. */
#ifndef FAB_RUNTIME_ENGINE_BOARD_H
#define FAB_RUNTIME_ENGINE_BOARD_H

#include "coll/slicing.h"
#include "runtime/engine/health/state.h"
#include "runtime/net/segment.h"

#include <pthread.h>

enum { FAB_SHORT_BANKS = 16, FAB_LONG_BANKS = 4 };

struct fab_flag {
    _Atomic uint64_t stamp; /* turn << FAB_PHASE_BITS | phase */
    uint32_t call;
    uint16_t lag;  /* the turn, less the turns that the owner had finished */
    uint8_t lends; /* an enum fab_offer */
    struct fab_signature signature;
};

/* Where an input lies: at an offset in the commons, or at an address in a process. */
struct fab_loan {
    uint64_t place;
    union {
        uint64_t process_space;
        uint64_t output_place; /* in the commons, if the output is lent too */
    };
    int32_t process; /* 0 for the commons */
};

struct fab_short_bank {
    struct fab_flag flag;
    union {
        char data[512 - sizeof(struct fab_flag)];
        struct { /* if the row lends */
            struct fab_loan loan;
            atomic_bool was_refused; /* it could not read another's */
        };
    };
};

/* Apart by two lines, because processors fetch lines in pairs. */
struct fab_tally {
    _Alignas(2 * FAB_CACHE_LINE) _Atomic uint64_t finished;
    /* The row holds it while it writes to lent outputs. It is robust, so a death frees it. */
    pthread_mutex_t pen;
    atomic_bool has_pen;
};

struct fab_board {
    struct fab_net *net;
    int rows, row;
    int long_banks_used;      /* a power of two */
    uint64_t turns;           /* given out so far */
    uint64_t finished;        /* every turn below this */
    uint32_t finished_beyond; /* bit i: turn `finished + i` too */
    uint64_t all_finished;    /* the least of `seen_finished` */
    uint64_t *seen_finished;  /* by row */
    bool pull_was_refused;    /* in any row, ever */
    int *ranks, *bells;       /* by row: in the world, and in the belfry */

    /* In the segment, once it is there: */
    struct fab_board_failure *failure;
    struct fab_tally *tallies;
    struct fab_short_bank *short_banks;
    char *long_banks;
    struct fab_segment segment;
};

struct fab_turn {
    uint64_t number;
    struct fab_short_bank *banks; /* by row */
    char *data;                   /* of row 0 */
    size_t row_bytes;
    int traded; /* 1 if rows have traded banks */
};

static inline char *fab_turn_data(const struct fab_turn *turn, int row)
{
    return turn->data + (row ^ turn->traded) * turn->row_bytes;
}

/* `members` gives the world rank of each rank in `layout`. */
fab_status fab_board_create(struct fab_net *net, uint64_t id, const struct fab_layout *layout,
                            const int *members, int rank, struct fab_board **created);
void fab_board_destroy(struct fab_board *board);

static inline bool fab_board_bank_is_short(size_t bytes)
{
    return bytes <= sizeof((struct fab_short_bank *)NULL)->data;
}

/* How much of a short bank is used by a turn with so much data. */
static inline size_t fab_board_short_bytes_used(size_t bytes)
{
    return sizeof(struct fab_flag) + (fab_board_bank_is_short(bytes) ? bytes : 0);
}

static inline size_t fab_board_row_bytes(size_t bytes)
{
    return fab_board_bank_is_short(bytes) ? sizeof(struct fab_short_bank)
                                          : FAB_LONG_BANKS * FAB_SLICE_BYTES;
}

/* Returns a row that has finished fewer than `needed` turns, or -1. */
int fab_board_find_laggard(struct fab_board *board, uint64_t needed);

/* Returns -1 if the turn, with up to `bytes` in a row, has begun; else the row that it waits for.
 * If the board itself cannot be had, its segment's status says so. */
static inline int fab_board_begin(struct fab_board *board, uint64_t number, size_t bytes,
                                  struct fab_turn *turn)
{
    bool is_short = fab_board_bank_is_short(bytes);
    uint64_t banks = is_short ? FAB_SHORT_BANKS : board->long_banks_used;
    if (number >= board->all_finished + banks || !board->tallies) {
        int laggard = fab_board_find_laggard(board, number + 1 - fab_min(banks, number + 1));
        if (laggard >= 0)
            return laggard;
    }
    turn->number = number;
    turn->banks = board->short_banks + number % FAB_SHORT_BANKS * board->rows;
    turn->data =
        is_short ? turn->banks->data : board->long_banks + (number & (banks - 1)) * FAB_SLICE_BYTES;
    turn->traded = !is_short && (number & banks);
    turn->row_bytes = fab_board_row_bytes(bytes);
    return -1;
}

/* Readers of its last use still share a later turn's bank. Takes it back before that is urgent. */
void fab_board_look_ahead(const struct fab_board *board, const struct fab_turn *turn, size_t bytes);

void fab_board_finish(struct fab_board *board, const struct fab_turn *turn);

/* The first cause of failure stays for all the rows to read. NULL while there is none. */
void fab_board_post_cause(struct fab_board *board, const struct fab_cause *cause);
const struct fab_cause *fab_board_read_cause(const struct fab_board *board);

/* The latest flag of world rank `rank`, or NULL. It holds still only while that rank does. */
const struct fab_flag *fab_board_last_flag(const struct fab_board *board, int rank);

/* Whether aggregators have ever declined a slice. Only once a turn has begun. */
void fab_board_post_decline(struct fab_board *board);
bool fab_board_was_declined(const struct fab_board *board);

/* A rank that gives up a call cannot wait for its neighbours to finish reading its input. So it
 * recalls its loans, and they ask after reading. The answer is the row that has, or -1. */
void fab_board_recall(struct fab_board *board);
int fab_board_find_recall(const struct fab_board *board);

/* Writes to lent outputs go between these two, in one thread. The first fails after a recall. */
bool fab_board_take_pen(struct fab_board *board);
void fab_board_drop_pen(struct fab_board *board);

/* After a recall: waits until no row writes any more, or returns one that still may at `deadline`.
 */
int fab_board_find_writer(struct fab_board *board, int64_t deadline);

static inline void fab_board_announce(const struct fab_board *board)
{
    fab_belfry_announce(board->net->belfry, board->net->bell, board->bells, board->rows);
}

/* Readers may look at a flag as soon as it has any phase, so this comes before the turn's first. */
static inline struct fab_short_bank *fab_board_fill_flag(struct fab_board *board,
                                                         const struct fab_turn *turn, uint32_t call,
                                                         const struct fab_signature *signature,
                                                         enum fab_offer lends)
{
    struct fab_short_bank *bank = &turn->banks[board->row];
    bank->flag.call = call;
    bank->flag.lag = (uint16_t)(turn->number - board->finished);
    bank->flag.lends = lends;
    bank->flag.signature = *signature;
    return bank;
}

/* Sleeping readers hear of it at the next announcement, which finishing the turn includes. */
static inline void fab_board_signal(struct fab_board *board, const struct fab_turn *turn, int phase)
{
    /* Release: the row's data is there before the flag says so, and its reads of loans are over. */
    atomic_store_explicit(&turn->banks[board->row].flag.stamp,
                          turn->number << FAB_PHASE_BITS | phase, memory_order_release);
}

/* The row's flag and its `*phase`, or NULL if it has not signalled in this turn. */
static inline const struct fab_flag *
fab_board_look(struct fab_board *board, const struct fab_turn *turn, int row, int *phase)
{
    struct fab_flag *flag = &turn->banks[row].flag;
    /* Acquire: for the row's data, and for the reads of ours that its finished turns made. */
    uint64_t stamp = atomic_load_explicit(&flag->stamp, memory_order_acquire);
    *phase = (int)(stamp & ((1 << FAB_PHASE_BITS) - 1));
    if (stamp >> FAB_PHASE_BITS != turn->number || *phase == 0)
        return NULL;
    board->seen_finished[row] = fab_max(board->seen_finished[row], turn->number - flag->lag);
    return flag;
}

#endif
