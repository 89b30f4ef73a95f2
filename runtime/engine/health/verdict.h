/* A verdict is the one cause of a communicator's failure. A rank passes it on when it first hears
 * it: along the communicator's links and board, down a tree over the whole world with the judge at
 * its root, and to the next rank that is there, in case one in the tree dies with the news. So it
 * reaches members that have yet to make the communicator or to talk to anybody, and tells other
 * ranks why a neighbour is about to leave. However many ranks are absent, the tree and the ring
 * take about three calls for each rank of the world. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_VERDICT_H
#define FAB_RUNTIME_ENGINE_HEALTH_VERDICT_H

#include "runtime/engine/health/notice.h"

/* NULL if there is none. */
const struct fab_cause *fab_verdict_find(struct fab_engine *engine, uint64_t comm);

/* Has no effect if there is one already. `from` is the rank that told of it, or FAB_NOBODY. */
void fab_verdict_adopt(struct fab_engine *engine, uint64_t comm, const struct fab_cause *cause,
                       int from);

/* For a new communicator, which may have failed elsewhere. */
void fab_verdict_claim(fab_comm *comm);

/* Whether the others are sure to hear of it, even if this process now exits. */
bool fab_verdict_is_passed_on(const struct fab_engine *engine, uint64_t comm);
bool fab_verdicts_are_passed_on(const struct fab_engine *engine);

/* The oldest recent verdict that no shrink has dealt with, or NULL. */
const struct fab_cause *fab_verdict_find_root(struct fab_engine *engine, int64_t now);
void fab_verdicts_retire(struct fab_engine *engine);

/* Returns whether it needs another turn soon. */
bool fab_verdicts_tick(struct fab_engine *engine, int64_t now);
void fab_verdicts_free(struct fab_engine *engine);

void fab_verdict_hear(struct fab_engine *engine, const struct fab_notice *notice);

#endif
