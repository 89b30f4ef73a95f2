#include "launcher/orders.h"

#include <signal.h>
#include <string.h>

static bool take_job(struct fab_orders *orders, const struct fab_message *message,
                     const void *payload)
{
    struct fab_job *job = &orders->job;
    if (fab_job_unpack(payload, message->bytes, job) != FAB_OK ||
        message->subject < FAB_FIRST_DAEMON || message->subject >= message->detail ||
        message->detail > fab_job_remote_count(job))
        return false;
    orders->first = message->subject + 1;
    orders->end = message->detail;
    orders->below_front = message->subject == FAB_FIRST_DAEMON;
    orders->host =
        orders->below_front ? job->settings.front_host : fab_job_remote_host(job, message->subject);
    orders->stage = FAB_ORDERS_JOB;
    return true;
}

static bool take_go(struct fab_orders *orders, const char *payload, size_t bytes)
{
    const struct fab_job *job = &orders->job;
    struct fab_crowd *crowd = &orders->crowd;
    if (bytes != sizeof orders->meeting + job->hosts.count * sizeof *crowd)
        return false;
    orders->stage = FAB_ORDERS_GO;
    if (orders->host == FAB_NO_HOST)
        return true;
    memcpy(&orders->meeting, payload, sizeof orders->meeting);
    memcpy(crowd, payload + sizeof orders->meeting + orders->host * sizeof *crowd, sizeof *crowd);
    return crowd->first >= 0 && crowd->size <= job->size &&
           (int64_t)crowd->first + job->host_ranks[orders->host] <= crowd->size;
}

static bool is_signal(int number)
{
    return number > 0 && number < NSIG;
}

static bool take(struct fab_orders *orders, const struct fab_message *message, const void *payload)
{
    bool has_job = orders->stage == FAB_ORDERS_JOB || orders->stage == FAB_ORDERS_GO;
    switch (message->type) {
    case FAB_MESSAGE_JOB:
        return orders->stage == FAB_ORDERS_NONE && take_job(orders, message, payload);
    case FAB_MESSAGE_GO:
        return orders->stage == FAB_ORDERS_JOB && take_go(orders, payload, message->bytes);
    case FAB_MESSAGE_STOP:
        return is_signal(message->subject);
    case FAB_MESSAGE_SIGNAL:
        return has_job && is_signal(message->subject);
    case FAB_MESSAGE_DEATH:
        return has_job && message->subject >= 0 && message->subject < orders->job.size;
    case FAB_MESSAGE_FENCE:
    case FAB_MESSAGE_INPUT:
    case FAB_MESSAGE_INQUIRY:
    case FAB_MESSAGE_ABSENTEE:
        return has_job;
    default:
        return false;
    }
}

bool fab_orders_take(struct fab_orders *orders, const struct fab_message *message,
                     const void *payload)
{
    bool sound = take(orders, message, payload);
    if (!sound)
        orders->stage = FAB_ORDERS_DAMAGED;
    return sound;
}
