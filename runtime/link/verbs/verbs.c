/* A rank's ports, and the opening and closing of their rails. */
#include "runtime/link/verbs/state.h"

#include "runtime/os/descriptor.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

static bool watch(struct fab_verbs *verbs, int fd)
{
    struct epoll_event event = {.events = EPOLLIN};
    return epoll_ctl(verbs->hub.fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

fab_status fab_verbs_use_rail(struct fab_verbs *verbs, int port)
{
    struct fab_rail *rail = &verbs->rails[port];
    if (rail->damage)
        return fab_fail(FAB_ERR_SYSTEM, "%s has failed: %s", rail->port->name, rail->damage);
    if (!rail->port->device)
        FAB_TRY(fab_port_reopen(rail->port));
    FAB_TRY(fab_port_inspect(rail->port));
    if (rail->completions)
        return FAB_OK;

    FAB_TRY(fab_rail_open(rail, &verbs->budget));
    if (!watch(verbs, rail->channel->fd)) {
        fab_status status = fab_fail_errno("%s cannot be watched", rail->port->name);
        fab_rail_close(rail);
        return status;
    }
    /* A caller may be asleep already, and would not arm the new queue. */
    fab_rail_arm(rail);
    verbs->open_rails[verbs->open_count++] = rail;
    fab_log(FAB_LOG_INFO, "%s pins %zu KiB of buffers, %s a shared receive queue", rail->port->name,
            rail->pool.bytes / FAB_KIB, rail->receives ? "with" : "without");
    return FAB_OK;
}

void fab_verbs_retire_rail(struct fab_verbs *verbs, struct fab_rail *rail)
{
    for (int i = 0; i < verbs->open_count; i++) {
        if (verbs->open_rails[i] != rail)
            continue;
        /* Closing would not do it, if a forked child has the descriptor too. */
        epoll_ctl(verbs->hub.fd, EPOLL_CTL_DEL, rail->channel->fd, NULL);
        verbs->open_rails[i] = verbs->open_rails[--verbs->open_count];
    }
    if (rail->device_failed)
        fab_rail_close_device(rail);
    else
        fab_rail_close(rail);
}

/* Better to learn now that memory cannot be locked, or that the device has no reliable connections,
 * while the whole job can still agree on TCP. The rail is not kept: traffic may take another. */
static fab_status try_out(struct fab_port *port, const struct fab_budget *budget)
{
    struct fab_rail rail;
    struct fab_allowance allowance;
    struct fab_queue_pair pair;
    fab_rail_init(&rail, port);
    fab_status status = fab_rail_open(&rail, budget);
    if (status == FAB_OK) {
        fab_budget_allow(budget, !rail.receives, port->requests_max, &allowance);
        status = fab_queue_pair_create(&pair, &rail, &allowance);
        fab_queue_pair_destroy(&pair);
    }
    fab_rail_close(&rail);
    if (rail.domain)
        ibv_dealloc_pd(rail.domain);
    return status;
}

static fab_status keep_working_ports(struct fab_verbs *verbs, struct fab_port *found, int count)
{
    fab_status status = FAB_OK;
    for (struct fab_port *port = found; port < found + count; port++) {
        status = try_out(port, &verbs->budget);
        if (status != FAB_OK) {
            fab_log(FAB_LOG_INFO, "%s", fab_error_get());
            fab_port_close(port);
            continue;
        }
        int index = verbs->port_count++;
        verbs->ports[index] = *port;
        fab_rail_init(&verbs->rails[index], &verbs->ports[index]);
    }
    return verbs->port_count > 0 ? FAB_OK : status;
}

static fab_status equip(struct fab_verbs *verbs, int ranks)
{
    if (verbs->hub.fd < 0 || verbs->alarm < 0 || !watch(verbs, verbs->alarm))
        return fab_fail_errno("it cannot wait for completions");
    struct fab_port found[FAB_PORTS_MAX];
    int count;
    FAB_TRY(fab_ports_open(&verbs->settings, found, &count));
    verbs->budget = fab_budget_plan(ranks, count);
    FAB_TRY(keep_working_ports(verbs, found, count));
    verbs->paths = calloc(verbs->budget.paths_max + 1, sizeof(struct fab_verbs_path *));
    return verbs->paths ? FAB_OK : fab_fail_memory("paths");
}

fab_status fab_verbs_open(const struct fab_settings *settings, int ranks, struct fab_verbs **opened,
                          struct fab_port_addresses *ports)
{
    struct fab_verbs *verbs = calloc(1, sizeof *verbs);
    if (!verbs)
        return fab_fail_memory("RDMA ports");
    verbs->hub = (struct fab_hub){
        .poll = fab_verbs_poll, .arm = fab_verbs_arm, .fd = epoll_create1(EPOLL_CLOEXEC)};
    verbs->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    verbs->settings = *settings;
    fab_list_init(&verbs->draining);

    fab_status status = equip(verbs, ranks);
    if (status != FAB_OK) {
        fab_verbs_close(verbs);
        return status;
    }
    *ports = (struct fab_port_addresses){.count = verbs->port_count};
    for (int port = 0; port < verbs->port_count; port++) {
        ports->list[port] = verbs->ports[port].address;
        ports->rails += verbs->ports[port].merit == verbs->ports[0].merit;
    }
    *opened = verbs;
    return FAB_OK;
}

void fab_verbs_close(struct fab_verbs *verbs)
{
    /* The receive queues go too, so there is no need to wait for their buffers. */
    fab_list_each_safe (node, &verbs->draining)
        fab_verbs_path_free(fab_container_of(node, struct fab_verbs_path, in_draining));
    for (int port = 0; port < verbs->port_count; port++)
        fab_rail_close_device(&verbs->rails[port]);
    fab_close(&verbs->alarm);
    fab_close(&verbs->hub.fd);
    free((void *)verbs->paths);
    free(verbs);
}

struct fab_hub *fab_verbs_hub(struct fab_verbs *verbs)
{
    return &verbs->hub;
}

const char *fab_verbs_port_name(const struct fab_verbs *verbs, int port)
{
    return verbs->ports[port].name;
}

void fab_verbs_port_names(const struct fab_verbs *verbs, int port, const char **device,
                          const char **interface)
{
    const struct fab_port *named = &verbs->ports[port];
    *device = named->device_name;
    *interface = *named->interface ? named->interface : NULL;
}
