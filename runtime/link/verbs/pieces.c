/* The slow way, for a frame that exceeds the port's longest message, or whose rail has lost all its
 * send buffers to stalled peers. The frame waits in ordinary memory, and goes a piece at a time
 * through a page that is the path's own. So no number of stalled peers can stop another. */
#include "runtime/link/verbs/state.h"

#include <errno.h>
#include <stdlib.h>

static size_t length_of(const struct fab_frame *frame)
{
    return sizeof *frame + frame->header.bytes;
}

bool fab_verbs_pieces_start(struct fab_verbs_path *path, const struct fab_parcel *parcel)
{
    struct fab_frame *frame = NULL;
    if (path->spare.base || fab_pool_open(&path->spare, path->rail->domain, FAB_PACKET_BYTES))
        frame = malloc(length_of(parcel->frame));
    if (!frame) {
        fab_verbs_path_fail_later(path, "get a spare buffer", errno);
        return false;
    }
    *frame = *parcel->frame;
    frame->flags &= ~FAB_FRAME_WRITTEN;
    fab_pieces_copy(frame + 1, parcel->pieces, parcel->piece_count);
    path->outgoing = (struct fab_parted_frame){.frame = frame};
    path->path.holds_back = true;
    return true;
}

uint32_t fab_verbs_pieces_next(struct fab_verbs_path *path)
{
    struct fab_parted_frame *parted = &path->outgoing;
    uint32_t word = path->remote_handle | FAB_WORD_PIECE;
    size_t bytes = fab_min(length_of(parted->frame) - parted->done,
                           fab_min(FAB_PACKET_BYTES, path->message_max) - sizeof word);
    memcpy(path->spare.base, &word, sizeof word);
    memcpy(path->spare.base + sizeof word, (char *)parted->frame + parted->done, bytes);
    parted->done += bytes;
    if (parted->done == length_of(parted->frame)) {
        free(parted->frame);
        parted->frame = NULL;
        path->path.holds_back = false;
    }
    return sizeof word + bytes;
}

void fab_verbs_pieces_take(struct fab_verbs_path *path, const void *message, size_t bytes)
{
    struct fab_parted_frame *parted = &path->incoming;
    bytes -= sizeof(uint32_t);
    if (!parted->frame)
        *parted =
            (struct fab_parted_frame){.frame = aligned_alloc(FAB_CACHE_LINE, FAB_BUFFER_BYTES)};
    if (!parted->frame || bytes > FAB_BUFFER_BYTES - parted->done) {
        fab_verbs_path_fail_later(path, "put a frame together", parted->frame ? EPROTO : ENOMEM);
        return;
    }
    memcpy((char *)parted->frame + parted->done, (const char *)message + sizeof(uint32_t), bytes);
    parted->done += bytes;
    if (parted->done < sizeof *parted->frame || parted->done < length_of(parted->frame))
        return;
    path->path.sink->arrive(path->path.sink, parted->frame, parted->frame + 1);
    free(parted->frame);
    parted->frame = NULL;
}
