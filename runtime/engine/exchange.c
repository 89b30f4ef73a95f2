/* The exchange step: each repeat is one message out and one in, each a flow. */
#include "runtime/engine/piece.h"
#include "runtime/net/handshake.h"

/* Where the message lies, if it is in one piece and is only copied. */
static char *find_whole(const struct fab_lane *lane, const struct fab_move *move, int repeat,
                        struct fab_range range, size_t bytes)
{
    const struct fab_schedule *schedule = lane->call->schedule;
    bool sending = move == &lane->step->send;
    if (bytes < FAB_LEND_BYTES_LEAST || (fab_collectives[schedule->shape.collective].reduces &&
                                         (sending || move->with_side != FAB_ALONE)))
        return NULL;
    struct fab_piece piece = fab_piece_at(lane, move, range, 0);
    const struct fab_area *area = sending ? &move->from : &move->into;
    return piece.count * schedule->unit_bytes == bytes
               ? fab_piece_address(lane, area, repeat, piece)
               : NULL;
}

/* Opens the half's next message, passing over empty ones. In the first slice even those are sent,
 * so that ranks which disagree about a count find out. */
static bool open_half(const struct fab_lane *lane, const struct fab_move *move,
                      struct fab_half *half, int limit, struct fab_flow *flow)
{
    const struct fab_call *call = lane->call;
    const struct fab_shape *shape = &call->schedule->shape;
    fab_comm *comm = call->request.comm;
    for (; half->repeat < limit; half->repeat++) {
        struct fab_range range = fab_span_at(lane->plan, &move->blocks, half->repeat);
        size_t bytes = fab_move_bytes(lane, move, range);
        if (bytes == 0 && lane->slice > 0)
            continue;

        *flow = (struct fab_flow){
            .peer = fab_peer_get(&comm->engine->net,
                                 comm->members[fab_plan_peer(lane->plan, move, half->repeat)]),
            .key = {comm->id, (uint32_t)call->request.call, (uint32_t)lane->slice},
            .signature = call->signature,
            .bytes_left = bytes,
            .whole = find_whole(lane, move, half->repeat, range, bytes),
            .awaited = call->schedule->slicing.slices <= 2,
            .regions = &lane->call->request.regions,
        };
        flow->paced = fab_lane_must_pace(lane, bytes) && flow->peer &&
                      !fab_net_is_neighbour(flow->peer->net, flow->peer->rank);
        if (shape->uneven && fab_collectives[shape->collective].private_counts) {
            flow->signature.count = fab_block_count(lane, move, range.start);
            flow->signature.in_place = fab_signature_in_place(shape, flow->signature.count);
            /* The ends may differ in their numbers of slices, which only asking makes harmless. */
            flow->asks = lane->slice == 0;
            flow->awaited &= flow->asks;
        }
        half->cursor = (struct fab_cursor){.range = range};
        return half->open = flow->peer != NULL;
    }
    return false;
}

static void close_half(struct fab_lane *lane, struct fab_half *half, const struct fab_peer *peer)
{
    /* Data can overtake the last word of the handshake that made its link. */
    const struct fab_link *link = peer->link        ? peer->link
                                  : peer->handshake ? peer->handshake->link
                                                    : NULL;
    lane->call->transports |= link ? link->transport : 0;
    half->open = false;
    half->repeat++;
}

/* Takes up to `most` units of the piece at the cursor. Returns how many, from `*offset` on. */
static size_t take(const struct fab_lane *lane, const struct fab_move *move,
                   struct fab_cursor *cursor, size_t most, struct fab_piece *piece, size_t *offset)
{
    *piece = fab_piece_at(lane, move, cursor->range, cursor->index);
    *offset = cursor->offset;
    size_t count = fab_min(piece->count - cursor->offset, most);
    cursor->offset += count;
    cursor->position += count;
    if (cursor->offset == piece->count) {
        cursor->index += piece->blocks;
        cursor->offset = 0;
    }
    return count;
}

static bool write_fragment(struct fab_lane *lane, size_t room)
{
    const struct fab_move *move = &lane->step->send;
    size_t unit = lane->call->schedule->unit_bytes, bytes = 0;
    struct fab_cursor cursor = lane->sending.cursor;
    struct iovec pieces[FAB_PIECES_MAX];
    int piece_count = 0;

    room = fab_min(room, lane->out.flow.bytes_left);
    while (bytes < room && piece_count < FAB_PIECES_MAX) {
        struct fab_piece piece;
        size_t offset,
            length = unit * take(lane, move, &cursor, (room - bytes) >> fab_log2_floor(unit),
                                 &piece, &offset);
        if (length == 0)
            continue;
        char *data =
            fab_piece_address(lane, &move->from, lane->sending.repeat, piece) + offset * unit;
        if (piece_count > 0 &&
            (char *)pieces[piece_count - 1].iov_base + pieces[piece_count - 1].iov_len == data)
            pieces[piece_count - 1].iov_len += length;
        else
            pieces[piece_count++] = (struct iovec){data, length};
        bytes += length;
    }
    if (!fab_outflow_write(&lane->out, pieces, piece_count, bytes))
        return false;
    lane->sending.cursor = cursor;
    return true;
}

static bool advance_sending(struct fab_lane *lane, int limit)
{
    bool moved = false;
    for (;;) {
        if (!lane->sending.open) {
            if (!open_half(lane, &lane->step->send, &lane->sending, limit, &lane->out.flow))
                return moved;
            lane->out.state = FAB_OUTFLOW_NEW;
        }
        for (size_t room; (room = fab_outflow_room(&lane->out)) > 0 && write_fragment(lane, room);)
            moved = true;
        if (!fab_outflow_done(&lane->out))
            return moved;
        close_half(lane, &lane->sending, lane->out.flow.peer);
        moved = true;
    }
}

static void seek(struct fab_lane *lane, size_t position)
{
    struct fab_cursor *cursor = &lane->receiving.cursor;
    if (position < cursor->position)
        *cursor = (struct fab_cursor){.range = cursor->range};
    while (cursor->position < position) {
        struct fab_piece piece;
        size_t offset;
        take(lane, &lane->step->receive, cursor, position - cursor->position, &piece, &offset);
    }
}

static void land(struct fab_inflow *in, size_t start, const char *data, size_t bytes)
{
    struct fab_lane *lane = fab_container_of(in, struct fab_lane, in);
    const struct fab_move *move = &lane->step->receive;
    size_t unit = lane->call->schedule->unit_bytes;
    lane->call->request.moved = true;
    seek(lane, start >> fab_log2_floor(unit));
    for (size_t left = bytes >> fab_log2_floor(unit); left > 0;) {
        struct fab_piece piece;
        size_t offset, count = take(lane, move, &lane->receiving.cursor, left, &piece, &offset);
        if (count > 0)
            fab_piece_store(lane, move, lane->receiving.repeat, piece, offset, data, count);
        data += count * unit;
        left -= count;
    }
}

static bool advance_receiving(struct fab_lane *lane, int limit)
{
    struct fab_inflow *in = &lane->in;
    for (bool moved = false;; moved = true) {
        if (!lane->receiving.open) {
            if (!open_half(lane, &lane->step->receive, &lane->receiving, limit, &in->flow))
                return moved;
            in->land = land;
            fab_inflow_post(in, NULL);
        }
        if (in->state == FAB_INFLOW_MISMATCH)
            fab_lane_mismatch(lane, &in->flow.signature, in->flow.peer->rank, &in->theirs);
        if (!fab_inflow_done(in))
            return moved;
        close_half(lane, &lane->receiving, in->flow.peer);
    }
}

enum fab_progress fab_lane_exchange(struct fab_lane *lane)
{
    const struct fab_step *step = lane->step;
    struct fab_half *sending = &lane->sending, *receiving = &lane->receiving;
    if (step->send.blocks.count == 0)
        sending->repeat = step->repeats;
    if (step->receive.blocks.count == 0)
        receiving->repeat = step->repeats;

    bool moved = false;
    for (int round; (round = (int)fab_min(sending->repeat, receiving->repeat)) < step->repeats;) {
        int limit =
            step->serial || lane->call->schedule->slicing.in_turns ? round + 1 : step->repeats;
        /* Sending first gives the peer its work before we turn to what has come. But a call for
         * a long message must not queue behind our own. */
        if (lane->slot_bytes > FAB_BURST_BYTES / lane->plan->blocks)
            moved |= advance_receiving(lane, limit);
        moved |= advance_sending(lane, limit);
        moved |= advance_receiving(lane, limit);
        if (sending->repeat < limit || receiving->repeat < limit)
            return moved ? FAB_MOVED : FAB_STUCK;
    }
    sending->repeat = receiving->repeat = 0;
    return FAB_DONE;
}
