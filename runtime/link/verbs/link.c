/* Each fragment is one SEND from a registered buffer, inline if it is short, into the peer's shared
 * receive queue. Users' memory is never registered, so it may be unmapped or forked freely. */
#include "runtime/link/verbs/verbs.h"

#include "base/log.h"
#include "runtime/link/verbs/queue_pair.h"
#include "runtime/os/descriptor.h"

#include <stdlib.h>
#include <sys/epoll.h>

/* With fewer free buffers than this, a link that has sends in flight must wait for them, so that a
 * few stalled peers cannot starve the others. */
enum { SEND_RESERVE = 16 };

struct verbs_link {
    struct fab_link link;
    struct fab_verbs *verbs;
    int port;
    struct fab_queue_pair pair;
    uint32_t handle, remote_handle;
    int sends_in_flight;
    bool lost;
};

struct fab_verbs {
    struct fab_hub hub;
    int port_count;
    struct fab_port ports[FAB_PORTS_MAX];
    struct fab_rail rails[FAB_PORTS_MAX]; /* opened when first used */
    struct verbs_link **links;            /* by handle; NULL once closed */
    uint32_t handle_count;
};

static void lose(struct verbs_link *link)
{
    if (!link->lost)
        link->link.sink->lose(link->link.sink);
    link->lost = true;
}

static bool send_fragment(struct fab_link *base, const struct fab_header *header,
                          const struct iovec *pieces, int piece_count)
{
    struct verbs_link *link = fab_container_of(base, struct verbs_link, link);
    struct fab_rail *rail = &link->verbs->rails[link->port];
    if (link->lost || link->sends_in_flight == FAB_SENDS_PER_QUEUE_PAIR ||
        rail->free_send_count <= (link->sends_in_flight > 0 ? SEND_RESERVE : 0))
        return false;

    int buffer = rail->free_sends[rail->free_send_count - 1];
    struct fab_header *fragment = fab_rail_buffer(rail, buffer);
    *fragment = *header;
    fragment->link_word = link->remote_handle;
    fab_pieces_copy(fragment + 1, pieces, piece_count);

    struct ibv_sge place = {(uintptr_t)fragment, sizeof *header + header->bytes,
                            rail->region->lkey};
    struct ibv_send_wr *refused,
        request = {
            .wr_id = (uint64_t)link->handle << 32 | buffer,
            .sg_list = &place,
            .num_sge = 1,
            .opcode = IBV_WR_SEND,
            .send_flags = place.length <= link->pair.inline_max ? IBV_SEND_INLINE : 0,
        };
    int error = ibv_post_send(link->pair.handle, &request, &refused);
    if (error) {
        errno = error;
        fab_error_set_errno("%s cannot post a send", rail->port->name);
        lose(link);
        return false;
    }
    rail->free_send_count--;
    link->sends_in_flight++;
    return true;
}

static struct verbs_link *find_link(const struct fab_verbs *verbs, uint64_t handle)
{
    return handle < verbs->handle_count ? verbs->links[handle] : NULL;
}

static void complete_send(struct fab_verbs *verbs, struct fab_rail *rail,
                          const struct ibv_wc *completion)
{
    struct verbs_link *link = find_link(verbs, completion->wr_id >> 32);
    rail->free_sends[rail->free_send_count++] = (int)(uint32_t)completion->wr_id;
    if (!link)
        return;
    link->sends_in_flight--;
    if (completion->status != IBV_WC_SUCCESS) {
        fab_error_set("a send on %s failed: %s", rail->port->name,
                      ibv_wc_status_str(completion->status));
        lose(link);
    }
}

/* A receive that fails makes its send fail too, and the sender then hangs up on us. */
static void complete_receive(struct fab_verbs *verbs, struct fab_rail *rail,
                             const struct ibv_wc *completion)
{
    const struct fab_header *header = fab_rail_buffer(rail, (int)completion->wr_id);
    struct verbs_link *link = NULL;
    if (completion->status == IBV_WC_SUCCESS &&
        completion->byte_len == sizeof *header + header->bytes)
        link = find_link(verbs, header->link_word);
    if (link && link->pair.handle->qp_num == completion->qp_num)
        link->link.sink->deliver(link->link.sink, header, header + 1);
    if (fab_rail_post_receive(rail, (int)completion->wr_id) != FAB_OK)
        fab_log(FAB_LOG_WARN, "%s", fab_last_error());
}

static bool poll_rails(struct fab_hub *hub)
{
    struct fab_verbs *verbs = fab_container_of(hub, struct fab_verbs, hub);
    bool moved = false;
    for (struct fab_rail *rail = verbs->rails; rail < verbs->rails + verbs->port_count; rail++) {
        struct ibv_wc completions[16];
        int count = fab_rail_is_open(rail)
                        ? ibv_poll_cq(rail->completions, FAB_LENGTH(completions), completions)
                        : 0;
        /* After an error the opcode is not valid, so the id must tell sends from receives. */
        for (int i = 0; i < count; i++) {
            if ((uint32_t)completions[i].wr_id < FAB_RAIL_RECEIVES)
                complete_receive(verbs, rail, &completions[i]);
            else
                complete_send(verbs, rail, &completions[i]);
        }
        moved |= count > 0;
    }
    return moved;
}

static void arm_rails(struct fab_hub *hub)
{
    struct fab_verbs *verbs = fab_container_of(hub, struct fab_verbs, hub);
    for (int port = 0; port < verbs->port_count; port++)
        if (fab_rail_is_open(&verbs->rails[port]))
            fab_rail_arm(&verbs->rails[port]);
}

static bool settled(struct fab_link *base)
{
    struct verbs_link *link = fab_container_of(base, struct verbs_link, link);
    return link->lost || link->sends_in_flight == 0;
}

static void close_link(struct fab_link *base)
{
    struct verbs_link *link = fab_container_of(base, struct verbs_link, link);
    ibv_destroy_qp(link->pair.handle);
    link->verbs->links[link->handle] = NULL;
    link->verbs->hub.link_count--;
    free(link);
}

static fab_status use_rail(struct fab_verbs *verbs, int port)
{
    struct fab_rail *rail = &verbs->rails[port];
    if (fab_rail_is_open(rail))
        return FAB_OK;
    FAB_TRY(fab_rail_open(rail, &verbs->ports[port]));
    struct epoll_event event = {.events = EPOLLIN};
    if (epoll_ctl(verbs->hub.fd, EPOLL_CTL_ADD, rail->channel->fd, &event) == 0)
        return FAB_OK;
    fab_status status = fab_fail_errno("%s cannot be watched", rail->port->name);
    fab_rail_close(rail);
    return status;
}

fab_status fab_verbs_link_open(struct fab_verbs *verbs, int port, struct fab_sink *sink,
                               struct fab_link **opened, struct fab_verbs_endpoint *endpoint)
{
    if (port < 0 || port >= verbs->port_count)
        return fab_fail(FAB_ERR_PEER, "there is no RDMA port with index %d", port);
    FAB_TRY(use_rail(verbs, port));

    struct verbs_link **links =
        reallocarray(verbs->links, verbs->handle_count + 1, sizeof(struct verbs_link *));
    if (!links)
        return fab_fail_memory("a link");
    verbs->links = links;
    struct verbs_link *link = malloc(sizeof *link);
    if (!link)
        return fab_fail_memory("a link");
    *link = (struct verbs_link){
        {send_fragment, settled, close_link, NULL, sink, FAB_TRANSPORT_VERBS,
         .payload_max = FAB_RAIL_PAYLOAD_MAX},
        .verbs = verbs,
        .port = port,
        .handle = verbs->handle_count,
    };
    fab_status status = fab_queue_pair_create(&link->pair, &verbs->rails[port]);
    if (status != FAB_OK) {
        free(link);
        return status;
    }

    links[verbs->handle_count++] = link;
    verbs->hub.link_count++;
    *opened = &link->link;
    *endpoint = (struct fab_verbs_endpoint){verbs->ports[port].address, link->pair.handle->qp_num,
                                            link->pair.first_packet, link->handle};
    return FAB_OK;
}

fab_status fab_verbs_link_connect(struct fab_link *opened, const struct fab_verbs_endpoint *remote)
{
    struct verbs_link *link = fab_container_of(opened, struct verbs_link, link);
    link->remote_handle = remote->handle;
    return fab_queue_pair_connect(&link->pair, &link->verbs->ports[link->port], remote);
}

static fab_status find_ports(struct fab_verbs *verbs, const char *devices)
{
    if (verbs->hub.fd < 0)
        return fab_fail_errno("it cannot create an epoll descriptor");
    FAB_TRY(fab_ports_open(devices, verbs->ports, &verbs->port_count));

    /* Better to learn now that memory cannot be locked, while the whole job can still agree on
     * TCP. The rail is not kept: this rank's traffic may take another port. */
    struct fab_rail trial;
    struct fab_queue_pair pair;
    FAB_TRY(fab_rail_open(&trial, &verbs->ports[0]));
    fab_status status = fab_queue_pair_create(&pair, &trial);
    if (status == FAB_OK)
        ibv_destroy_qp(pair.handle);
    fab_rail_close(&trial);
    return status;
}

fab_status fab_verbs_open(const char *devices, struct fab_verbs **opened,
                          struct fab_port_addresses *ports)
{
    struct fab_verbs *verbs = calloc(1, sizeof *verbs);
    if (!verbs)
        return fab_fail_memory("RDMA ports");
    verbs->hub = (struct fab_hub){poll_rails, arm_rails, .fd = epoll_create1(EPOLL_CLOEXEC)};

    fab_status status = find_ports(verbs, devices);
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
    for (int port = 0; port < verbs->port_count; port++) {
        fab_rail_close(&verbs->rails[port]);
        ibv_close_device(verbs->ports[port].device);
    }
    fab_close(&verbs->hub.fd);
    free(verbs->links);
    free(verbs);
}

struct fab_hub *fab_verbs_hub(struct fab_verbs *verbs)
{
    return &verbs->hub;
}

void fab_verbs_port_names(const struct fab_verbs *verbs, int port, const char **device,
                          const char **interface)
{
    const struct fab_port *named = &verbs->ports[port];
    *device = ibv_get_device_name(named->device->device);
    *interface = *named->interface ? named->interface : NULL;
}
