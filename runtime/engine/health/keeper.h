/* Every rank has a keeper: one other rank that watches its process, and so can say that it is
 * stopped, or how it ended. A keeper on another machine knows nothing, and says so. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_KEEPER_H
#define FAB_RUNTIME_ENGINE_HEALTH_KEEPER_H

#include "runtime/engine/health/notice.h"

void fab_keeper_open(struct fab_engine *engine);
void fab_keeper_close(struct fab_engine *engine);

int fab_keeper_of(const struct fab_engine *engine, int rank);

/* The answer goes to the rank's contact. A rank that has ended is then lost, and one that is
 * stopped is silent. */
void fab_keeper_consult(struct fab_engine *engine, int rank);

/* Returns whether it needs another turn soon. */
bool fab_keeper_tick(struct fab_engine *engine, int64_t now);

void fab_keeper_hear_query(struct fab_engine *engine, const struct fab_notice *notice);
void fab_keeper_hear_fate(struct fab_engine *engine, const struct fab_notice *notice);

#endif
