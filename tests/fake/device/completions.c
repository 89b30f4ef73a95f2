/* Completion queues and their channels. A queue holds exactly as much as was asked for. */
#include "tests/fake/device/parts.h"

enum { ENTRY_BYTES = 64 };

struct entry {
    struct fab_list node;
    struct ibv_wc completion;
    struct fake_qp *qp; /* NULL once it is destroyed */
    int slots;          /* 0 for a receive */
};

static void release_channel(struct fake_object *object)
{
    fake_events_close(&((struct fake_channel *)object)->events);
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
    struct fake_context *fake = FAKE(context, context);
    FAKE_LOCK(fake->device->host->fabric);
    if (fake_fails(context, __func__))
        return NULL;
    struct fake_channel *channel =
        fake_object_create(fake, "completion channel", sizeof *channel, 0);
    if (!channel)
        return NULL;
    fake_events_open(&channel->events);
    channel->object.release = release_channel;
    channel->verbs = (struct ibv_comp_channel){.context = context, .fd = channel->events.fd};
    return &channel->verbs;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
    FAKE_LOCK(FAKE_FABRIC(channel));
    return fake_object_destroy(&FAKE(channel, channel)->object);
}

static void release_queue(struct fake_object *object)
{
    struct fake_cq *cq = (struct fake_cq *)object;
    fake_free_all(&cq->entries);
    if (cq->srq)
        cq->srq->cq = NULL;
    if (cq->verbs.channel)
        fake_events_forget(&FAKE(channel, cq->verbs.channel)->events, object);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
                             struct ibv_comp_channel *channel, int comp_vector)
{
    struct fake_context *fake = FAKE(context, context);
    FAKE_LOCK(fake->device->host->fabric);
    if (cqe < 1 || cqe > fake->device->facts.max_cqe || comp_vector != 0 ||
        (channel && channel->context != context)) {
        fake_violate(locked, "the device cannot make such a completion queue, of %d entries", cqe);
        return NULL;
    }
    if (fake_fails(context, __func__))
        return NULL;
    struct fake_cq *cq = fake_object_create(fake, "completion queue", sizeof *cq,
                                            fake_queue_bytes(cqe + 1, ENTRY_BYTES));
    if (!cq)
        return NULL;
    cq->verbs = (struct ibv_cq){
        .context = context, .channel = channel, .cq_context = cq_context, .cqe = cqe};
    cq->object.release = release_queue;
    fab_list_init(&cq->entries);
    if (channel)
        fake_object_need(&cq->object, &FAKE(channel, channel)->object);
    return &cq->verbs;
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
    FAKE_LOCK(FAKE_FABRIC(cq));
    return fake_object_destroy(&FAKE(cq, cq)->object);
}

void fake_cq_check_room(struct fake_cq *cq)
{
    int most = cq->count + cq->owed + (cq->srq ? (int)cq->srq->receives.count : 0);
    if (most > cq->verbs.cqe)
        fake_violate(FAKE_FABRIC(&cq->verbs),
                     "a completion queue of %d entries could be overrun by %d requests",
                     cq->verbs.cqe, most);
}

void fake_cq_overrun(struct fake_cq *cq)
{
    cq->overrun = true;
    fake_raise(&cq->object, (struct ibv_async_event){{.cq = &cq->verbs}, IBV_EVENT_CQ_ERR});
}

/* Of a failed request only these fields mean anything, so the rest are made to mislead. */
static struct ibv_wc scramble(struct ibv_wc completion)
{
    struct ibv_wc scrambled;
    memset(&scrambled, 0xa5, sizeof scrambled);
    scrambled.opcode = completion.opcode & IBV_WC_RECV ? IBV_WC_SEND : IBV_WC_RECV;
    scrambled.wr_id = completion.wr_id;
    scrambled.status = completion.status;
    scrambled.qp_num = completion.qp_num;
    return scrambled;
}

void fake_complete(struct fake_qp *qp, struct ibv_wc completion, int slots)
{
    struct fake_cq *cq = FAKE(cq, slots ? qp->verbs.send_cq : qp->verbs.recv_cq);
    if (!cq->overrun && cq->count == cq->verbs.cqe)
        fake_cq_overrun(cq);
    if (cq->overrun)
        return;
    struct entry *entry = fake_allocate(sizeof *entry);
    completion.qp_num = qp->verbs.qp_num;
    entry->completion = completion.status == IBV_WC_SUCCESS ? completion : scramble(completion);
    entry->qp = qp;
    entry->slots = slots;
    fab_list_append(&cq->entries, &entry->node);
    cq->count++;
    if (cq->armed && cq->verbs.channel)
        fake_events_add(&FAKE(channel, cq->verbs.channel)->events, &cq->object,
                        (struct ibv_async_event){.element.cq = &cq->verbs});
    cq->armed = false;
}

static void discard(struct fake_cq *cq, struct entry *entry)
{
    fab_list_remove(&entry->node);
    free(entry);
    cq->count--;
}

int fake_cq_forget(struct fake_cq *cq, const struct fake_qp *qp)
{
    int receives = 0;
    fab_list_each_safe (node, &cq->entries) {
        struct entry *entry = fab_container_of(node, struct entry, node);
        if (entry->qp != qp)
            continue;
        entry->qp = NULL;
        if (FAKE_DEVICE(&cq->verbs)->soft)
            continue;
        receives += entry->slots == 0;
        discard(cq, entry);
    }
    return receives;
}

int fake_poll_cq(struct ibv_cq *handle, int most, struct ibv_wc *completions)
{
    struct fake_cq *cq = FAKE(cq, handle);
    FAKE_LOCK(FAKE_FABRIC(handle));
    if (fake_sabotaged(FAKE_DEVICE(handle)->host, "ibv_poll_cq"))
        return -1;
    /* Only an idle poll moves the fabric, so that sends wait as long as they can to be read. */
    if (cq->count == 0)
        fake_wire_advance(locked);
    int count = 0;
    fab_list_each_safe (node, &cq->entries) {
        struct entry *entry = fab_container_of(node, struct entry, node);
        if (count == most)
            break;
        completions[count++] = entry->completion;
        if (entry->qp)
            entry->qp->slots_used -= entry->slots;
        discard(cq, entry);
    }
    return count;
}

int fake_req_notify_cq(struct ibv_cq *handle, int solicited_only)
{
    FAKE_LOCK(FAKE_FABRIC(handle));
    if (solicited_only)
        return fake_violate(locked, "the fake has no solicited events");
    if (fake_fails(handle->context, "ibv_req_notify_cq"))
        return errno;
    FAKE(cq, handle)->armed = true;
    return 0;
}
