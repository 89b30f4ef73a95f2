/* The devices' asynchronous events, and the end of closed paths and failed rails. */
#include "runtime/link/verbs/state.h"

static void on_pair_event(struct fab_verbs *verbs, struct fab_rail *rail,
                          const struct ibv_async_event *event)
{
    struct fab_verbs_path *path = fab_verbs_find_path(verbs, rail, event->element.qp->qp_num);
    if (!path)
        return;
    if (event->event_type == IBV_EVENT_QP_LAST_WQE_REACHED)
        path->may_hold_shared_receive = false;
    /* A completion would tell more of the cause, so this is told only if none does. */
    if (!path->fatal_event)
        path->fatal_event = ibv_event_type_str(event->event_type);
    if (path->stage < FAB_PATH_FAILED)
        fab_verbs_note_failure(verbs);
}

static void on_event(struct fab_verbs *verbs, struct fab_rail *rail,
                     const struct ibv_async_event *event)
{
    switch (event->event_type) {
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
    case IBV_EVENT_QP_LAST_WQE_REACHED:
        on_pair_event(verbs, rail, event);
        break;
    case IBV_EVENT_DEVICE_FATAL:
        rail->device_failed = true;
        /* fall through */
    case IBV_EVENT_CQ_ERR:
    case IBV_EVENT_SRQ_ERR:
        rail->damage = ibv_event_type_str(event->event_type);
        fab_verbs_note_failure(verbs);
        break;
    /* A port that goes down may be back before its queue pairs have run out of tries. */
    case IBV_EVENT_PORT_ERR:
    case IBV_EVENT_PORT_ACTIVE:
    case IBV_EVENT_LID_CHANGE:
    case IBV_EVENT_GID_CHANGE:
    case IBV_EVENT_PKEY_CHANGE:
    case IBV_EVENT_SM_CHANGE:
    case IBV_EVENT_CLIENT_REREGISTER:
        if (event->element.port_num != rail->port->number)
            break;
        rail->port->tables_known = false;
        fab_log(FAB_LOG_INFO, "%s reports: %s", rail->port->name,
                ibv_event_type_str(event->event_type));
        break;
    default:
        break;
    }
}

static void take_events(struct fab_verbs *verbs, struct fab_rail *rail)
{
    struct ibv_async_event event;
    while (rail->port->device && ibv_get_async_event(rail->port->device, &event) == 0) {
        on_event(verbs, rail, &event);
        ibv_ack_async_event(&event);
    }
}

static bool has_drained(const struct fab_verbs_path *path)
{
    bool sends_are_over = (int16_t)(path->completed - path->signalled) >= 0;
    return !path->pair.handle || path->rail->damage ||
           (sends_are_over && path->receives_posted == 0 && !path->may_hold_shared_receive);
}

/* Some drivers throw away a destroyed pair's completions, and shared receives with them. Others
 * leave them in the queue, or add more. So the queues are drained both before and after. */
static void free_drained_paths(struct fab_verbs *verbs)
{
    int64_t now = fab_clock_now();
    bool destroyed = false;
    fab_list_each (node, &verbs->draining) {
        struct fab_verbs_path *path = fab_container_of(node, struct fab_verbs_path, in_draining);
        if (!has_drained(path) && now < path->drain_deadline)
            continue;
        fab_queue_pair_destroy(&path->pair);
        /* One that will not go is tried again, unless its whole rail is about to. */
        if (!path->pair.handle || path->rail->damage) {
            path->stage = FAB_PATH_DRAINED;
            destroyed = true;
        }
    }
    if (!destroyed)
        return;
    fab_verbs_drain(verbs);
    fab_list_each_safe (node, &verbs->draining) {
        struct fab_verbs_path *path = fab_container_of(node, struct fab_verbs_path, in_draining);
        if (path->stage == FAB_PATH_DRAINED)
            fab_verbs_path_free(path);
    }
}

bool fab_verbs_tend(struct fab_verbs *verbs)
{
    for (int port = 0; port < verbs->port_count; port++)
        take_events(verbs, &verbs->rails[port]);
    if (verbs->failures_to_tell || !fab_list_empty(&verbs->draining))
        fab_verbs_drain(verbs);
    if (verbs->failures_to_tell)
        fab_verbs_tell_failures(verbs);
    free_drained_paths(verbs);

    bool reset = false;
    for (struct fab_rail *rail = verbs->rails; rail < verbs->rails + verbs->port_count; rail++) {
        if (rail->path_count > 0 || !(rail->damage || rail->may_have_leaked))
            continue;
        reset |= rail->device_failed;
        fab_verbs_retire_rail(verbs, rail);
    }
    return reset;
}
