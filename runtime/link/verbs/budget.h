/* How a rank shares out its pinned memory, so that it stays under 32 MiB up to 1024 ranks. */
#ifndef FAB_RUNTIME_LINK_VERBS_BUDGET_H
#define FAB_RUNTIME_LINK_VERBS_BUDGET_H

#include "runtime/link/verbs/verbs.h"

#define FAB_BUFFER_BYTES (sizeof(struct fab_frame) + FAB_VERBS_PAYLOAD_MAX)

/* A packet of the largest MTU, and the size of a path's spare buffer. */
#define FAB_PACKET_BYTES (4 * FAB_KIB)

enum {
    FAB_RAIL_BUFFERS_MAX = 112,
    FAB_REQUESTS_PER_FRAME = 2, /* a write and a send */
    FAB_OWN_RECEIVES_MAX = 8,
};

struct fab_budget {
    int paths_max; /* with those that are closed but still draining */
    int rail_sends, rail_receives, rail_completions;
    size_t path_bytes, generous_bytes, spent_bytes;
};

/* What one path has of it. */
struct fab_allowance {
    int depth;    /* of its send queue */
    int receives; /* of its own, where the rail has no shared receive queue */
    size_t bytes;
};

struct fab_budget fab_budget_plan(int ranks, int ports);

/* The first paths get long queues, as far as that leaves enough for all that may follow. Returns
 * false if nothing is left. The caller adds what it uses to `spent_bytes`. */
bool fab_budget_allow(const struct fab_budget *budget, bool own_receives, int requests_max,
                      struct fab_allowance *allowance);

#endif
