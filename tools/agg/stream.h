/* An aggregator's end of a stream. A function that fails has been given malformed input. */
#ifndef FAB_TOOLS_AGG_STREAM_H
#define FAB_TOOLS_AGG_STREAM_H

#include "tools/agg/aggregator.h"

/* ---- Its life, in stream.c ---- */

/* NULL if the job has none with that id. */
struct agg_stream *agg_stream_find(struct agg_job *job, uint64_t id);

fab_status agg_stream_join(struct agg_party *guest, uint64_t id, const struct fab_join *join);
fab_status agg_stream_hear_child(struct agg_stream *stream, struct agg_party *guest,
                                 const struct fab_header *header, const void *payload);
fab_status agg_stream_hear_parent(struct agg_stream *stream, const struct fab_header *header,
                                  const void *payload);

/* Forgets all pieces from `piece` on, until the children have them to send again. */
void agg_stream_hold(struct agg_stream *stream, uint32_t piece);

/* Both end it soon, for the reason in the last error. The second drops undelivered results. */
void agg_stream_dismiss(struct agg_stream *stream);
void agg_stream_abandon(struct agg_stream *stream);

/* `party` has gone, for the reason in the last error. */
void agg_stream_forget(struct agg_stream *stream, const struct agg_party *party);

/* Once a period. It takes the slots of a stream that stands still. */
void agg_stream_tend(struct agg_stream *stream);

/* Sends what a busy stream can, and destroys it if it has ended. Returns whether anything moved. */
bool agg_stream_serve(struct agg_stream *stream);
void agg_stream_destroy(struct agg_stream *stream);

/* ---- Its pieces, in pieces.c ---- */

fab_status agg_pieces_take(struct agg_stream *stream, int child, const struct fab_header *header,
                           const void *payload);
fab_status agg_pieces_take_result(struct agg_stream *stream, const struct fab_header *header,
                                  const void *payload);
bool agg_pieces_send(struct agg_stream *stream);

/* Frees all from `piece` on, which must not be before the first that has a result to deliver. */
void agg_pieces_drop(struct agg_stream *stream, uint32_t piece);

uint32_t agg_stream_window(const struct agg_stream *stream);

static inline void agg_stream_stir(struct agg_stream *stream)
{
    if (fab_list_empty(&stream->busy))
        fab_list_append(&stream->job->server->busy, &stream->busy);
}

#endif
