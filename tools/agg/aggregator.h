/* fabagg's state. runtime/offload/protocol.h has the words: streams, pieces, children and windows.
 * Everything here needs the net's lock. */
#ifndef FAB_TOOLS_AGG_AGGREGATOR_H
#define FAB_TOOLS_AGG_AGGREGATOR_H

#include "runtime/offload/tether.h"
#include "tools/agg/pool.h"

struct agg_server {
    struct fab_net net;
    struct agg_pool pool;
    struct fab_list parties, jobs;
    struct fab_list busy; /* streams that have something to send */
    int active_jobs;      /* those with streams: they share the pool */
    int capacity;         /* 0 to work it out */
    int64_t started_at;
    struct fab_aggregator_figures figures;
};

/* Whoever is at the other end of a link: a guest, or a job's aggregator higher in a tree. */
struct agg_party {
    struct fab_list node;
    struct agg_server *server;
    struct fab_peer *peer;
    struct agg_job *job;      /* NULL until it has introduced itself */
    int64_t needed_at;        /* of a parent: when a stream last had it */
    struct fab_tether tether; /* open if we called on it */
    int usual_child;
    bool dropped;
    size_t unread; /* bytes that wait for its link to take them */
};

struct agg_job {
    struct fab_list node, streams; /* oldest first */
    struct agg_server *server;
    struct fab_introduction introduction;
    uint32_t demand; /* slots for a window of 1 in each of its streams */
    int64_t started_at;
    int64_t patience; /* with a parent, as its ranks last said */
    struct fab_aggregator_address lost[FAB_AGGREGATORS_MAX]; /* parents, not to be called again */
    int lost_count;
    struct fab_job_figures figures;
};

/* A piece, as far as it has arrived. */
struct agg_row {
    struct fab_header first; /* which the others must match; `bytes` and `flags` are as kept */
    int arrived;
};

/* A folded piece: on its way up, or as a result on its way down. */
struct agg_outcome {
    struct fab_header header;
    char *slot; /* NULL if it has no bytes */
};

struct agg_child {
    struct agg_party *party; /* NULL before it joins and after it has gone */
    uint32_t arrived, delivered;
    bool joined, wants, left;
};

enum agg_ascent { AGG_HELD_ABOVE, AGG_WANTING_ABOVE, AGG_OPEN_ABOVE };

struct agg_stream {
    struct fab_list node, busy;
    struct agg_job *job;
    uint64_t id;
    struct fab_join shape;
    bool held;
    int wanting, left; /* children */
    /* In pieces, each no further than the one before. At a root the first three are equal. */
    uint32_t folded, forwarded, answered, retired;

    struct agg_party *parent;
    enum agg_ascent ascent;
    uint32_t parent_window;
    bool closed_above;

    uint32_t slots;
    int idle_periods;
    char dismissal[FAB_REASON_BYTES]; /* if not empty, it ends once its results are out */

    struct agg_row rows[FAB_STREAM_WINDOW_MAX];
    struct agg_outcome outcomes[FAB_STREAM_WINDOW_MAX];
    char **operands; /* by row and child */
    struct agg_child children[];
};

static inline char **agg_stream_operands(const struct agg_stream *stream, uint32_t piece)
{
    return stream->operands + piece % FAB_STREAM_WINDOW_MAX * stream->shape.children;
}

static inline struct agg_stream *agg_stream_at(const struct fab_list *node)
{
    return fab_container_of(node, struct agg_stream, node);
}

static inline struct agg_job *agg_job_at(const struct fab_list *node)
{
    return fab_container_of(node, struct agg_job, node);
}

#endif
