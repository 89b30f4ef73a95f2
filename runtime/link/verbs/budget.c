#include "runtime/link/verbs/budget.h"

/* The last MiB is for what drivers add: doorbell pages and shared receive queues. */
#define TOTAL_BYTES    (31 * FAB_MIB)
#define GENEROUS_LEAST (3 * FAB_MIB / 2)

/* No query tells these two sizes. They are mlx5's, at the inline size that we ask for. */
enum { REQUEST_BYTES = 512, COMPLETION_BYTES = 64 };

enum {
    DRAINING_PATHS = 128,
    RAIL_BUFFERS_LEAST = 32,
    SHARED_COMPLETIONS_LEAST = 1024,
    SHORT_DEPTH = 16,
    LONG_DEPTH = 64,
    OWN_RECEIVES_LEAST = 2,
};

static struct fab_allowance allowance_of(int depth, int receives)
{
    /* A receive queue takes a page, as does the spare buffer. */
    size_t receiving =
        receives ? fab_round_up(receives * FAB_BUFFER_BYTES, FAB_PACKET_BYTES) + FAB_PACKET_BYTES
                 : 0;
    return (struct fab_allowance){depth, receives,
                                  (size_t)depth * REQUEST_BYTES + FAB_PACKET_BYTES + receiving};
}

struct fab_budget fab_budget_plan(int ranks, int ports)
{
    int paths = ranks - 1 + FAB_EXTRA_PATHS_MAX + DRAINING_PATHS;
    size_t least_for_paths = paths * allowance_of(SHORT_DEPTH, 0).bytes;
    /* Drivers add an entry, and round up to a power of two. */
    size_t completions =
        (size_t)1 << fab_log2_ceil((size_t)paths * FAB_REQUESTS_PER_FRAME + FAB_RAIL_BUFFERS_MAX +
                                   SHARED_COMPLETIONS_LEAST);
    size_t rail_extras = completions * COMPLETION_BYTES + 2 * FAB_PACKET_BYTES;

    size_t fixed = least_for_paths + GENEROUS_LEAST + ports * rail_extras;
    size_t for_buffers = TOTAL_BYTES - fab_min(fixed, TOTAL_BYTES);
    size_t buffers =
        fab_clamp(for_buffers / ports / FAB_BUFFER_BYTES, RAIL_BUFFERS_LEAST, FAB_RAIL_BUFFERS_MAX);
    size_t surplus = for_buffers - fab_min(ports * buffers * FAB_BUFFER_BYTES, for_buffers);
    return (struct fab_budget){
        .paths_max = paths,
        .rail_sends = (int)(buffers * 3 / 7),
        .rail_receives = (int)(buffers - buffers * 3 / 7),
        .rail_completions = (int)completions - 1,
        .path_bytes = least_for_paths + GENEROUS_LEAST + surplus,
        .generous_bytes = GENEROUS_LEAST + surplus / 4,
    };
}

bool fab_budget_allow(const struct fab_budget *budget, bool own_receives, int requests_max,
                      struct fab_allowance *allowance)
{
    *allowance = allowance_of(LONG_DEPTH, own_receives ? FAB_OWN_RECEIVES_MAX : 0);
    if (budget->spent_bytes + allowance->bytes > budget->generous_bytes)
        *allowance = allowance_of(SHORT_DEPTH, own_receives ? OWN_RECEIVES_LEAST : 0);
    *allowance = allowance_of((int)fab_min(allowance->depth, requests_max),
                              (int)fab_min(allowance->receives, requests_max));
    return budget->spent_bytes + allowance->bytes <= budget->path_bytes;
}
