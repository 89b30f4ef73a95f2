#include "runtime/net/flow.h"

#include "runtime/net/routes.h"

/* Below this, a copy costs less than waiting to hear that a fragment has arrived. */
#define BULK_BYTES_LEAST (4 * FAB_KIB)

/* Even an empty fragment takes memory while it waits. */
static size_t credit_for(size_t bytes)
{
    return sizeof(struct fab_fragment) + bytes;
}

/* Both ends must come to the same answer. */
static bool is_too_long_for_credit(const struct fab_flow *flow)
{
    const struct fab_net *net = flow->peer->net;
    return flow->bytes_left > net->eager_max &&
           (!flow->awaited || flow->bytes_left > net->awaited_max ||
            fab_net_is_neighbour(net, flow->peer->rank));
}

static bool says_ready_unasked(const struct fab_flow *flow)
{
    return !flow->asks && (flow->paced || is_too_long_for_credit(flow)) &&
           !fab_net_is_neighbour(flow->peer->net, flow->peer->rank);
}

static struct fab_header header_for(const struct fab_flow *flow, enum fab_fragment_type type)
{
    return (struct fab_header){.key = flow->key, .signature = flow->signature, .type = type};
}

static struct fab_region *find_region(const struct fab_flow *flow, const void *address,
                                      size_t bytes, bool writable)
{
    struct fab_net *net = flow->peer->net;
    if (!net->verbs)
        return NULL;
    struct fab_region *own =
        flow->regions ? fab_regions_find(flow->regions, address, bytes, writable) : NULL;
    return own ? own : fab_regions_find(&net->regions, address, bytes, writable);
}

/* Credit would have it copied twice, where a device might read and write it in place. */
static bool may_go_in_place(const struct fab_flow *flow)
{
    const struct fab_net *net = flow->peer->net;
    return flow->bytes_left > net->eager_max && net->verbs &&
           (!fab_list_empty(&net->regions) || (flow->regions && !fab_list_empty(flow->regions)));
}

static bool can_lend(const struct fab_flow *flow, struct fab_link *link)
{
    return flow->whole && flow->bytes_left >= FAB_LEND_BYTES_LEAST && link->lending &&
           flow->peer->net->roster.machine.single_copy && link->lending->works(link);
}

static bool ask(const struct fab_flow *flow, struct fab_link *link, bool lends)
{
    uint64_t address = (uintptr_t)flow->whole;
    struct iovec loan = {&address, sizeof address};
    struct fab_header header = header_for(flow, FAB_FRAGMENT_ASK);
    header.flags = flow->tagged ? FAB_FRAGMENT_TAGGED : 0;
    header.bytes = lends ? sizeof address : 0;
    return link->send(link, &header, &loan, lends);
}

static void open_outflow(struct fab_outflow *out, struct fab_link *link)
{
    struct fab_flow *flow = &out->flow;
    struct fab_peer *peer = flow->peer;
    out->in_place = false;
    /* A tagged message is matched by its first fragment, so an eager one must have no other. */
    bool fits = !is_too_long_for_credit(flow) && !may_go_in_place(flow) &&
                (!flow->tagged || flow->bytes_left <= link->payload_max);
    if (can_lend(flow, link)) {
        if (ask(flow, link, true))
            out->state = FAB_OUTFLOW_LENT;
    } else if (fits && !flow->synchronous && !flow->paced &&
               peer->eager_credit >= (int64_t)credit_for(flow->bytes_left)) {
        out->state = FAB_OUTFLOW_EAGER;
    } else if (says_ready_unasked(flow) || ask(flow, link, false)) {
        out->state = FAB_OUTFLOW_AWAITING_READY;
    }
}

void fab_outflow_cancel(struct fab_outflow *out)
{
    struct fab_link *link = out->flow.peer->link;
    struct fab_routes *routes = out->flow.peer->routes;
    if (out->state == FAB_OUTFLOW_LENT)
        link->lending->recall(link);
    if (!routes || out->state < FAB_OUTFLOW_GRANTED || fab_outflow_done(out))
        return;
    fab_bond_recall(&routes->bond);
    if (out->in_place)
        fab_bond_fence(&routes->bond);
}

static void take_grant(struct fab_outflow *out)
{
    fab_list_each (node, &out->flow.peer->grants) {
        struct fab_fragment *grant = fab_container_of(node, struct fab_fragment, node);
        if (fab_key_equal(&grant->header.key, &out->flow.key)) {
            out->state = grant->header.type == FAB_FRAGMENT_PULLED ? FAB_OUTFLOW_WRITTEN
                                                                   : FAB_OUTFLOW_GRANTED;
            out->last_fragment = out->offset = 0;
            out->target.ports = 0;
            /* A receiver that expects something else must not be written to. */
            if (grant->header.bytes == sizeof out->target &&
                fab_signature_equal(&grant->header.signature, &out->flow.signature))
                memcpy(&out->target, grant->payload, sizeof out->target);
            fab_fragment_free(grant);
            return;
        }
    }
}

size_t fab_outflow_room(struct fab_outflow *out)
{
    struct fab_link *link = fab_peer_link(out->flow.peer);
    if (!link)
        return 0;
    if (out->state == FAB_OUTFLOW_NEW)
        open_outflow(out, link);
    if (out->state == FAB_OUTFLOW_AWAITING_READY || out->state == FAB_OUTFLOW_LENT)
        take_grant(out);
    return out->state == FAB_OUTFLOW_EAGER || out->state == FAB_OUTFLOW_GRANTED ? link->payload_max
                                                                                : 0;
}

static bool write_granted(struct fab_outflow *out, struct fab_header *header,
                          const struct iovec *pieces, int piece_count)
{
    struct fab_bond *bond = &out->flow.peer->routes->bond;
    header->flags = FAB_FRAGMENT_UNORDERED;
    header->offset = out->offset;
    struct fab_parcel parcel = {
        .pieces = pieces,
        .piece_count = piece_count,
        .region = piece_count == 1 ? find_region(&out->flow, pieces->iov_base, header->bytes, false)
                                   : NULL,
        .target = out->target.ports ? &out->target : NULL,
    };
    /* A short tail is bulk too, since the fragments before it count on its answer. */
    if (header->bytes < BULK_BYTES_LEAST && out->offset == 0
            ? !bond->link.send(&bond->link, header, pieces, piece_count)
            : !fab_bond_send_bulk(bond, header, parcel, header->bytes == out->flow.bytes_left))
        return false;
    out->offset += header->bytes;
    out->in_place |= parcel.region != NULL;
    return true;
}

bool fab_outflow_write(struct fab_outflow *out, const struct iovec *pieces, int piece_count,
                       size_t bytes)
{
    struct fab_flow *flow = &out->flow;
    struct fab_link *link = flow->peer->link;
    bool eager = out->state == FAB_OUTFLOW_EAGER;
    struct fab_header header = header_for(flow, FAB_FRAGMENT_DATA);
    header.bytes = (uint32_t)bytes;
    if (eager)
        header.flags = FAB_FRAGMENT_EAGER | (flow->tagged ? FAB_FRAGMENT_TAGGED : 0);
    if (eager && flow->peer->routes)
        header.credit = (uint32_t)flow->peer->eager_used;
    if (!eager && flow->peer->routes ? !write_granted(out, &header, pieces, piece_count)
                                     : !link->send(link, &header, pieces, piece_count))
        return false;

    if (eager) {
        flow->peer->eager_credit -= (int64_t)credit_for(bytes);
        flow->peer->eager_used -= header.credit;
    }
    flow->bytes_left -= bytes;
    if (flow->bytes_left == 0) {
        out->state = FAB_OUTFLOW_WRITTEN;
        out->last_fragment = link->accepted;
    }
    return true;
}

bool fab_outflow_write_whole(struct fab_outflow *out, const struct iovec *pieces, int piece_count)
{
    const struct fab_peer *peer = out->flow.peer;
    size_t bytes = out->flow.bytes_left;
    if (peer->lost_at || bytes > peer->net->eager_max || bytes > peer->link->payload_max ||
        peer->eager_credit < (int64_t)credit_for(bytes))
        return false;
    out->state = FAB_OUTFLOW_EAGER;
    out->flow.tagged = out->in_place = false;
    return fab_outflow_write(out, pieces, piece_count, bytes);
}

static void return_credit(struct fab_peer *peer, const struct fab_header *used)
{
    if (!(used->flags & FAB_FRAGMENT_EAGER))
        return;
    peer->eager_used += credit_for(used->bytes);
    if (peer->eager_used < peer->net->credit_batch)
        return;
    struct fab_header credit = {.signature.count = peer->eager_used,
                                .type = FAB_FRAGMENT_CREDIT,
                                .flags = FAB_FRAGMENT_UNORDERED};
    peer->eager_used = 0;
    fab_peer_post(peer, &credit, NULL);
}

static void say_ready(struct fab_inflow *in)
{
    const struct fab_flow *flow = &in->flow;
    struct fab_routes *routes = flow->peer->routes;
    struct fab_region *region =
        routes && flow->whole ? find_region(flow, flow->whole, in->bytes, true) : NULL;
    struct fab_target target;
    in->exposed = region && fab_bond_expose(&routes->bond, region, flow->whole, &target);

    struct fab_header header = header_for(flow, FAB_FRAGMENT_READY);
    header.flags = FAB_FRAGMENT_UNORDERED;
    header.bytes = in->exposed ? sizeof target : 0;
    fab_peer_post(flow->peer, &header, &target);
}

static void close_inflow(struct fab_inflow *in, enum fab_inflow_state state)
{
    in->state = state;
    fab_list_remove(&in->node);
}

static bool pull_loan(const struct fab_flow *flow, const struct fab_header *ask,
                      const void *payload)
{
    struct fab_link *link = flow->peer->link;
    uint64_t address;
    if (ask->bytes != sizeof address || !flow->whole || !link || !link->lending)
        return false;
    memcpy(&address, payload, sizeof address);
    return link->lending->pull(link, flow->whole, address, flow->bytes_left);
}

static void answer(struct fab_inflow *in, const struct fab_header *ask, const void *payload)
{
    struct fab_flow *flow = &in->flow;
    if (pull_loan(flow, ask, payload)) {
        struct fab_header header = header_for(flow, FAB_FRAGMENT_PULLED);
        fab_peer_post(flow->peer, &header, NULL);
        close_inflow(in, FAB_INFLOW_DONE);
    } else {
        say_ready(in);
    }
}

static void feed(struct fab_inflow *in, const struct fab_header *header, const void *payload)
{
    struct fab_flow *flow = &in->flow;
    size_t offset =
        header->flags & FAB_FRAGMENT_UNORDERED ? header->offset : in->bytes - flow->bytes_left;
    if (!fab_signature_equal(&header->signature, &flow->signature) ||
        (header->type == FAB_FRAGMENT_DATA &&
         (header->bytes > flow->bytes_left || offset > in->bytes - header->bytes))) {
        in->theirs = header->signature;
        close_inflow(in, FAB_INFLOW_MISMATCH);
    } else if (header->type == FAB_FRAGMENT_ASK) {
        answer(in, header, payload);
    } else {
        in->land(in, offset, payload, payload ? header->bytes : 0);
        flow->bytes_left -= header->bytes;
        flow->peer->net->data_arrived = true;
        if (flow->bytes_left == 0)
            close_inflow(in, FAB_INFLOW_DONE);
    }
    return_credit(flow->peer, header);
}

static void feed_kept(struct fab_inflow *in, struct fab_fragment *fragment)
{
    feed(in, &fragment->header, fragment->payload);
    fab_fragment_free(fragment);
}

void fab_inflow_post(struct fab_inflow *in, struct fab_fragment *opening)
{
    struct fab_peer *peer = in->flow.peer;
    in->state = FAB_INFLOW_POSTED;
    in->bytes = in->flow.bytes_left;
    in->exposed = false;

    fab_list_append(&peer->inflows, &in->node);
    if (opening) {
        feed_kept(in, opening);
        return;
    }

    if (says_ready_unasked(&in->flow))
        say_ready(in);
    fab_list_each_safe (node, &peer->early) {
        struct fab_fragment *fragment = fab_container_of(node, struct fab_fragment, node);
        if (fab_key_equal(&fragment->header.key, &in->flow.key))
            feed_kept(in, fragment);
        if (in->state != FAB_INFLOW_POSTED)
            return;
    }
}

void fab_inflow_cancel(struct fab_inflow *in)
{
    if (in->exposed && in->flow.bytes_left > 0)
        fab_bond_fence(&in->flow.peer->routes->bond);
    in->exposed = false;
    close_inflow(in, FAB_INFLOW_DONE);
}

static void deliver_to_inflow(struct fab_peer *peer, const struct fab_header *header,
                              const void *payload)
{
    peer->last_key = header->key;
    peer->last_signature = header->signature;
    fab_list_each (node, &peer->inflows) {
        struct fab_inflow *in = fab_container_of(node, struct fab_inflow, node);
        if (fab_key_equal(&header->key, &in->flow.key)) {
            feed(in, header, payload);
            return;
        }
    }
    /* Unordered data was called for, so its receive must have been cancelled since. */
    if (!(header->flags & FAB_FRAGMENT_UNORDERED))
        fab_fragment_keep(&peer->early, peer, header, payload);
}

void fab_flow_deliver(struct fab_peer *peer, const struct fab_header *header, const void *payload)
{
    bool of_message = header->type == FAB_FRAGMENT_DATA || header->type == FAB_FRAGMENT_ASK;
    /* After a fragment that was dropped, the next would be received in its place. */
    if (of_message && peer->net->starved)
        return;
    if ((header->flags & FAB_FRAGMENT_EAGER) && peer->routes)
        peer->eager_credit += header->credit;
    if (of_message && !(header->flags & FAB_FRAGMENT_TAGGED))
        deliver_to_inflow(peer, header, payload);
    else if (!payload)
        return;
    else if (header->type == FAB_FRAGMENT_READY || header->type == FAB_FRAGMENT_PULLED)
        fab_fragment_keep(&peer->grants, peer, header, payload);
    else if (header->type == FAB_FRAGMENT_CREDIT)
        peer->eager_credit +=
            (int64_t)fab_min(header->signature.count, peer->net->eager_budget - peer->eager_credit);
    else if (of_message || header->type == FAB_FRAGMENT_NOTICE)
        fab_fragment_keep(&peer->net->notices, peer, header, payload);
}

void fab_flow_discard(struct fab_fragment *fragment)
{
    return_credit(fragment->peer, &fragment->header);
    fab_fragment_free(fragment);
}

static void discard_from(struct fab_list *fragments, uint64_t comm)
{
    fab_list_each_safe (node, fragments) {
        struct fab_fragment *fragment = fab_container_of(node, struct fab_fragment, node);
        if (fragment->header.key.comm == comm)
            fab_flow_discard(fragment);
    }
}

void fab_flows_discard(struct fab_net *net, uint64_t comm)
{
    fab_list_each (node, &net->known_peers) {
        struct fab_peer *peer = fab_container_of(node, struct fab_peer, known);
        discard_from(&peer->early, comm);
        discard_from(&peer->grants, comm);
    }
}
