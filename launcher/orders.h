/* What a daemon has been told by its parent. Each message is checked here before it is acted on. */
#ifndef FAB_LAUNCHER_ORDERS_H
#define FAB_LAUNCHER_ORDERS_H

#include "launcher/job.h"
#include "launcher/protocol.h"

/* It starts zeroed. */
struct fab_orders {
    enum { FAB_ORDERS_NONE, FAB_ORDERS_JOB, FAB_ORDERS_GO, FAB_ORDERS_DAMAGED } stage;

    /* From FAB_MESSAGE_JOB: */
    struct fab_job job;
    int first, end;   /* the remote hosts below this daemon */
    int host;         /* FAB_NO_HOST for a first daemon without ranks */
    bool below_front; /* which may be suspended, and so is allowed to be silent */

    /* From FAB_MESSAGE_GO, if there is a host: */
    struct fab_meeting_point meeting;
    struct fab_crowd crowd;
};

/* Whether the message is sound and in its turn. After one that is not, only a stop is. */
bool fab_orders_take(struct fab_orders *orders, const struct fab_message *message,
                     const void *payload);

#endif
