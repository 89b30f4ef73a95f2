/* Asynchronous events and completion events. */
#include "tests/fake/device/parts.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct event {
    struct fab_list node;
    struct fake_object *about;
    struct ibv_async_event verbs;
};

void fake_events_open(struct fake_events *events)
{
    fab_list_init(&events->list);
    events->fd = eventfd(0, EFD_CLOEXEC);
    if (events->fd < 0)
        abort();
}

void fake_events_close(struct fake_events *events)
{
    fake_free_all(&events->list);
    close(events->fd);
}

void fake_events_add(struct fake_events *events, struct fake_object *about,
                     struct ibv_async_event event)
{
    struct event *added = fake_allocate(sizeof *added);
    *added = (struct event){.about = about, .verbs = event};
    fab_list_append(&events->list, &added->node);
    eventfd_write(events->fd, 1);
}

void fake_raise(struct fake_object *about, struct ibv_async_event event)
{
    fake_events_add(&about->context->events, about, event);
}

static void discard(struct fake_events *events, struct event *event)
{
    eventfd_t count;
    fab_list_remove(&event->node);
    free(event);
    if (fab_list_empty(&events->list))
        eventfd_read(events->fd, &count);
}

void fake_events_forget(struct fake_events *events, const struct fake_object *about)
{
    fab_list_each_safe (node, &events->list)
        if (fab_container_of(node, struct event, node)->about == about)
            discard(events, fab_container_of(node, struct event, node));
}

static int take(struct fake_fabric *fabric, struct fake_events *events,
                struct ibv_async_event *taken)
{
    if (fab_list_empty(&events->list)) {
        if (!(fcntl(events->fd, F_GETFL) & O_NONBLOCK))
            fake_violate(fabric, "asking for an event would block");
        errno = EAGAIN;
        return -1;
    }
    struct event *event = fab_container_of(events->list.next, struct event, node);
    event->about->unacknowledged++;
    *taken = event->verbs;
    discard(events, event);
    return 0;
}

/* NULL for an event of a port or a device, which does not say whose it is. */
static struct fake_object *subject_of(const struct ibv_async_event *event)
{
    switch (event->event_type) {
    case IBV_EVENT_CQ_ERR:
        return &FAKE(cq, event->element.cq)->object;
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
    case IBV_EVENT_COMM_EST:
    case IBV_EVENT_QP_LAST_WQE_REACHED:
        return &FAKE(qp, event->element.qp)->object;
    default:
        return NULL;
    }
}

int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
    struct fake_context *fake = FAKE(context, context);
    FAKE_LOCK(fake->device->host->fabric);
    if (take(locked, &fake->events, event) != 0)
        return -1;
    if (!subject_of(event))
        fake->object.unacknowledged--;
    else if (event->event_type == IBV_EVENT_QP_LAST_WQE_REACHED)
        FAKE(qp, event->element.qp)->last_receive_told = true;
    return 0;
}

static void acknowledge(struct fake_object *object, unsigned count)
{
    FAKE_LOCK(object->context->device->host->fabric);
    if ((object->unacknowledged -= (int)count) < 0)
        fake_violate(locked, "more events of a %s are acknowledged than were taken", object->kind);
}

void ibv_ack_async_event(struct ibv_async_event *event)
{
    if (subject_of(event))
        acknowledge(subject_of(event), 1);
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **cq_context)
{
    struct ibv_async_event event;
    FAKE_LOCK(FAKE_FABRIC(channel));
    if (take(locked, &FAKE(channel, channel)->events, &event) != 0)
        return -1;
    *cq = event.element.cq;
    *cq_context = (*cq)->cq_context;
    return 0;
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned int nevents)
{
    acknowledge(&FAKE(cq, cq)->object, nevents);
}
