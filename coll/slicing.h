/* How a call's data is cut into slices, which pass through the plan one by one.
 *
 * A slice of a vector is one stretch of it, divided into the plan's blocks. Where there is a block
 * for each rank, a slice is the same stretch of every block. Either way a block's part of a slice
 * is at most one chunk, so scratch memory does not grow with the count.
 *
 * Slices also pace a plan in which many ranks send to one. A receiver calls for one message at a
 * time in each slice, so the window bounds what can meet at its switch port. Where it can, a single
 * slice takes whole blocks and its ranks move in turns, so that no port ever has two senders. */
#ifndef FAB_COLL_SLICING_H
#define FAB_COLL_SLICING_H

#include "base/processor.h"
#include "coll/method.h"
#include "coll/reduce/reduction.h"

/* Long enough to hide the cost of a message, short enough to stay in a core's cache. */
#define FAB_CHUNK_BYTES (128 * FAB_KIB)

/* The most that a slice holds over all its blocks, if a plan keeps them all. A board row's size. */
#define FAB_SLICE_BYTES (2 * FAB_MIB)

/* The most that one aggregate step moves, and the pieces in which that travels. */
#define FAB_AGGREGATE_BYTES (256 * FAB_KIB)
#define FAB_PIECE_BYTES     (32 * FAB_KIB)

/* Lending less would gain nothing. */
#define FAB_LENT_BYTES_LEAST (4 * FAB_KIB)

enum { FAB_AGGREGATE_MEMBERS_MAX = 4096 };

/* What several ranks together may have on the way to one, on each of its rails. */
#define FAB_BURST_BYTES (384 * FAB_KIB)

enum { FAB_WINDOW_MAX = 8, FAB_BOARD_BLOCKS_MAX = FAB_SLICE_BYTES / FAB_PARTIAL_MAX };

struct fab_slicing {
    uint64_t slices;   /* at least one: an empty call still meets the other ranks */
    size_t chunk;      /* elements of each block in a slice */
    size_t last_chunk; /* the same in a vector's last slice, which is shared out evenly too */
    int window;        /* the most slices that should be under way at once */
    bool paced;        /* messages that could make a burst wait to be called for */
    bool in_turns;     /* an exchange finishes each repeat before it begins the next */
    bool pulled;       /* inputs are lent wherever they lie, for the kernel to copy */
};

/* Whether one host's output is too long to stay in the cache, and is not read again. */
static inline bool fab_output_is_streamed(const struct fab_problem *problem, bool in_place)
{
    size_t blocks = fab_collectives[problem->collective].blocks_out ? problem->layout->size : 1;
    size_t cached = fab_processor_cached_bytes() / fab_max(problem->machine.crowding, 1);
    return !in_place && problem->bytes >= cached / blocks;
}

static inline bool fab_bursts_are_paced(const struct fab_problem *problem)
{
    return !problem->machine.unpaced &&
           (problem->layout->hosts > 1 || !problem->machine.shared_memory);
}

/* `count` is the vector's or the longest block's, and `unit` the bytes of what travels. */
struct fab_slicing fab_slicing_for(const struct fab_method *method,
                                   const struct fab_problem *problem, const struct fab_plan *plan,
                                   bool in_place, size_t count, size_t unit);

/* The `chunk` of a method that keeps all its members busy in every round. */
size_t fab_chunk_for_rounds(const struct fab_problem *problem, int blocks);

#endif
