/* What a routine is made of: an array of actions, with the operands of its folds after it. */
#ifndef FAB_RUNTIME_ENGINE_ACTION_H
#define FAB_RUNTIME_ENGINE_ACTION_H

#include "runtime/engine/lane.h"

/* With more ranks, the flags cost so much that interpreting the plan is lost among them. */
enum { FAB_ROUTINE_ROWS_MAX = 256 };

enum fab_verb {
    FAB_DO_COPY,
    FAB_DO_COMBINE,
    FAB_DO_AIM, /* works out the addresses of the next fold */
    FAB_DO_FOLD,
    FAB_DO_TAKE_SCRATCH,

    FAB_DO_INTRODUCE,
    FAB_DO_SIGNAL,
    FAB_DO_ANNOUNCE,
    FAB_DO_AWAIT,
    FAB_DO_BORROW,
    FAB_DO_RETURN_LOANS,

    FAB_DO_ENCLOSE, /* adds a piece to the next message */
    FAB_DO_SEND,
    FAB_DO_RECEIVE, /* the message is a base until it is discarded */
    FAB_DO_DISCARD,

    FAB_DO_NOTE,
    FAB_DO_END,
};

/* What differs between runs is where each memory starts. Rows that trade banks move by one, the
 * even ones up and the odd ones down. Each row has two bases for its loans. */
enum {
    FAB_BASE_NONE = -1,
    FAB_BASE_INPUT,
    FAB_BASE_OUTPUT,
    FAB_BASE_SCRATCH,
    FAB_BASE_MESSAGE,
    FAB_BASE_EVEN_ROWS,
    FAB_BASE_ODD_ROWS,
    FAB_BASE_LOANS,
    FAB_BASES = FAB_BASE_LOANS + 2 * FAB_ROUTINE_ROWS_MAX,
};

struct fab_spot {
    ptrdiff_t base;
    size_t offset;
};

struct fab_action {
    enum fab_verb verb;
    struct fab_bookmark bookmark; /* where a request would go on, in its place */
    size_t count;                 /* bytes to move, or elements to reduce */
    struct fab_spot from, into;
    union {
        struct fab_spot copy;  /* of a fold's result */
        struct fab_spot right; /* to combine `from` with */
    };
    const struct fab_spot *operands;
    int phase, first_row, rows;
    int peer; /* in the world */
};

/* For calls of this one's shape that lend as it does; it needs its communicator. NULL if they
 * cannot run as routines, or there is no memory. The caller frees them. */
struct fab_action *fab_actions_write(struct fab_call *call);

#endif
