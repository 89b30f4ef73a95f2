/* A collective call as a request: it keeps a window of lanes going until every slice is through. */
#ifndef FAB_RUNTIME_ENGINE_CALL_H
#define FAB_RUNTIME_ENGINE_CALL_H

#include "runtime/engine/lane.h"

/* The caller sets `schedule`, the buffers, `signature`, `blocks`, `bookmark` and `tables`, which
 * the call then owns. */
extern const struct fab_request_ops fab_call_ops;

/* Makes it the communicator's next call. */
static inline void fab_call_number(struct fab_call *call, fab_comm *comm)
{
    call->request.call = ++comm->calls;
    /* Copied before it changes: a wide load just after a narrow store would stall. */
    struct fab_signature *recent = &comm->recent[comm->calls % FAB_RECENT_CALLS];
    *recent = call->signature;
    fab_signature_trace_roots(&call->signature, &comm->root_trace);
    recent->root = call->signature.root;
}

#endif
