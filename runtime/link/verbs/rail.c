#include "runtime/link/verbs/rail.h"

#include "runtime/link/verbs/registration.h"

#include <errno.h>
#include <fcntl.h>

void fab_rail_init(struct fab_rail *rail, struct fab_port *port)
{
    *rail = (struct fab_rail){.port = port};
    fab_list_init(&rail->registrations);
}

static size_t pool_bytes(int buffers)
{
    return buffers * FAB_BUFFER_BYTES + FAB_PACKET_BYTES;
}

/* These two return what they could not do, or NULL. */
static const char *create_completion_queue(struct fab_rail *rail, const struct fab_budget *budget)
{
    struct ibv_context *device = rail->port->device;
    rail->channel = ibv_create_comp_channel(device);
    if (!rail->channel || fcntl(rail->channel->fd, F_SETFL, O_NONBLOCK) != 0)
        return "create a completion channel";
    int entries = (int)fab_min(budget->rail_completions, rail->port->completions_max);
    rail->completions = ibv_create_cq(device, entries, NULL, rail->channel, 0);
    rail->unreserved = entries;
    return rail->completions ? NULL : "create a completion queue";
}

static const char *equip(struct fab_rail *rail, const struct fab_budget *budget)
{
    if (!rail->domain)
        rail->domain = ibv_alloc_pd(rail->port->device);
    if (!rail->domain)
        return "allocate a protection domain";
    const char *failed_step = create_completion_queue(rail, budget);
    if (failed_step)
        return failed_step;

    int receives = (int)fab_min(fab_min(budget->rail_receives, rail->port->shared_receives_max),
                                rail->unreserved / 2);
    struct ibv_srq_init_attr shape = {.attr = {.max_wr = receives, .max_sge = 1}};
    if (receives > 0) {
        rail->receives = ibv_create_srq(rail->domain, &shape);
        if (!rail->receives && errno != EOPNOTSUPP && errno != ENOSYS)
            return "create a shared receive queue";
    }
    if (!rail->receives)
        receives = 0;

    rail->send_count = budget->rail_sends;
    if (!fab_pool_open(&rail->pool, rail->domain, pool_bytes(rail->send_count + receives)))
        return "register its buffers";
    for (int buffer = 0; buffer < rail->send_count; buffer++)
        fab_rail_release(rail, buffer);
    for (int i = 0; i < receives; i++)
        if ((errno = fab_rail_post_receive(rail, (union fab_work){.buffer = rail->send_count + i})))
            return "post a receive";

    int room = rail->unreserved - receives;
    int beyond_paths = room - budget->paths_max * FAB_REQUESTS_PER_FRAME;
    rail->shared_max = rail->receives && beyond_paths > room / 4 ? beyond_paths : room / 4;
    rail->unreserved = room - rail->shared_max;
    return NULL;
}

fab_status fab_rail_open(struct fab_rail *rail, const struct fab_budget *budget)
{
    const char *failed_step = equip(rail, budget);
    if (!failed_step)
        return FAB_OK;
    fab_error_set_pinning(
        rail->port, failed_step,
        fab_round_up(pool_bytes(budget->rail_sends + budget->rail_receives), FAB_MIB));
    fab_rail_close(rail);
    return FAB_ERR_SYSTEM;
}

void fab_rail_close(struct fab_rail *rail)
{
    if (rail->receives)
        ibv_destroy_srq(rail->receives);
    if (rail->completions)
        ibv_destroy_cq(rail->completions);
    if (rail->channel)
        ibv_destroy_comp_channel(rail->channel);
    fab_pool_close(&rail->pool);
    *rail = (struct fab_rail){
        .port = rail->port, .domain = rail->domain, .registrations = rail->registrations};
}

void fab_rail_close_device(struct fab_rail *rail)
{
    fab_rail_close(rail);
    fab_registrations_drop(rail);
    if (rail->domain)
        ibv_dealloc_pd(rail->domain);
    rail->domain = NULL;
    fab_port_close(rail->port);
}

bool fab_rail_arm(struct fab_rail *rail)
{
    /* An event that is not acknowledged would block ibv_destroy_cq() for ever. */
    struct ibv_cq *queue;
    void *context;
    while (ibv_get_cq_event(rail->channel, &queue, &context) == 0)
        ibv_ack_cq_events(queue, 1);
    return ibv_req_notify_cq(rail->completions, 0) == 0;
}
