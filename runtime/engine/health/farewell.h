/* A wait for a rank that is in fab_finalize(). That rank answers probes, and would so be taken for
 * late until the time-out. So it says that it will do no more. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_FAREWELL_H
#define FAB_RUNTIME_ENGINE_HEALTH_FAREWELL_H

#include "runtime/engine/health/notice.h"

/* Tells `rank`, if it is true, that it waits in vain in `call` of communicator `id`. For a tagged
 * message `call` is 0. */
void fab_farewell_offer(struct fab_engine *engine, uint64_t id, uint64_t call, int rank);

void fab_farewell_hear(struct fab_engine *engine, const struct fab_notice *notice);

/* Whether `rank` has said so of the request at time `since` or later. */
bool fab_farewell_was_said(const fab_request *request, int rank, int64_t since);

#endif
