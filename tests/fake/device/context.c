/* Finding and opening devices, and asking about them. */
#include "tests/fake/device/parts.h"

#include <endian.h>

#undef ibv_query_port

struct ibv_device **ibv_get_device_list(int *num_devices)
{
    struct fake_host *host = fake_this_host();
    FAKE_LOCK(host->fabric);
    if (fake_sabotaged(host, __func__))
        return NULL;
    struct ibv_device **list = fake_allocate((host->device_count + 1) * sizeof(void *));
    for (int i = 0; i < host->device_count; i++)
        list[i] = &host->devices[i].verbs;
    if (num_devices)
        *num_devices = host->device_count;
    return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
    free(list);
}

const char *ibv_get_device_name(struct ibv_device *device)
{
    return device->name;
}

static void release(struct fake_object *object)
{
    fab_list_remove(&object->context->in_device);
    fake_events_close(&object->context->events);
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct fake_device *fake = FAKE(device, device);
    FAKE_LOCK(fake->host->fabric);
    errno = ENODEV;
    if (fake->dead || fake_sabotaged(fake->host, __func__))
        return NULL;
    struct fake_context *context = fake_allocate(sizeof *context);
    context->object =
        (struct fake_object){.kind = "context", .context = context, .release = release};
    context->device = fake;
    fake_events_open(&context->events);
    context->verbs = (struct ibv_context){
        .device = device,
        .ops = {.poll_cq = fake_poll_cq,
                .req_notify_cq = fake_req_notify_cq,
                .post_srq_recv = fake_post_srq_recv,
                .post_send = fake_post_send,
                .post_recv = fake_post_recv},
        .cmd_fd = -1,
        .async_fd = context->events.fd,
        .num_comp_vectors = 1,
    };
    fab_list_append(&locked->objects, &context->object.node);
    fab_list_append(&fake->contexts, &context->in_device);
    return &context->verbs;
}

int ibv_close_device(struct ibv_context *context)
{
    FAKE_LOCK(FAKE(context, context)->device->host->fabric);
    return fake_object_destroy(&FAKE(context, context)->object) ? -1 : 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
    struct fake_device *device = FAKE(context, context)->device;
    FAKE_LOCK(device->host->fabric);
    if (fake_fails(context, __func__))
        return errno;
    *device_attr = device->facts;
    return 0;
}

/* Gives NULL and sets errno if the call is to fail. */
static const struct fake_port *ask(struct ibv_context *context, uint32_t number, const char *call)
{
    struct fake_device *device = FAKE(context, context)->device;
    if (number < 1 || number > device->facts.phys_port_cnt) {
        fake_violate(device->host->fabric, "%s: there is no port %u", call, number);
        return NULL;
    }
    return fake_fails(context, call) ? NULL : &device->ports[number - 1];
}

int ibv_query_port(struct ibv_context *context, uint8_t port_num,
                   struct _compat_ibv_port_attr *port_attr)
{
    FAKE_LOCK(FAKE(context, context)->device->host->fabric);
    const struct fake_port *port = ask(context, port_num, __func__);
    if (!port)
        return errno;
    *(struct ibv_port_attr *)port_attr = port->facts;
    return 0;
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port_num, uint32_t gid_index,
                      struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size)
{
    FAKE_LOCK(FAKE(context, context)->device->host->fabric);
    const struct fake_port *port = ask(context, port_num, "ibv_query_gid_ex");
    if (!port)
        return errno;
    if (flags || entry_size < sizeof *entry || gid_index >= FAKE_GIDS)
        return EINVAL;
    if (fake_gid_is_hole(&port->gids[gid_index].gid))
        return ENODATA;
    *entry = port->gids[gid_index];
    entry->gid_index = gid_index;
    entry->port_num = port_num;
    entry->ndev_ifindex = fake_interface_index(port);
    return 0;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port_num, int index, __be16 *pkey)
{
    FAKE_LOCK(FAKE(context, context)->device->host->fabric);
    const struct fake_port *port = ask(context, port_num, __func__);
    if (!port || index < 0 || index >= port->facts.pkey_tbl_len)
        return -1;
    *pkey = htobe16(port->pkeys[index]);
    return 0;
}
