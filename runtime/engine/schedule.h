/* A schedule: all that is worked out once for calls of one shape, and the cache that keeps it. */
#ifndef FAB_RUNTIME_ENGINE_SCHEDULE_H
#define FAB_RUNTIME_ENGINE_SCHEDULE_H

#include "coll/slicing.h"
#include "runtime/link/wire.h"

enum { FAB_SCHEDULES_CACHED = 16 };

struct fab_shape {
    size_t count;      /* of the vector, or of the longest block */
    size_t mean_count; /* the same unless uneven; 0 where counts are private */
    const struct fab_algorithm *preferred;
    int root;
    fab_dtype dtype;
    fab_op op;
    uint8_t collective;
    bool uneven, in_place, reproducible;
    bool on_hosts; /* ranks may leave right after it, so none could help with a fall-back */
};

struct fab_schedule {
    struct fab_shape shape;
    int references;
    const char *algorithm_name;
    const char *fallback_name; /* NULL unless it uses aggregators */
    struct fab_signature signature;
    struct fab_reduction reduction;
    struct fab_plan plans[FAB_VARIANTS]; /* those that it does not use are empty */
    /* By what the call lends. They are made when the shape comes a second time. */
    struct fab_action *routines[FAB_OFFERS];
    enum { FAB_UNSEEN, FAB_SEEN, FAB_UNSUITED } for_routines;
    struct fab_slicing slicing;
    bool alternates, uses_board, is_vector;
    bool streams; /* the output is too long to stay in the cache, and is not read again */
    size_t element_bytes;
    size_t loan_bytes;   /* of the input; 0 if it is not to be lent */
    size_t unit_bytes;   /* of what travels: an element or a partial */
    size_t board_bytes;  /* in a row, for one slice */
    size_t lane_scratch; /* bytes for one slice */
    int window;          /* slices in flight */
};

/* The most recently used comes first. */
struct fab_schedule_cache {
    struct fab_schedule *entries[FAB_SCHEDULES_CACHED];
};

/* The caller releases it. An unknown type or operation fails here. */
fab_status fab_schedule_find(fab_comm *comm, struct fab_shape shape,
                             struct fab_schedule **schedule);
void fab_schedule_destroy(struct fab_schedule *schedule);
void fab_schedule_cache_clear(struct fab_schedule_cache *cache);

/* With && the compiler would read neighbouring fields as one word, and stall on their stores. */
static inline bool fab_shapes_equal(const struct fab_shape *a, const struct fab_shape *b)
{
    return (a->count == b->count) & (a->collective == b->collective) &
           (a->mean_count == b->mean_count) & (a->dtype == b->dtype) &
           (a->in_place == b->in_place) & (a->root == b->root) & (a->uneven == b->uneven) &
           (a->op == b->op) & (a->reproducible == b->reproducible) &
           (a->preferred == b->preferred) & (a->on_hosts == b->on_hosts);
}

/* As fab_schedule_find(), where `cache` is the communicator's. */
static inline fab_status fab_schedule_get(fab_comm *comm, struct fab_schedule_cache *cache,
                                          struct fab_shape shape, struct fab_schedule **schedule)
{
    *schedule = cache->entries[0];
    if (!*schedule || !fab_shapes_equal(&(*schedule)->shape, &shape))
        return fab_schedule_find(comm, shape, schedule);
    (*schedule)->references++;
    return FAB_OK;
}

static inline void fab_schedule_release(struct fab_schedule *schedule)
{
    if (schedule && --schedule->references == 0)
        fab_schedule_destroy(schedule);
}

#endif
