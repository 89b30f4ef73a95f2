/* How a proposed cause becomes the verdict. A judge that was taken for silent may go on, so two may
 * be at work at once.
 *
 * A judge therefore carries its cause past a panel of a few members, in a fixed order, and passes
 * over those that are absent. Each seat holds the first cause that it sees, and the judge goes on
 * with that. After a seat that no judge has passed over, they all carry the same. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_RULING_H
#define FAB_RUNTIME_ENGINE_HEALTH_RULING_H

#include "runtime/engine/health/notice.h"

/* Asks `judge`, which may be this rank, to rule on the communicator's cause. May be repeated. */
void fab_ruling_request(fab_comm *comm, int judge);

/* Returns whether it needs another turn soon. */
bool fab_rulings_tick(struct fab_engine *engine, int64_t now);
void fab_rulings_free(struct fab_engine *engine);

void fab_ruling_hear_proposal(struct fab_engine *engine, const struct fab_notice *notice);
void fab_ruling_hear_motion(struct fab_engine *engine, const struct fab_notice *notice);
void fab_ruling_hear_opinion(struct fab_engine *engine, const struct fab_notice *notice);

#endif
