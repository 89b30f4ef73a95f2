/* A frame is one SEND: inline if it is short, else from a buffer of the rail's, with its payload
 * read in place if that lies in a region. Where the receiver has exposed a target, the payload is
 * an RDMA WRITE, and the SEND that follows it on the same queue pair tells that it has landed. */
#include "runtime/link/verbs/state.h"

#include "runtime/link/verbs/registration.h"

enum { SIGNAL_PERIOD_MAX = 16 };

/* A path with no completion to wait for may always send, or nothing would wake it. */
static inline bool has_room(const struct fab_verbs_path *path, int requests)
{
    return (uint16_t)(path->posted - path->completed) + requests <= path->pair.depth &&
           (path->rail->queued < path->rail->shared_max || path->completed == path->signalled);
}

/* An unsignalled request holds its slot until a later one completes. Idle paths may so hold half of
 * what the rail shares, and no more. */
static inline bool signal_is_due(const struct fab_verbs_path *path)
{
    unsigned unsignalled = (uint16_t)(path->posted - path->signalled);
    return unsignalled >= SIGNAL_PERIOD_MAX || (int)unsignalled * 2 >= path->pair.depth ||
           path->rail->queued * 2 >= path->rail->shared_max;
}

/* `write`, unless it is NULL, goes before `send`. A failure is the path's, and the frame is lost
 * with it like any other. */
__attribute__((always_inline)) static inline void post(struct fab_verbs_path *path,
                                                       struct ibv_send_wr *write,
                                                       struct ibv_send_wr *send,
                                                       enum fab_work_kind kind, uint8_t buffer)
{
    int requests = write ? 2 : 1;
    if (write) {
        write->wr_id = (union fab_work){.handle = path->handle,
                                        .posted = path->posted + 1,
                                        .kind = FAB_WORK_SEND}
                           .id;
        write->next = send;
    }
    path->posted += requests;
    path->rail->queued += requests;
    send->wr_id =
        (union fab_work){
            .handle = path->handle, .posted = path->posted, .buffer = buffer, .kind = kind}
            .id;
    if (kind != FAB_WORK_SEND || signal_is_due(path)) {
        send->send_flags |= IBV_SEND_SIGNALED;
        path->signalled = path->posted;
    }
    struct ibv_send_wr *refused;
    int error = ibv_post_send(path->pair.handle, write ? write : send, &refused);
    if (__builtin_expect(error, 0))
        fab_verbs_path_fail_later(path, "post a send", error);
}

/* Clearing the whole request would cost as much as all the rest of a short send. */
static inline void prepare_send(struct ibv_send_wr *send, struct ibv_sge *places, int count,
                                unsigned flags)
{
    send->next = NULL;
    send->sg_list = places;
    send->num_sge = count;
    send->opcode = IBV_WR_SEND;
    send->send_flags = flags;
}

static void post_plain(struct fab_verbs_path *path, struct ibv_sge place, enum fab_work_kind kind)
{
    struct ibv_send_wr send;
    prepare_send(&send, &place, 1, 0);
    post(path, NULL, &send, kind, 0);
}

void fab_verbs_resume(struct fab_verbs_path *path)
{
    if (path->stage == FAB_PATH_CONNECTED && path->probe_due && has_room(path, 1)) {
        path->probe_due = false;
        post_plain(path,
                   (struct ibv_sge){(uintptr_t)fab_rail_zeros(path->rail),
                                    fab_min(path->packet_bytes, path->message_max),
                                    path->rail->pool.key},
                   FAB_WORK_PROBE);
    }
    if (path->stage == FAB_PATH_CONNECTED && path->outgoing.frame && !path->spare_busy &&
        has_room(path, 1)) {
        path->spare_busy = true;
        post_plain(path,
                   (struct ibv_sge){(uintptr_t)path->spare.base, fab_verbs_pieces_next(path),
                                    path->spare.key},
                   FAB_WORK_PIECE);
    }
}

void fab_verbs_path_probe(struct fab_path *path)
{
    fab_verbs_path_of(path)->probe_due = true;
    fab_verbs_resume(fab_verbs_path_of(path));
}

static bool send_in_pieces(struct fab_verbs_path *path, const struct fab_parcel *parcel)
{
    if (!fab_verbs_pieces_start(path, parcel))
        return false;
    fab_verbs_resume(path);
    return true;
}

/* The last third is for paths that hold none, so that a few stalled peers delay no others. */
static bool may_take_buffer(const struct fab_verbs_path *path)
{
    return path->rail->free_count > (path->buffers_held > 0 ? path->rail->send_count / 3 : 0);
}

static bool is_clogged(struct fab_verbs_path *path)
{
    if (path->rail->dry_since == 0) {
        path->rail->dry_since = fab_clock_now();
        path->verbs->needs_care = true;
    }
    return path->rail->clogged;
}

static uint8_t take_buffer(struct fab_verbs_path *path)
{
    uint8_t buffer = path->rail->free_sends[--path->rail->free_count];
    path->rail->holders[buffer] = path->handle;
    path->buffers_held++;
    return buffer;
}

static void copy_frame(const struct fab_verbs_path *path, struct fab_frame *into,
                       const struct fab_frame *frame, uint8_t written)
{
    *into = *frame;
    into->path_word = path->remote_handle;
    into->flags = (frame->flags & ~FAB_FRAME_WRITTEN) | written;
}

/* `in_place` is the registration by which the device can read the payload, or NULL. */
static void post_long(struct fab_verbs_path *path, const struct fab_parcel *parcel,
                      const struct ibv_mr *in_place, bool writes, bool buffered)
{
    const struct fab_pool *pool = &path->rail->pool;
    const struct fab_header *header = &parcel->frame->header;
    uint8_t buffer = buffered ? take_buffer(path) : 0;
    struct fab_frame on_stack, *frame = buffered ? fab_pool_buffer(pool, buffer) : &on_stack;
    copy_frame(path, frame, parcel->frame, writes ? FAB_FRAME_WRITTEN : 0);

    struct ibv_sge places[2] = {{(uintptr_t)frame, sizeof *frame, pool->key},
                                {(uintptr_t)(frame + 1), header->bytes, pool->key}};
    if (in_place)
        places[1] =
            (struct ibv_sge){(uintptr_t)parcel->pieces->iov_base, header->bytes, in_place->lkey};
    else if (buffered)
        fab_pieces_copy(frame + 1, parcel->pieces, parcel->piece_count);
    if (!writes && !in_place)
        places[0].length += header->bytes;

    struct ibv_send_wr send,
        write = {.sg_list = &places[1], .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE};
    prepare_send(&send, places, in_place && !writes ? 2 : 1, buffered ? 0 : IBV_SEND_INLINE);
    if (writes) {
        write.wr.rdma.remote_addr = parcel->target->address + header->offset;
        write.wr.rdma.rkey = parcel->target->keys[path->remote_port];
    }
    post(path, writes ? &write : NULL, &send, buffered ? FAB_WORK_BUFFERED : FAB_WORK_SEND, buffer);
}

static bool send_long(struct fab_verbs_path *path, const struct fab_parcel *parcel)
{
    size_t bytes = parcel->frame->header.bytes;
    bool writes = bytes > 0 && parcel->target && (parcel->target->ports >> path->remote_port & 1);
    if (!has_room(path, writes ? 2 : 1))
        return false;
    if (sizeof(struct fab_frame) + bytes > path->message_max)
        return send_in_pieces(path, parcel);

    const struct ibv_mr *in_place = NULL;
    if (bytes > 0 && parcel->region && (writes || path->rail->port->can_gather))
        in_place = fab_registration_of(parcel->region, path->rail, path->port);
    bool buffered = !(writes && in_place && path->pair.inline_max >= sizeof(struct fab_frame));
    if (buffered && !may_take_buffer(path))
        return path->buffers_held == 0 && is_clogged(path) && send_in_pieces(path, parcel);
    post_long(path, parcel, in_place, writes, buffered);
    return true;
}

static inline bool is_sending(const struct fab_verbs_path *path)
{
    return path->stage == FAB_PATH_CONNECTED && !path->outgoing.frame;
}

bool fab_verbs_send_inline(struct fab_path *base, struct fab_frame *frame)
{
    struct fab_verbs_path *path = fab_verbs_path_of(base);
    if (!is_sending(path) || !has_room(path, 1))
        return false;
    frame->path_word = path->remote_handle;
    struct ibv_sge place = {(uintptr_t)frame, sizeof *frame + frame->header.bytes, 0};
    struct ibv_send_wr send;
    prepare_send(&send, &place, 1, IBV_SEND_INLINE);
    post(path, NULL, &send, FAB_WORK_SEND, 0);
    return true;
}

bool fab_verbs_send(struct fab_path *base, const struct fab_parcel *parcel)
{
    struct fab_verbs_path *path = fab_verbs_path_of(base);
    if (sizeof(struct fab_frame) + parcel->frame->header.bytes > path->pair.inline_max)
        return is_sending(path) && send_long(path, parcel);

    /* One piece costs a driver less than several, and needs no long list in each request. */
    struct fab_frame message[FAB_INLINE_MAX / sizeof(struct fab_frame)];
    copy_frame(path, message, parcel->frame, 0);
    fab_pieces_copy(message + 1, parcel->pieces, parcel->piece_count);
    return fab_verbs_send_inline(base, message);
}
