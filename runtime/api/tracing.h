/* The parts of FABCOLL_TRACE that need all ranks: matching their clocks, and gathering the events.
 * These do nothing unless the job is traced, and are called without the lock. */
#ifndef FAB_RUNTIME_API_TRACING_H
#define FAB_RUNTIME_API_TRACING_H

#include "runtime/engine/engine.h"

fab_status fab_tracing_begin(fab_comm *world);

/* If not `together`, or if gathering fails, each rank writes a file of its own. */
void fab_tracing_end(struct fab_engine *engine, bool together);

#endif
