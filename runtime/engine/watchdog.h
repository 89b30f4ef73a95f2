/* What keeps a wait from lasting for ever. It runs only now and then, off the fast path, and hands
 * the symptoms that it sees to health/. */
#ifndef FAB_RUNTIME_ENGINE_WATCHDOG_H
#define FAB_RUNTIME_ENGINE_WATCHDOG_H

#include "base/clock.h"
#include "runtime/engine/request.h"
#include "runtime/net/peer.h"

struct fab_notice;

/* How often it needs to run. Crowded ranks are slow for good reason, and cannot afford more. */
static inline int64_t fab_watchdog_period(const struct fab_engine *engine)
{
    return 50 * FAB_MILLISECOND * (1 + engine->net.roster.machine.crowding / 8);
}

/* Fails the communicator of each request that waits in vain, and probes those that it waits for. */
void fab_watchdog_inspect(struct fab_engine *engine, int64_t now);

/* Fails the communicator if the segment cannot be had, unless the loss of its owner is the cause.
 */
void fab_watchdog_check_segment(fab_comm *comm, const struct fab_segment *segment);

void fab_watchdog_hear_probe(struct fab_engine *engine, const struct fab_notice *notice);

/* Goes through the requests that may be waiting for other ranks, from NULL to NULL. */
fab_request *fab_watchdog_next(struct fab_engine *engine, const fab_request *previous);

/* "allreduce #41" */
struct fab_phrase fab_watchdog_name_call(const struct fab_signature *signature, uint64_t call);

#endif
