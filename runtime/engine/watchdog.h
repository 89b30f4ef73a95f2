/* What keeps a wait from lasting for ever. It runs only now and then, off the fast path. */
#ifndef FAB_RUNTIME_ENGINE_WATCHDOG_H
#define FAB_RUNTIME_ENGINE_WATCHDOG_H

#include "base/clock.h"
#include "runtime/engine/request.h"
#include "runtime/net/peer.h"

/* How often it needs to run. Crowded ranks are slow for good reason, and cannot afford more. */
static inline int64_t fab_watchdog_period(const struct fab_engine *engine)
{
    return 50 * FAB_MILLISECOND * (1 + engine->net.roster.machine.crowding / 8);
}

/* Fails the communicator of each request that waits in vain, and probes those that it waits for. */
void fab_watchdog_inspect(struct fab_engine *engine, int64_t now);

/* Acts on a probe or an abort from another member, and frees it. */
void fab_watchdog_hear(fab_comm *comm, struct fab_fragment *notice);

#endif
