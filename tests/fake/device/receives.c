/* Receive queues, shared or a pair's own. */
#include "tests/fake/device/parts.h"

enum { SEGMENT_BYTES = 16 };

static void release(struct fake_object *object)
{
    struct fake_srq *srq = (struct fake_srq *)object;
    fake_free_all(&srq->receives.list);
    if (srq->cq)
        srq->cq->srq = NULL;
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *srq_init_attr)
{
    struct fake_device *device = FAKE_DEVICE(pd);
    const struct ibv_srq_attr *wanted = &srq_init_attr->attr;
    FAKE_LOCK(device->host->fabric);
    if (device->facts.max_srq == 0 || wanted->max_wr > (uint32_t)device->facts.max_srq_wr ||
        wanted->max_sge > (uint32_t)device->facts.max_srq_sge) {
        fake_violate(locked, "the device has no shared receive queue of that size");
        return NULL;
    }
    if (fake_fails(pd->context, __func__))
        return NULL;
    struct fake_srq *srq = fake_object_create(
        FAKE(context, pd->context), "shared receive queue", sizeof *srq,
        fake_queue_bytes(wanted->max_wr + 1, (1 + wanted->max_sge) * SEGMENT_BYTES));
    if (!srq)
        return NULL;
    srq->verbs = (struct ibv_srq){
        .context = pd->context, .srq_context = srq_init_attr->srq_context, .pd = pd};
    srq->receives =
        (struct fake_receives){.count_max = wanted->max_wr, .pieces_max = wanted->max_sge};
    fab_list_init(&srq->receives.list);
    srq->object.release = release;
    fake_object_need(&srq->object, &FAKE(pd, pd)->object);
    return &srq->verbs;
}

int ibv_destroy_srq(struct ibv_srq *srq)
{
    FAKE_LOCK(FAKE_FABRIC(srq));
    return fake_object_destroy(&FAKE(srq, srq)->object);
}

static int post(struct fake_receives *queue, struct ibv_pd *pd, const struct ibv_recv_wr *request)
{
    struct fake_fabric *fabric = FAKE_FABRIC(pd);
    if (queue->count == queue->count_max) {
        fake_violate(fabric, "a receive queue of %u entries is full", queue->count_max);
        return ENOMEM;
    }
    if ((uint32_t)request->num_sge > queue->pieces_max)
        return fake_violate(fabric, "a receive has too many pieces");
    struct fake_receive *receive = fake_allocate(sizeof *receive);
    receive->id = request->wr_id;
    for (; receive->piece_count < request->num_sge; receive->piece_count++)
        receive->pieces[receive->piece_count] = request->sg_list[receive->piece_count];
    fab_list_append(&queue->list, &receive->node);
    queue->count++;
    queue->ever_posted = true;
    return 0;
}

int fake_post_srq_recv(struct ibv_srq *handle, struct ibv_recv_wr *request,
                       struct ibv_recv_wr **bad)
{
    struct fake_srq *srq = FAKE(srq, handle);
    FAKE_LOCK(FAKE_FABRIC(handle));
    *bad = request;
    int error = fake_sabotaged(FAKE_DEVICE(handle)->host, "ibv_post_srq_recv");
    if (srq->robbed)
        fake_violate(locked, "a shared receive queue is used on after one of its pairs was "
                             "destroyed before its last receive was reached and polled");
    while (!error && *bad && !(error = post(&srq->receives, handle->pd, *bad)))
        *bad = (*bad)->next;
    if (srq->cq)
        fake_cq_check_room(srq->cq);
    return error;
}

int fake_post_recv(struct ibv_qp *handle, struct ibv_recv_wr *request, struct ibv_recv_wr **bad)
{
    struct fake_qp *qp = FAKE(qp, handle);
    struct fake_cq *cq = FAKE(cq, handle->recv_cq);
    FAKE_LOCK(FAKE_FABRIC(handle));
    *bad = request;
    if (handle->srq || qp->state == IBV_QPS_RESET)
        return fake_violate(locked, "a receive is posted to a pair that %s",
                            handle->srq ? "has a shared queue" : "is in RESET");
    int error = fake_sabotaged(FAKE_DEVICE(handle)->host, "ibv_post_recv");
    for (; !error && *bad && !(error = post(&qp->receives, handle->pd, *bad)); cq->owed++)
        *bad = (*bad)->next;
    fake_cq_check_room(cq);
    if (qp->state == IBV_QPS_ERR)
        fake_receives_flush(qp);
    return error;
}

bool fake_receive_claim(struct fake_qp *qp)
{
    struct fake_receives *queue =
        qp->verbs.srq ? &FAKE(srq, qp->verbs.srq)->receives : &qp->receives;
    if (!qp->landing && queue->count > 0) {
        qp->landing = fab_container_of(queue->list.next, struct fake_receive, node);
        fab_list_remove(&qp->landing->node);
        queue->count--;
        FAKE(cq, qp->verbs.recv_cq)->owed += qp->verbs.srq != NULL;
    }
    return qp->landing;
}

void fake_receive_finish(struct fake_qp *qp, struct ibv_wc completion)
{
    completion.wr_id = qp->landing->id;
    free(qp->landing);
    qp->landing = NULL;
    FAKE(cq, qp->verbs.recv_cq)->owed--;
    fake_complete(qp, completion, 0);
}

/* A shared queue keeps its receives, but for one that had begun to fill. */
void fake_receives_flush(struct fake_qp *qp)
{
    while (qp->landing || (!qp->verbs.srq && fake_receive_claim(qp)))
        fake_receive_finish(qp,
                            (struct ibv_wc){.status = IBV_WC_WR_FLUSH_ERR, .opcode = IBV_WC_RECV});
}
