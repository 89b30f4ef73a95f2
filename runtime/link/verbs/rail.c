#include "runtime/link/verbs/rail.h"

#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define POOL_BYTES (FAB_RAIL_BUFFERS * FAB_RAIL_BUFFER_BYTES)

/* Queues are pinned too, so the limit on locked memory can stop any step. */
static fab_status fail_to(const struct fab_rail *rail, const char *what)
{
    struct rlimit limit;
    if ((errno == ENOMEM || errno == EPERM) && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY)
        return fab_fail(FAB_ERR_SYSTEM,
                        "%s needs %zu KiB of locked memory, but the limit (ulimit -l) is %llu KiB",
                        rail->port->name, fab_round_up(POOL_BYTES, FAB_MIB) / FAB_KIB,
                        (unsigned long long)limit.rlim_cur / FAB_KIB);
    return fab_fail_errno("%s cannot %s", rail->port->name, what);
}

static fab_status register_pool(struct fab_rail *rail)
{
    void *pool = mmap(NULL, POOL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pool == MAP_FAILED)
        return fab_fail_errno("%s cannot get memory for its buffers", rail->port->name);
    rail->pool = pool;
    /* A child has no use for it, and would otherwise be given a copy of every pinned page. */
    madvise(pool, POOL_BYTES, MADV_DONTFORK);
    rail->region = ibv_reg_mr(rail->domain, pool, POOL_BYTES, IBV_ACCESS_LOCAL_WRITE);
    return rail->region ? FAB_OK : fail_to(rail, "register memory");
}

static fab_status create_queues(struct fab_rail *rail)
{
    struct ibv_context *device = rail->port->device;
    rail->channel = ibv_create_comp_channel(device);
    if (!rail->channel || fcntl(rail->channel->fd, F_SETFL, O_NONBLOCK) != 0)
        return fail_to(rail, "create a completion channel");

    /* Each work request owns a buffer, so the queue holds even all of them flushed at once. */
    rail->completions = ibv_create_cq(device, FAB_RAIL_BUFFERS, NULL, rail->channel, 0);
    if (!rail->completions)
        return fail_to(rail, "create a completion queue");

    struct ibv_srq_init_attr wanted = {.attr = {.max_wr = FAB_RAIL_RECEIVES, .max_sge = 1}};
    rail->receives = ibv_create_srq(rail->domain, &wanted);
    return rail->receives ? FAB_OK : fail_to(rail, "create a shared receive queue");
}

static fab_status equip(struct fab_rail *rail)
{
    rail->domain = ibv_alloc_pd(rail->port->device);
    if (!rail->domain)
        return fail_to(rail, "allocate a protection domain");
    FAB_TRY(register_pool(rail));
    FAB_TRY(create_queues(rail));
    for (int buffer = 0; buffer < FAB_RAIL_RECEIVES; buffer++)
        FAB_TRY(fab_rail_post_receive(rail, buffer));
    for (int buffer = FAB_RAIL_RECEIVES; buffer < FAB_RAIL_BUFFERS; buffer++)
        rail->free_sends[rail->free_send_count++] = buffer;
    return FAB_OK;
}

fab_status fab_rail_open(struct fab_rail *rail, const struct fab_port *port)
{
    *rail = (struct fab_rail){.port = port};
    fab_status status = equip(rail);
    if (status != FAB_OK)
        fab_rail_close(rail);
    return status;
}

void fab_rail_close(struct fab_rail *rail)
{
    if (rail->receives)
        ibv_destroy_srq(rail->receives);
    if (rail->completions)
        ibv_destroy_cq(rail->completions);
    if (rail->channel)
        ibv_destroy_comp_channel(rail->channel);
    if (rail->region)
        ibv_dereg_mr(rail->region);
    if (rail->pool)
        munmap(rail->pool, POOL_BYTES);
    if (rail->domain)
        ibv_dealloc_pd(rail->domain);
    *rail = (struct fab_rail){0};
}

fab_status fab_rail_post_receive(struct fab_rail *rail, int buffer)
{
    struct ibv_sge place = {(uintptr_t)fab_rail_buffer(rail, buffer),
                            sizeof(struct fab_header) + FAB_RAIL_PAYLOAD_MAX, rail->region->lkey};
    struct ibv_recv_wr request = {.wr_id = buffer, .sg_list = &place, .num_sge = 1}, *refused;
    if ((errno = ibv_post_srq_recv(rail->receives, &request, &refused)))
        return fab_fail_errno("%s cannot post a receive", rail->port->name);
    return FAB_OK;
}

void fab_rail_arm(struct fab_rail *rail)
{
    /* An event that is not acknowledged would block ibv_destroy_cq() for ever. */
    struct ibv_cq *queue;
    void *context;
    while (ibv_get_cq_event(rail->channel, &queue, &context) == 0)
        ibv_ack_cq_events(queue, 1);
    ibv_req_notify_cq(rail->completions, 0);
}
