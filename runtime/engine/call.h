/* A collective call as a request: it keeps a window of lanes going until every slice is through. */
#ifndef FAB_RUNTIME_ENGINE_CALL_H
#define FAB_RUNTIME_ENGINE_CALL_H

#include "runtime/engine/lane.h"

/* The caller sets `schedule`, the buffers, `signature` and `tables`, which the call then owns. */
extern const struct fab_request_ops fab_call_ops;

#endif
