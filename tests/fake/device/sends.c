/* Send queues. A request holds its slot until its own completion, or a later one, is polled, and
 * unless it is inline its memory is read only when its turn on the wire comes. */
#include "tests/fake/device/parts.h"

enum { FINGERPRINT_BYTES = 64 };

static int check(struct fake_qp *qp, const struct ibv_send_wr *request, uint64_t bytes)
{
    const struct fake_device *device = qp->object.context->device;
    struct fake_fabric *fabric = device->host->fabric;
    if (!qp->flow || qp->verbs.state == IBV_QPS_RTR)
        return fake_violate(fabric, "a send is posted before RTS");
    if (request->opcode > IBV_WR_SEND_WITH_IMM)
        return fake_violate(fabric, "the fake has only sends and writes");
    if (request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM && device->lacks_write_with_imm)
        return EINVAL;
    if ((uint32_t)request->num_sge > qp->cap.max_send_sge)
        return fake_violate(fabric, "a send has too many pieces");
    if (bytes > qp->port->facts.max_msg_sz)
        return fake_violate(fabric, "a message of %zu bytes is above max_msg_sz", (size_t)bytes);
    if ((request->send_flags & IBV_SEND_INLINE) && bytes > qp->cap.max_inline_data)
        return fake_violate(fabric, "%zu bytes are too many to go inline", (size_t)bytes);
    /* mlx5 takes a length of 0 to mean 2 GiB. */
    for (int i = 0; i < request->num_sge; i++)
        if (request->sg_list[i].length == 0)
            return fake_violate(fabric, "a send has an empty piece");
    if (qp->slots_used < qp->cap.max_send_wr)
        return 0;
    fake_violate(fabric, "a send queue of %u slots is full", qp->cap.max_send_wr);
    return ENOMEM;
}

static const char *locate(struct fake_qp *qp, const struct ibv_sge *piece, const char **reason)
{
    return fake_memory_find(qp->verbs.pd, piece->lkey, piece->addr, piece->length, 0, reason);
}

/* Of both ends of each piece: enough to see that a buffer was reused too soon. */
static uint64_t fingerprint(struct fake_qp *qp, const struct fake_send *send)
{
    uint64_t hash = 0;
    for (int i = 0; i < send->request.num_sge; i++) {
        const char *reason, *memory = locate(qp, &send->pieces[i], &reason);
        size_t bytes = send->pieces[i].length;
        for (size_t at = 0; memory && at < fab_min(bytes, FINGERPRINT_BYTES); at++)
            hash = fab_hash(hash, (uint8_t)memory[at] << 8 | (uint8_t)memory[bytes - 1 - at]);
    }
    return hash;
}

static int64_t time_on(const struct fake_pace *pace, size_t bytes)
{
    return pace->bytes_per_second ? fab_clock_from_seconds((double)bytes / pace->bytes_per_second)
                                  : 0;
}

static int64_t book(struct fake_pace *pace, int64_t now, size_t bytes)
{
    return pace->free_at = (pace->free_at > now ? pace->free_at : now) + time_on(pace, bytes);
}

static void enqueue(struct fake_qp *qp, const struct ibv_send_wr *request, uint32_t bytes)
{
    struct fake_fabric *fabric = FAKE_FABRIC(&qp->verbs);
    bool inlined = request->send_flags & IBV_SEND_INLINE;
    struct fake_send *send = fake_allocate(sizeof *send + (inlined ? bytes : 0));
    send->request = *request;
    for (int i = 0; i < request->num_sge; send->bytes += send->pieces[i++].length) {
        send->pieces[i] = request->sg_list[i];
        if (inlined)
            memcpy(send->inlined + send->bytes, (void *)(uintptr_t)send->pieces[i].addr,
                   send->pieces[i].length);
    }
    send->fingerprint = inlined ? 0 : fingerprint(qp, send);
    send->psn = qp->next_psn;
    send->packets = fab_max(fab_divide_up(bytes, 128 << qp->attributes.path_mtu), 1);
    qp->next_psn = (qp->next_psn + send->packets) & FAKE_PSN_MASK;

    int64_t now = fab_clock_now();
    send->due =
        (int64_t)fab_max(book(&qp->port->pace, now, bytes), book(&qp->flow->pace, now, bytes)) +
        fake_draw_jitter(fabric);
    fab_list_append(&qp->unsent, &send->node);
    if (fab_list_empty(&qp->in_busy))
        fab_list_append(&fabric->busy_pairs, &qp->in_busy);
    qp->slots_used++;
    FAKE(cq, qp->verbs.send_cq)->owed++;
}

int fake_post_send(struct ibv_qp *handle, struct ibv_send_wr *request, struct ibv_send_wr **bad)
{
    struct fake_qp *qp = FAKE(qp, handle);
    FAKE_LOCK(FAKE_FABRIC(handle));
    int error = 0;
    for (; request; request = request->next) {
        uint64_t bytes = 0;
        for (int i = 0; i < request->num_sge; i++)
            bytes += request->sg_list[i].length;
        if ((error = check(qp, request, bytes)) ||
            (error = fake_sabotaged(FAKE_DEVICE(handle)->host, "ibv_post_send")))
            break;
        enqueue(qp, request, bytes);
    }
    *bad = request;
    fake_cq_check_room(FAKE(cq, handle->send_cq));
    if (qp->state == IBV_QPS_ERR)
        fake_sends_flush(qp, IBV_WC_WR_FLUSH_ERR);
    pthread_cond_signal(&locked->changed);
    return error;
}

/* Once a message has left, its owner may learn by other means that it arrived and let the memory
 * go. A retry then fails, as on an adapter, but that is no violation. */
static bool gather(struct fake_qp *qp, const struct fake_send *send, char *into)
{
    struct fake_host *host = qp->port->device->host;
    for (int i = 0; i < send->request.num_sge; into += send->pieces[i++].length) {
        const char *reason, *memory = locate(qp, &send->pieces[i], &reason);
        if (!memory && !send->left)
            fake_violate(host->fabric, "a send cannot be read: %s", reason);
        if (!memory)
            return false;
        fake_memory_read(host, into, memory, send->pieces[i].length);
    }
    if (!send->left && fingerprint(qp, send) != send->fingerprint)
        fake_violate(host->fabric, "a send's memory changed before the device had read it");
    return true;
}

struct fake_message *fake_send_read(struct fake_qp *qp, const struct fake_send *send)
{
    struct fake_message *message = malloc(sizeof *message + send->bytes);
    if (!message)
        abort();
    *message = (struct fake_message){.from = qp->port,
                                     .to = fake_route(qp),
                                     .flow = qp->flow,
                                     .from_pair = qp->verbs.qp_num,
                                     .psn = send->psn,
                                     .packets = send->packets,
                                     .pkey = qp->port->pkeys[qp->attributes.pkey_index],
                                     .request = send->request,
                                     .bytes = send->bytes};
    if (send->request.send_flags & IBV_SEND_INLINE) {
        memcpy(message->payload, send->inlined, send->bytes);
    } else if (!gather(qp, send, message->payload)) {
        free(message);
        return NULL;
    }
    return message;
}

void fake_send_finish(struct fake_qp *qp, struct fake_send *send, enum ibv_wc_status status)
{
    const struct ibv_send_wr *request = &send->request;
    struct ibv_wc completion = {.wr_id = request->wr_id,
                                .status = status,
                                .opcode = request->opcode < IBV_WR_SEND ? IBV_WC_RDMA_WRITE
                                                                        : IBV_WC_SEND};
    FAKE(cq, qp->verbs.send_cq)->owed--;
    if (!send->begun)
        qp->port->pace.free_at -= time_on(&qp->port->pace, send->bytes);
    qp->unsignalled++;
    if (status != IBV_WC_SUCCESS || qp->signals_all || (request->send_flags & IBV_SEND_SIGNALED)) {
        fake_complete(qp, completion, (int)qp->unsignalled);
        qp->unsignalled = 0;
    }
    fab_list_remove(&send->node);
    free(send);
}

void fake_sends_flush(struct fake_qp *qp, enum ibv_wc_status status)
{
    fab_list_each_safe (node, &qp->acknowledged)
        fake_send_finish(qp, fab_container_of(node, struct fake_send, node), IBV_WC_SUCCESS);
    struct fab_list *lists[] = {&qp->sent, &qp->unsent};
    for (size_t i = 0; i < FAB_LENGTH(lists); i++)
        fab_list_each_safe (node, lists[i]) {
            fake_send_finish(qp, fab_container_of(node, struct fake_send, node), status);
            status = IBV_WC_WR_FLUSH_ERR;
        }
    qp->retry_at = 0;
}
