/* Finding and opening this host's RDMA ports. */
#include "runtime/link/verbs/port.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

/* Sets `*port_count` as soon as the device has told it. */
static fab_status open_device(struct fab_port *port, struct ibv_device *device, int *port_count)
{
    if (device->transport_type != IBV_TRANSPORT_IB)
        return fab_fail(FAB_ERR_SYSTEM, "%s is neither InfiniBand nor RoCE", port->device_name);
    port->device = ibv_open_device(device);
    if (!port->device)
        return fab_fail_errno("%s cannot be opened", port->device_name);

    struct ibv_device_attr facts;
    if (fcntl(port->device->async_fd, F_SETFL, O_NONBLOCK) != 0 ||
        (errno = ibv_query_device(port->device, &facts))) {
        fab_status status = fab_fail_errno("%s cannot be queried", port->device_name);
        fab_port_close(port);
        return status;
    }
    *port_count = facts.phys_port_cnt;
    port->requests_max = facts.max_qp_wr;
    port->shared_receives_max = facts.max_srq > 0 ? facts.max_srq_wr : 0;
    port->completions_max = facts.max_cqe;
    port->can_gather = facts.max_sge > 1;
    return FAB_OK;
}

/* Keeps the best in order of merit, and equals in the order of their coming. */
static void insert(struct fab_port ports[FAB_PORTS_MAX], int *count, struct fab_port *port)
{
    if (*count == FAB_PORTS_MAX && ports[*count - 1].merit >= port->merit) {
        fab_port_close(port);
        return;
    }
    if (*count == FAB_PORTS_MAX)
        fab_port_close(&ports[--*count]);
    int place = (*count)++;
    for (; place > 0 && ports[place - 1].merit < port->merit; place--)
        ports[place] = ports[place - 1];
    ports[place] = *port;
}

static fab_status add_port(struct ibv_device *device, struct fab_port *port, int *port_count)
{
    snprintf(port->device_name, sizeof port->device_name, "%s", ibv_get_device_name(device));
    snprintf(port->name, sizeof port->name, "%s:%d", ibv_get_device_name(device), port->number);
    FAB_TRY(open_device(port, device, port_count));
    fab_status status = fab_port_inspect(port);
    if (status != FAB_OK)
        fab_port_close(port);
    return status;
}

fab_status fab_ports_open(const struct fab_settings *settings, struct fab_port ports[FAB_PORTS_MAX],
                          int *count)
{
    /* On older kernels, copy-on-write after a fork would part queues and buffers from the device.
     * This fails if the program has registered memory before, and the risk is then its own. */
    if (ibv_is_fork_initialized() == IBV_FORK_DISABLED)
        ibv_fork_init();

    struct ibv_device **list = ibv_get_device_list(NULL);
    char reasons[FAB_SENTENCE_MAX / 2] = "";
    *count = 0;
    for (struct ibv_device **device = list; device && *device; device++) {
        for (int number = 1, last = 1; number <= last; number++) {
            struct fab_port port = {.settings = settings, .number = number};
            if (add_port(*device, &port, &last) == FAB_OK) {
                insert(ports, count, &port);
                continue;
            }
            size_t used = strlen(reasons);
            snprintf(reasons + used, sizeof reasons - used, "%s%s", used ? ", and " : "",
                     fab_error_get());
            fab_log(FAB_LOG_INFO, "%s", fab_error_get());
        }
    }
    if (list)
        ibv_free_device_list(list);
    if (*count > 0)
        return FAB_OK;
    return fab_fail(FAB_ERR_SYSTEM, "%s", *reasons ? reasons : "it has no RDMA device");
}

fab_status fab_port_reopen(struct fab_port *port)
{
    struct ibv_device **list = ibv_get_device_list(NULL), **device = list;
    while (device && *device && strcmp(ibv_get_device_name(*device), port->device_name) != 0)
        device++;
    int port_count;
    fab_status status = device && *device ? open_device(port, *device, &port_count)
                                          : fab_fail(FAB_ERR_SYSTEM, "%s is gone", port->name);
    if (list)
        ibv_free_device_list(list);
    return status;
}

void fab_port_close(struct fab_port *port)
{
    if (port->device)
        ibv_close_device(port->device);
    port->device = NULL;
    port->tables_known = false;
}
