/* The checker's model of all ranks' memory, with the rules for touching it. */
#ifndef FAB_COLL_CHECK_WORLD_H
#define FAB_COLL_CHECK_WORLD_H

#include "base/status.h"
#include "coll/check/symbol.h"
#include "coll/method.h"

struct fab_cell {
    struct fab_symbol symbol;
    /* The rounds in which it was last sent and received. In one round it may not be both. */
    uint64_t sent_in, received_in;
    int signals_before; /* on the board: its owner's signals when it was written */
    bool borrowed;
    /* A cell that another rank writes must be left to that rank alone. */
    const struct fab_actor *user;
    bool has_more_users, delivered;
};

enum { FAB_PHASES = 1 << FAB_PHASE_BITS };

struct fab_actor {
    const struct fab_plan *plan;
    int rank;
    struct fab_cell *cells[FAB_BOARD + 1]; /* by enum fab_memory */

    int step, sent, received; /* where it is, and the repeats done there */
    uint64_t round;           /* moves on whenever all its transfers must have finished */
    int signals, phase;
    int signals_by_phase[FAB_PHASES]; /* what a reader is sure of on seeing that phase */
    int *signals_seen;                /* by row */
    int *signals_owed;                /* by row: seeing so many shows that its loans are back */
    uint64_t *heard, *heard_by_phase; /* in a barrier, sets of the ranks known to have come */
};

struct fab_world {
    const struct fab_method *method;
    const struct fab_problem *problem;
    bool in_place;
    bool declines; /* aggregate steps take their fall-back */
    int size, blocks;
    size_t set_words;
    struct fab_actor *actors;
    struct fab_symbol *operands;
    bool refuted;
};

/* Gives every rank its input. Destroy it even if this returns false. */
bool fab_world_init(struct fab_world *world, const struct fab_plan *plans);
void fab_world_destroy(struct fab_world *world);

/* Only the first objection is kept. */
void fab_world_object(struct fab_world *world, const struct fab_actor *actor, const char *format,
                      ...) FAB_PRINTF(3, 4);

/* One block of a move. */
struct fab_access {
    struct fab_actor *actor;
    int repeat, block, index;
    bool in_flight; /* it may happen at any time in the actor's round */
};

struct fab_symbol fab_world_read(struct fab_world *world, const struct fab_area *area,
                                 struct fab_access access);
void fab_world_write(struct fab_world *world, const struct fab_area *area, struct fab_access access,
                     struct fab_symbol symbol);

/* Compares every rank's output with what the collective promises. */
void fab_world_judge(struct fab_world *world);

#endif
