/* A rank's end of a stream (see protocol.h), and what the streams of one rank share. */
#ifndef FAB_RUNTIME_OFFLOAD_STREAM_H
#define FAB_RUNTIME_OFFLOAD_STREAM_H

#include "runtime/offload/offload.h"
#include "runtime/offload/tether.h"

/* The aggregators that answered rank 0 at start-up. Every rank has the same. */
struct fab_directory {
    uint32_t status;
    char verdict[FAB_SENTENCE_MAX];
    int count;
    struct fab_aggregator_site sites[FAB_AGGREGATORS_MAX];
    struct fab_aggregator_address addresses[FAB_AGGREGATORS_MAX];
    struct fab_introduction introduction;
};

struct fab_aggregator {
    struct fab_tether tether;
    struct fab_profile profile;
    bool profiled;
};

struct fab_offload {
    struct fab_net *net;
    struct fab_directory directory;
    struct fab_aggregator
        aggregators[FAB_AGGREGATORS_MAX];               /* on rank 0 as named, answering or not */
    struct fab_aggregator *listed[FAB_AGGREGATORS_MAX]; /* as in the directory */
    struct fab_list streams;
    struct fab_list unclaimed; /* fragments of rescues, for streams that this rank has yet to use */
    struct fab_watch timer;
    bool warned;
};

/* Rank 0 fills in the directory. It fails only for a mistake in the settings. */
fab_status fab_directory_survey(struct fab_offload *offload, const struct fab_settings *settings);

/* A rescue runs over a binary tree of the members. */
enum { FAB_RESCUE_PARENT, FAB_RESCUE_NEIGHBOURS = 3 };

struct fab_rescue {
    struct fab_rescuer {
        int rank; /* in the world, or -1 if there is none */
        bool heard, reported;
        uint32_t has;  /* results, counting those that we have sent it */
        uint32_t most; /* as it reported */
    } neighbours[FAB_RESCUE_NEIGHBOURS];
    bool begun, reported, judged, settled;
    uint32_t frontier;
};

enum fab_stream_state { FAB_STREAM_HELD, FAB_STREAM_WANTING, FAB_STREAM_OPEN, FAB_STREAM_CUT };

struct fab_stream {
    struct fab_offload *offload;
    struct fab_list node;
    uint64_t id;
    struct fab_tether *tether;
    int levels, next_rank;
    enum fab_stream_state state;
    bool moved, cancelled;
    bool orphaned; /* its group is closed, but other members may still lack results */

    struct fab_list ops;
    uint32_t submitted, sent, received, window; /* in pieces */
    char *results;                              /* the last FAB_STREAM_WINDOW_MAX */
    size_t result_bytes[FAB_STREAM_WINDOW_MAX];

    char reason[FAB_REASON_BYTES]; /* why it was cut */
    struct fab_rescue rescue;
};

static inline char *fab_stream_result(const struct fab_stream *stream, uint32_t piece)
{
    return stream->results + piece % FAB_STREAM_WINDOW_MAX * FAB_PIECE_BYTES;
}

/* `aggregator` is an index in the directory. */
fab_status fab_stream_create(struct fab_offload *offload, uint64_t id, int aggregator,
                             struct fab_stream **created);

/* Acts on what other members said before this rank had the stream. */
void fab_stream_claim_rescue(struct fab_stream *stream);

/* Destroys it if nobody can need it any more. */
void fab_stream_collect(struct fab_stream *stream);

void fab_stream_say(const struct fab_stream *stream, enum fab_offload_type type,
                    const void *payload, size_t bytes);
void fab_stream_submit(struct fab_stream *stream, struct fab_offload_op *op);
void fab_stream_advance(struct fab_stream *stream);
void fab_stream_hear(struct fab_stream *stream, const struct fab_header *header,
                     const void *payload);

/* Takes the bytes at `offset` of the next result. False if they cannot be that. */
bool fab_stream_take(struct fab_stream *stream, size_t offset, const void *data, size_t bytes);

/* Takes no more from the aggregator, for the reason in the last error. */
void fab_stream_cut(struct fab_stream *stream);

/* The same with no rescue: the communicator has failed. */
void fab_stream_cancel(struct fab_stream *stream);

void fab_rescue_advance(struct fab_stream *stream);
void fab_rescue_hear(struct fab_stream *stream, int rank, const struct fab_header *header,
                     const void *payload);
int fab_rescue_blocker(const struct fab_stream *stream);

/* Has rank 0 tell the user, once in a job. */
void fab_rescue_warn(struct fab_offload *offload, const char *reason, size_t bytes);

#endif
