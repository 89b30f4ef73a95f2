/* Fabrics, hosts and their devices, and the thread that plays the hardware. */
#include "tests/fake/device/parts.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <stdio.h>

enum { WIDTH_4X = 2, SPEED_EDR = 32, PHYSICAL_LINK_UP = 5 };

void *fake_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

int fake_violate(struct fake_fabric *fabric, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!*fabric->violation)
        vsnprintf(fabric->violation, sizeof fabric->violation, format, values);
    va_end(values);
    return errno = EINVAL;
}

/* Polling moves the fabric on as well, so this matters most while ranks sleep. */
static void *play_hardware(void *argument)
{
    struct fake_fabric *fabric = argument;
    FAKE_LOCK(fabric);
    while (!fabric->closing) {
        int64_t next = fabric->wakes_at = fake_wire_advance(fabric);
        struct timespec until = {next / FAB_SECOND, next % FAB_SECOND};
        pthread_cond_clockwait(&fabric->changed, &fabric->lock, CLOCK_MONOTONIC, &until);
    }
    return NULL;
}

struct fake_fabric *fake_fabric_create(int hosts)
{
    struct fake_fabric *fabric = fake_allocate(sizeof *fabric);
    fabric->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    fabric->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    fab_list_init(&fabric->flows);
    fab_list_init(&fabric->objects);
    fab_list_init(&fabric->busy_pairs);
    fab_list_init(&fabric->held_packets);
    fabric->host_count = hosts;
    for (int index = 0; index < hosts; index++) {
        struct fake_host *host = &fabric->hosts[index];
        host->fabric = fabric;
        host->index = index;
        host->fork_status = IBV_FORK_DISABLED;
        host->memlock = RLIM_INFINITY;
        snprintf(host->name, sizeof host->name, "host%d", index);
    }
    if (pthread_create(&fabric->thread, NULL, play_hardware, fabric) != 0)
        abort();
    return fabric;
}

static struct fake_object *newest_object(struct fake_fabric *fabric)
{
    return fab_list_empty(&fabric->objects)
               ? NULL
               : fab_container_of(fabric->objects.previous, struct fake_object, node);
}

void fake_fabric_audit(struct fake_fabric *fabric)
{
    FAKE_LOCK(fabric);
    const struct fake_object *left = newest_object(fabric);
    if (left)
        fake_violate(fabric, "%s leaked a %s", left->context->device->host->name, left->kind);
}

static void stop(struct fake_fabric *fabric)
{
    FAKE_LOCK(fabric);
    fabric->closing = true;
    pthread_cond_signal(&fabric->changed);
}

void fake_fabric_free(struct fake_fabric *fabric)
{
    stop(fabric);
    pthread_join(fabric->thread, NULL);
    for (struct fake_object *object; (object = newest_object(fabric));)
        fake_object_free(object);
    fake_free_all(&fabric->held_packets);
    fake_free_all(&fabric->flows);
    free(fabric);
}

void fake_set_gid(struct fake_port *port, int index, enum ibv_gid_type type, const char *address)
{
    port->gids[index] = (struct ibv_gid_entry){.gid_type = type};
    if (inet_pton(AF_INET6, address, &port->gids[index].gid) != 1)
        abort();
}

/* As Linux fills the table: each address once for RoCE v1 and once for v2. */
static void give_addresses(struct fake_port *port, int serial)
{
    const struct fake_host *host = port->device->host;
    char link_local[64], ipv4[64];
    snprintf(link_local, sizeof link_local, "fe80::%x", serial);
    if (port->facts.link_layer == IBV_LINK_LAYER_INFINIBAND) {
        port->facts.lid = serial;
        fake_set_gid(port, 0, IBV_GID_TYPE_IB, link_local);
        return;
    }
    snprintf(port->interface, sizeof port->interface, "rail%d",
             (uint8_t)((port->device - host->devices) + FAKE_DEVICES_MAX * (port->number - 1)));
    snprintf(ipv4, sizeof ipv4, "::ffff:127.%d.%d.%d", 100 + port->network, serial >> 8,
             serial & 0xff);
    for (int index = 0; index < 4; index++)
        fake_set_gid(port, index, index % 2 ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1,
                     index < 2 ? link_local : ipv4);
}

struct fake_port *fake_add_port(struct fake_device *device, int link_layer, int network)
{
    struct fake_port *port = &device->ports[device->facts.phys_port_cnt++];
    *port = (struct fake_port){
        .device = device,
        .number = device->facts.phys_port_cnt,
        .facts = {.state = IBV_PORT_ACTIVE,
                  .max_mtu = IBV_MTU_4096,
                  .active_mtu = IBV_MTU_4096,
                  .gid_tbl_len = FAKE_GIDS,
                  .max_msg_sz = 1 << 30,
                  .pkey_tbl_len = link_layer == IBV_LINK_LAYER_ETHERNET ? 1 : FAKE_PKEYS,
                  .active_width = WIDTH_4X,
                  .active_speed = SPEED_EDR,
                  .phys_state = PHYSICAL_LINK_UP,
                  .link_layer = link_layer},
        .pkeys = {0xffff},
        .network = network,
        .switch_mtu = IBV_MTU_4096,
    };
    int device_index = (int)(device - device->host->devices);
    give_addresses(port, (device->host->index + 1) << 8 | device_index << 4 | port->number);
    return port;
}

struct fake_port *fake_add_device(struct fake_host *host, int link_layer, int network)
{
    struct fake_device *device = &host->devices[host->device_count];
    *device = (struct fake_device){
        .verbs = {.node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB},
        .host = host,
        .facts = {.max_mr_size = UINT64_MAX,
                  .page_size_cap = FAKE_PAGE,
                  .max_qp = 1 << 17,
                  .max_qp_wr = 1 << 15,
                  .max_sge = FAKE_SGES_MAX,
                  .max_cq = 1 << 16,
                  .max_cqe = (1 << 22) - 1,
                  .max_mr = 1 << 16,
                  .max_pd = 1 << 16,
                  .max_qp_rd_atom = 16,
                  .max_qp_init_rd_atom = 16,
                  .max_srq = 1 << 16,
                  .max_srq_wr = (1 << 15) - 1,
                  .max_srq_sge = FAKE_SGES_MAX,
                  .max_pkeys = FAKE_PKEYS},
        .inline_max = 828,
    };
    snprintf(device->verbs.name, sizeof device->verbs.name, "fake%d", host->device_count++);
    snprintf(device->verbs.ibdev_path, sizeof device->verbs.ibdev_path, "/nonexistent");
    fab_list_init(&device->contexts);
    fab_list_init(&device->pairs);
    return fake_add_port(device, link_layer, network);
}
