/* Results wait here until their operation has them all. So an operation that is declined has
 * changed nothing, and the last of them are at hand for members that the aggregator failed. */
#include "runtime/offload/stream.h"

#include <stdio.h>

static struct fab_offload_op *op_at(const struct fab_list *node)
{
    return fab_container_of(node, struct fab_offload_op, node);
}

static size_t bytes_of(const struct fab_offload_op *op, uint32_t index)
{
    return fab_min(op->piece_bytes, op->count * op->unit_bytes - index * op->piece_bytes);
}

void fab_stream_say(const struct fab_stream *stream, enum fab_offload_type type,
                    const void *payload, size_t bytes)
{
    struct fab_header header = fab_offload_header(type, stream->id, stream->sent, bytes);
    fab_peer_post(stream->tether->peer, &header, payload);
}

void fab_stream_submit(struct fab_stream *stream, struct fab_offload_op *op)
{
    /* Between aggregators a piece travels as partials, and must fit even then. */
    size_t units = FAB_PIECE_BYTES / (stream->levels > 1 ? op->wide_bytes : op->unit_bytes);
    op->piece_bytes = units * op->unit_bytes;
    op->pieces = (uint32_t)fab_max(fab_divide_up(op->count, units), 1);
    op->first_piece = stream->submitted;
    op->stream = stream;
    op->state = FAB_OFFLOAD_RUNNING;
    stream->submitted += op->pieces;
    fab_list_append(&stream->ops, &op->node);
}

static bool send_piece(struct fab_stream *stream, struct fab_link *link,
                       const struct fab_offload_op *op)
{
    uint32_t index = stream->sent - op->first_piece;
    struct iovec data = {0};
    if (op->operand)
        data = (struct iovec){(char *)op->operand + index * op->piece_bytes, bytes_of(op, index)};
    struct fab_header header =
        fab_offload_header(FAB_UP_PIECE, stream->id, stream->sent, data.iov_len);
    header.key.call = op->call;
    header.signature = op->signature;
    header.flags = op->partials ? FAB_PIECE_PARTIALS | FAB_PIECE_WANTS_PARTIALS : 0;
    return link->send(link, &header, &data, data.iov_len > 0);
}

static void send_pieces(struct fab_stream *stream, struct fab_link *link)
{
    fab_list_each (node, &stream->ops) {
        const struct fab_offload_op *op = op_at(node);
        for (; stream->sent - op->first_piece < op->pieces; stream->sent++, stream->moved = true)
            if (stream->sent - stream->received >= stream->window || !send_piece(stream, link, op))
                return;
    }
}

void fab_stream_advance(struct fab_stream *stream)
{
    struct fab_peer *peer = stream->tether->peer;
    if (stream->state != FAB_STREAM_CUT && peer->lost_at) {
        fab_tether_fate(stream->tether);
        fab_stream_cut(stream);
    }
    if (stream->state == FAB_STREAM_CUT) {
        fab_rescue_advance(stream);
    } else if (stream->state == FAB_STREAM_HELD && stream->sent != stream->submitted) {
        fab_stream_say(stream, FAB_UP_WANT, NULL, 0);
        stream->state = FAB_STREAM_WANTING;
    } else if (stream->state == FAB_STREAM_OPEN && peer->link) {
        send_pieces(stream, peer->link);
    }
}

static void complete(struct fab_stream *stream, struct fab_offload_op *op)
{
    for (uint32_t index = 0; op->result && index < op->pieces; index++)
        fab_copy(op->result + index * op->piece_bytes,
                 fab_stream_result(stream, op->first_piece + index), bytes_of(op, index), false);
    op->state = FAB_OFFLOAD_DONE;
    fab_list_remove(&op->node);
}

bool fab_stream_take(struct fab_stream *stream, size_t offset, const void *data, size_t bytes)
{
    if (fab_list_empty(&stream->ops))
        return false;
    struct fab_offload_op *op = op_at(stream->ops.next);
    size_t whole = bytes_of(op, stream->received - op->first_piece);
    if (offset > whole || bytes > whole - offset)
        return false;
    if (bytes > 0)
        fab_copy(fab_stream_result(stream, stream->received) + offset, data, bytes, false);
    stream->moved = true;
    if (offset + bytes < whole)
        return true;
    stream->result_bytes[stream->received++ % FAB_STREAM_WINDOW_MAX] = whole;
    if (stream->received - op->first_piece == op->pieces)
        complete(stream, op);
    return true;
}

void fab_stream_cut(struct fab_stream *stream)
{
    if (stream->state == FAB_STREAM_CUT)
        return;
    stream->state = FAB_STREAM_CUT;
    snprintf(stream->reason, sizeof stream->reason, "%s", fab_last_error());
    fab_stream_say(stream, FAB_UP_QUIT, stream->reason, strlen(stream->reason));
}

void fab_stream_cancel(struct fab_stream *stream)
{
    static const char reason[] = "the communicator has failed";
    if (stream->state != FAB_STREAM_CUT)
        fab_stream_say(stream, FAB_UP_QUIT, reason, sizeof reason - 1);
    stream->state = FAB_STREAM_CUT;
    stream->cancelled = true;
}

static bool obey(struct fab_stream *stream, const struct fab_header *header, const void *payload)
{
    uint32_t piece = header->key.slice;
    if (header->type == FAB_DOWN_HOLD) {
        if (!fab_piece_between(piece, stream->received, stream->sent))
            return false;
        stream->sent = piece;
        stream->state = FAB_STREAM_HELD;
        return true;
    }
    stream->window = (uint32_t)fab_clamp(header->signature.count, 1, FAB_STREAM_WINDOW_MAX);
    if (header->type == FAB_DOWN_GO) {
        stream->state = FAB_STREAM_OPEN;
        return true;
    }
    return header->type == FAB_DOWN_RESULT && piece == stream->received && piece != stream->sent &&
           fab_stream_take(stream, 0, payload, header->bytes) && piece != stream->received;
}

void fab_stream_hear(struct fab_stream *stream, const struct fab_header *header,
                     const void *payload)
{
    if (stream->state == FAB_STREAM_CUT)
        return;
    if (header->type == FAB_DOWN_DISMISSED)
        fab_error_set("%.*s", (int)header->bytes, header->bytes ? (const char *)payload : "");
    else if (!obey(stream, header, payload))
        fab_error_set("the aggregator %s sent a malformed message", stream->tether->address.name);
    else
        return;
    fab_stream_cut(stream);
}
