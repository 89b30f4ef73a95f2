/* The making, failing and ending of queue pairs, and their ECE options. */
#include "tests/fake/device/parts.h"

enum { FIRST_NUMBER = 0x40, VENDOR = 0xfa4e, SEGMENT_BYTES = 16, BLOCK_BYTES = 64 };

/* As on mlx5: a control and an address segment, and then the pieces or the inline bytes. */
static size_t pinned_by(const struct ibv_qp_cap *cap)
{
    size_t body = fab_max(cap->max_send_sge * SEGMENT_BYTES, cap->max_inline_data + 4);
    return fake_queue_bytes(cap->max_send_wr, fab_round_up(2 * SEGMENT_BYTES + body, BLOCK_BYTES)) +
           fake_queue_bytes(cap->max_recv_wr, cap->max_recv_sge * SEGMENT_BYTES);
}

static int check_shape(const struct ibv_pd *pd, const struct ibv_qp_init_attr *shape)
{
    struct fake_device *device = FAKE_DEVICE(pd);
    const struct ibv_qp_cap *cap = &shape->cap;
    if (shape->qp_type != IBV_QPT_RC || device->lacks_rc)
        return errno = EOPNOTSUPP;
    if (shape->send_cq->context != pd->context || shape->recv_cq->context != pd->context ||
        (shape->srq && shape->srq->context != pd->context))
        return fake_violate(device->host->fabric, "a pair's queues are of another context");
    if (fab_max(cap->max_send_wr, cap->max_recv_wr) > (size_t)device->facts.max_qp_wr ||
        fab_max(cap->max_send_sge, cap->max_recv_sge) > (size_t)device->facts.max_sge)
        return fake_violate(device->host->fabric, "a pair asks for more than the device has");
    /* No query tells this limit, so asking for more is no violation. */
    return cap->max_inline_data > device->inline_max ? errno = EINVAL : 0;
}

static int count(const struct fab_list *list)
{
    int items = 0;
    fab_list_each (node, list)
        items++;
    return items;
}

static void release(struct fake_object *object)
{
    struct fake_qp *qp = (struct fake_qp *)object;
    struct fake_cq *sends = FAKE(cq, qp->verbs.send_cq), *receives = FAKE(cq, qp->verbs.recv_cq);
    int lost = fake_cq_forget(receives, qp);
    fake_cq_forget(sends, qp);
    bool may_hold = qp->flow && !qp->last_receive_told && !object->context->device->soft;
    /* If it would not stop, its owner had no other way to end it. */
    if (qp->verbs.srq && !qp->would_not_stop && (lost > 0 || qp->landing || may_hold))
        FAKE(srq, qp->verbs.srq)->robbed = true;

    struct fab_list *lists[] = {&qp->unsent, &qp->sent, &qp->acknowledged};
    for (size_t i = 0; i < FAB_LENGTH(lists); i++) {
        sends->owed -= count(lists[i]);
        fake_free_all(lists[i]);
    }
    receives->owed -= (int)qp->receives.count + (qp->landing != NULL);
    fake_free_all(&qp->receives.list);
    free(qp->landing);
    if (qp->flow)
        qp->flow->open = false;
    fab_list_remove(&qp->in_device);
    fab_list_remove(&qp->in_busy);
}

static void attach(struct fake_qp *qp)
{
    struct fake_cq *receives = FAKE(cq, qp->verbs.recv_cq);
    fake_object_need(&qp->object, &FAKE(pd, qp->verbs.pd)->object);
    fake_object_need(&qp->object, &FAKE(cq, qp->verbs.send_cq)->object);
    fake_object_need(&qp->object, &receives->object);
    if (!qp->verbs.srq)
        return;
    receives->srq = FAKE(srq, qp->verbs.srq);
    receives->srq->cq = receives;
    fake_object_need(&qp->object, &receives->srq->object);
    fake_cq_check_room(receives);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    struct fake_device *device = FAKE_DEVICE(pd);
    struct ibv_qp_init_attr *shape = qp_init_attr;
    FAKE_LOCK(device->host->fabric);
    if (shape->srq)
        shape->cap.max_recv_wr = shape->cap.max_recv_sge = 0;
    if (check_shape(pd, shape) || fake_fails(pd->context, __func__))
        return NULL;
    struct fake_qp *qp = fake_object_create(FAKE(context, pd->context), "queue pair", sizeof *qp,
                                            pinned_by(&shape->cap));
    if (!qp)
        return NULL;
    /* Every device counts from the same number, so a number alone names no pair. */
    qp->verbs = (struct ibv_qp){.context = pd->context,
                                .qp_context = shape->qp_context,
                                .pd = pd,
                                .send_cq = shape->send_cq,
                                .recv_cq = shape->recv_cq,
                                .srq = shape->srq,
                                .qp_num = FIRST_NUMBER + device->pairs_made++,
                                .qp_type = IBV_QPT_RC};
    qp->cap = shape->cap;
    qp->signals_all = shape->sq_sig_all;
    qp->receives = (struct fake_receives){.count_max = qp->cap.max_recv_wr,
                                          .pieces_max = qp->cap.max_recv_sge};
    struct fab_list *lists[] = {&qp->in_busy, &qp->unsent, &qp->sent, &qp->acknowledged,
                                &qp->receives.list};
    for (size_t i = 0; i < FAB_LENGTH(lists); i++)
        fab_list_init(lists[i]);
    fab_list_append(&device->pairs, &qp->in_device);
    qp->object.release = release;
    attach(qp);
    return &qp->verbs;
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
    FAKE_LOCK(FAKE_FABRIC(qp));
    return fake_object_destroy(&FAKE(qp, qp)->object);
}

void fake_qp_fail(struct fake_qp *qp)
{
    if (qp->state == IBV_QPS_ERR)
        return;
    qp->state = IBV_QPS_ERR;
    if (qp->flow)
        qp->flow->open = false;
    fake_sends_flush(qp, IBV_WC_WR_FLUSH_ERR);
    fake_receives_flush(qp);
    if (qp->verbs.srq && !qp->object.context->device->soft)
        fake_raise(&qp->object,
                   (struct ibv_async_event){{.qp = &qp->verbs}, IBV_EVENT_QP_LAST_WQE_REACHED});
}

void fake_qp_break(struct fake_qp *qp, enum ibv_event_type event)
{
    if (qp->state != IBV_QPS_ERR)
        fake_raise(&qp->object, (struct ibv_async_event){{.qp = &qp->verbs}, event});
    fake_qp_fail(qp);
}

int ibv_query_ece(struct ibv_qp *qp, struct ibv_ece *ece)
{
    struct fake_device *device = FAKE_DEVICE(qp);
    const struct fake_qp *fake = FAKE(qp, qp);
    FAKE_LOCK(device->host->fabric);
    if (!device->ece)
        return errno = EOPNOTSUPP;
    if (fake_fails(qp->context, __func__))
        return errno;
    *ece = (struct ibv_ece){VENDOR, fake->ece_set ? fake->ece : device->ece, 0};
    return 0;
}

int ibv_set_ece(struct ibv_qp *qp, struct ibv_ece *ece)
{
    struct fake_device *device = FAKE_DEVICE(qp);
    struct fake_qp *fake = FAKE(qp, qp);
    FAKE_LOCK(device->host->fabric);
    if (!device->ece)
        return errno = EOPNOTSUPP;
    if (fake->flow)
        return fake_violate(locked, "ECE is set after RTR");
    if (ece->vendor_id != VENDOR || ece->comp_mask)
        return errno = EINVAL;
    if (fake_fails(qp->context, __func__))
        return errno;
    fake->ece = ece->options &= device->ece;
    fake->ece_set = true;
    return 0;
}
