/* A path's life: opened, connected, perhaps failed, closed, and freed once it has drained. */
#include "runtime/link/verbs/state.h"

#include "runtime/link/verbs/registration.h"

#include <errno.h>
#include <stdlib.h>

/* Soft-RoCE never says that a queue pair has taken its last shared receive. */
#define DRAIN_TIME FAB_SECOND

static int reserved_completions(const struct fab_allowance *allowance)
{
    return FAB_REQUESTS_PER_FRAME + allowance->receives;
}

static void close_path(struct fab_path *base)
{
    struct fab_verbs_path *path = fab_verbs_path_of(base);
    if (!fab_queue_pair_stop(&path->pair))
        fab_queue_pair_destroy(&path->pair); /* the only other fence */
    path->stage = FAB_PATH_DRAINING;
    path->drain_deadline = fab_clock_now() + DRAIN_TIME;
    fab_list_append(&path->verbs->draining, &path->in_draining);
    path->verbs->hub.link_count--;
}

void fab_verbs_path_free(struct fab_verbs_path *path)
{
    struct fab_rail *rail = path->rail;
    fab_queue_pair_destroy(&path->pair);
    for (int buffer = 0; buffer < rail->send_count; buffer++)
        if (rail->holders[buffer] == path->handle)
            fab_rail_release(rail, buffer);
    rail->queued -= (uint16_t)(path->posted - path->completed);
    rail->unreserved += reserved_completions(&path->allowance);
    rail->may_have_leaked |= path->may_hold_shared_receive;
    rail->path_count--;
    path->verbs->budget.spent_bytes -= path->allowance.bytes;
    path->verbs->paths[path->handle] = NULL;

    fab_list_remove(&path->in_draining);
    fab_pool_close(&path->receive_pool);
    fab_pool_close(&path->spare);
    free(path->outgoing.frame);
    free(path->incoming.frame);
    free(path);
}

static fab_status post_own_receives(struct fab_verbs_path *path)
{
    int count = path->allowance.receives;
    if (count > 0 &&
        !fab_pool_open(&path->receive_pool, path->rail->domain, count * FAB_BUFFER_BYTES)) {
        fab_error_set_pinning(path->rail->port, "register a path's buffers", path->allowance.bytes);
        return FAB_ERR_SYSTEM;
    }
    for (; path->receives_posted < count; path->receives_posted++) {
        union fab_work work = {.handle = path->handle, .buffer = path->receives_posted};
        if ((errno = fab_queue_pair_post_receive(&path->pair, &path->receive_pool, work)))
            return fab_fail_errno("%s cannot post a receive", path->rail->port->name);
    }
    return FAB_OK;
}

static fab_status admit(struct fab_verbs *verbs, int port, struct fab_verbs_path **admitted)
{
    struct fab_rail *rail = &verbs->rails[port];
    struct fab_allowance allowance;
    int handle = 1;
    while (handle <= verbs->budget.paths_max && verbs->paths[handle])
        handle++;
    if (handle > verbs->budget.paths_max ||
        !fab_budget_allow(&verbs->budget, !rail->receives, rail->port->requests_max, &allowance))
        return fab_fail(FAB_ERR_SYSTEM, "%s%s would pin too much memory with more than %d paths",
                        rail->port->name,
                        rail->receives ? "" : ", which has no shared receive queue,",
                        rail->path_count);
    if (rail->unreserved < reserved_completions(&allowance))
        return fab_fail(FAB_ERR_SYSTEM, "the completion queue of %s has room for only %d paths",
                        rail->port->name, rail->path_count);

    struct fab_verbs_path *path = malloc(sizeof *path);
    if (!path)
        return fab_fail_memory("a path");
    *path = (struct fab_verbs_path){
        {.send = fab_verbs_send, .close = close_path, .transport = FAB_TRANSPORT_VERBS},
        .verbs = verbs,
        .rail = rail,
        .port = port,
        .handle = handle,
        .allowance = allowance,
    };
    fab_list_init(&path->in_draining);
    rail->unreserved -= reserved_completions(&allowance);
    rail->path_count++;
    verbs->budget.spent_bytes += allowance.bytes;
    *admitted = verbs->paths[handle] = path;
    return FAB_OK;
}

fab_status fab_verbs_path_open(struct fab_verbs *verbs, int port, struct fab_path_sink *sink,
                               struct fab_path **opened, struct fab_verbs_endpoint *endpoint)
{
    if (port < 0 || port >= verbs->port_count)
        return fab_fail(FAB_ERR_PEER, "there is no RDMA port with index %d", port);
    struct fab_verbs_path *path;
    FAB_TRY(fab_verbs_use_rail(verbs, port));
    FAB_TRY(admit(verbs, port, &path));
    fab_status status = fab_queue_pair_create(&path->pair, path->rail, &path->allowance);
    if (status != FAB_OK) {
        fab_verbs_path_free(path);
        return status;
    }
    verbs->hub.link_count++;
    status = post_own_receives(path);
    if (status != FAB_OK) {
        close_path(&path->path);
        return status;
    }

    path->path.sink = sink;
    path->path.send_inline = fab_verbs_send_inline;
    path->path.inline_max = path->pair.inline_max;
    *opened = &path->path;
    *endpoint = (struct fab_verbs_endpoint){
        .port = verbs->ports[port].address,
        .port_index = port,
        .queue_pair = path->pair.number,
        .first_packet = path->pair.first_packet,
        .handle = path->handle,
        .ece_vendor = path->pair.ece.vendor_id,
        .ece_options = path->pair.ece.options,
    };
    return FAB_OK;
}

fab_status fab_verbs_path_connect(struct fab_path *path, const struct fab_verbs_endpoint *remote,
                                  int copy)
{
    struct fab_verbs_path *own = fab_verbs_path_of(path);
    const struct fab_port *port = own->rail->port;
    if (own->stage != FAB_PATH_OPEN)
        return fab_fail(FAB_ERR_SYSTEM, "a path on %s failed before it was connected", port->name);
    if (remote->port_index >= FAB_PORTS_MAX || remote->port.mtu < IBV_MTU_256 ||
        remote->port.mtu > IBV_MTU_4096)
        return fab_fail(FAB_ERR_PEER, "the peer of %s described its port wrongly", port->name);
    FAB_TRY(fab_queue_pair_connect(&own->pair, port, remote, copy));

    own->stage = FAB_PATH_CONNECTED;
    own->may_hold_shared_receive = own->rail->receives != NULL;
    own->remote_handle = remote->handle;
    own->remote_port = (int)remote->port_index;
    own->message_max = port->message_max;
    own->packet_bytes = fab_mtu_bytes((int)fab_min(port->address.mtu, remote->port.mtu));
    return FAB_OK;
}

void fab_verbs_path_expose(struct fab_path *path, struct fab_region *region,
                           struct fab_target *target)
{
    struct fab_verbs_path *own = fab_verbs_path_of(path);
    const struct ibv_mr *registration =
        region->writable ? fab_registration_of(region, own->rail, own->port) : NULL;
    if (!registration)
        return;
    target->keys[own->port] = registration->rkey;
    target->ports |= 1U << own->port;
}

struct fab_verbs_path *fab_verbs_find_path(const struct fab_verbs *verbs,
                                           const struct fab_rail *rail, uint32_t queue_pair)
{
    for (int handle = 1; handle <= verbs->budget.paths_max; handle++) {
        struct fab_verbs_path *path = verbs->paths[handle];
        if (path && path->rail == rail && path->pair.handle && path->pair.number == queue_pair)
            return path;
    }
    return NULL;
}

void fab_verbs_path_fail(struct fab_verbs_path *path)
{
    if (path->stage >= FAB_PATH_FAILED)
        return;
    path->stage = FAB_PATH_FAILED;
    path->path.sink->fail(path->path.sink);
}

void fab_verbs_path_fail_later(struct fab_verbs_path *path, const char *step, int error)
{
    if (path->stage >= FAB_PATH_FAILING)
        return;
    path->stage = FAB_PATH_FAILING;
    path->failed_step = step;
    path->error = error;
    fab_verbs_note_failure(path->verbs);
}

void fab_verbs_tell_failures(struct fab_verbs *verbs)
{
    verbs->failures_to_tell = false;
    for (int handle = 1; handle <= verbs->budget.paths_max; handle++) {
        struct fab_verbs_path *path = verbs->paths[handle];
        if (!path || path->stage >= FAB_PATH_FAILED)
            continue;
        const char *name = path->rail->port->name;
        if (path->rail->damage) {
            fab_error_set("%s has failed: %s", name, path->rail->damage);
        } else if (path->stage == FAB_PATH_FAILING) {
            errno = path->error;
            fab_error_set_errno("%s cannot %s", name, path->failed_step);
        } else if (path->fatal_event) {
            fab_error_set("a queue pair on %s has stopped: %s", name, path->fatal_event);
        } else {
            continue;
        }
        fab_verbs_path_fail(path);
    }
}
