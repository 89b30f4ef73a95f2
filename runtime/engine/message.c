#include "runtime/engine/message.h"

/* In a key, it sets tagged messages apart from the slices of collectives. */
#define TAGGED_SLICE UINT32_MAX

static struct fab_message *message_of(const fab_request *request)
{
    return fab_container_of(request, struct fab_message, request);
}

static void start_send(fab_request *request)
{
    struct fab_message *message = message_of(request);
    fab_comm *comm = request->comm;
    struct fab_peer *peer = fab_peer_get(&comm->engine->net, comm->members[message->rank]);
    request->name = "send";
    message->done = 0;
    message->opened = false;
    message->has_flow = peer != NULL;
    fab_recorder_note_other(request);
    fab_request_activate(request);
    if (!peer) {
        fab_comm_fail(comm, fab_fail_memory("a peer"));
        return;
    }

    message->ticket = peer->messages_posted++;
    message->out =
        (struct fab_outflow){.flow = {
                                 .peer = peer,
                                 .key = {comm->id, message->ticket, TAGGED_SLICE},
                                 .signature = {.count = message->bytes, .root = message->tag},
                                 .bytes_left = message->bytes,
                                 .asks = true,
                                 .tagged = true,
                                 .synchronous = message->synchronous,
                                 .regions = &request->regions,
                             }};
}

/* Once its first fragment is in the link, the peer's next message may follow. */
static void note_opened(struct fab_message *message)
{
    if (!message->opened)
        message->out.flow.peer->messages_opened++;
    message->opened = true;
}

static bool advance_send(fab_request *request)
{
    struct fab_message *message = message_of(request);
    struct fab_outflow *out = &message->out;
    if (!message->opened && (int32_t)(message->ticket - out->flow.peer->messages_opened) > 0)
        return false;

    enum fab_outflow_state before = out->state;
    size_t done_before = message->done;
    for (size_t room; (room = fab_outflow_room(out)) > 0;) {
        struct iovec piece = {message->done ? message->buffer + message->done : message->buffer,
                              fab_min(room, out->flow.bytes_left)};
        if (!fab_outflow_write(out, &piece, piece.iov_len > 0, piece.iov_len))
            break;
        message->done += piece.iov_len;
    }
    if (out->state != FAB_OUTFLOW_NEW && out->state != FAB_OUTFLOW_EAGER)
        note_opened(message);
    if (!fab_outflow_done(out))
        return out->state != before || message->done != done_before;
    fab_request_finish(request);
    return true;
}

/* A send that fails gives up its place in the line, to those on other communicators. */
static void stop_send(fab_request *request)
{
    struct fab_message *message = message_of(request);
    if (message->has_flow)
        fab_outflow_cancel(&message->out);
    if (!message->has_flow || message->opened)
        return;
    fab_list_each (node, &request->comm->engine->active) {
        struct fab_message *other = message_of(fab_container_of(node, fab_request, node));
        if (other->request.ops == &fab_send_ops && other->has_flow &&
            other->out.flow.peer == message->out.flow.peer &&
            (int32_t)(other->ticket - message->ticket) < 0)
            other->ticket++;
    }
    note_opened(message);
}

static bool matches(const struct fab_message *message, const struct fab_fragment *opening)
{
    const fab_comm *comm = message->request.comm;
    return (message->rank == FAB_ANY_RANK || comm->members[message->rank] == opening->peer->rank) &&
           (message->tag == FAB_ANY_TAG || message->tag == opening->header.signature.root);
}

/* What does not fit is dropped, so that the sender finishes and later messages are not harmed. */
static void land(struct fab_inflow *in, size_t offset, const char *data, size_t bytes)
{
    struct fab_message *message = fab_container_of(in, struct fab_message, in);
    if (bytes > 0 && offset < message->bytes)
        fab_copy(message->buffer + offset, data, fab_min(bytes, message->bytes - offset), false);
    message->request.moved = true;
}

static void accept_message(struct fab_message *message, struct fab_fragment *opening)
{
    const struct fab_header *header = &opening->header;
    message->in.flow = (struct fab_flow){opening->peer,           header->key,  header->signature,
                                         header->signature.count, .asks = true, .tagged = true};
    message->in.flow.whole = header->signature.count <= message->bytes ? message->buffer : NULL;
    message->in.flow.regions = &message->request.regions;
    message->in.land = land;
    message->has_flow = true;
    fab_request_activate(&message->request);
    fab_inflow_post(&message->in, opening);
}

static void conclude(struct fab_message *message)
{
    if (message->report)
        *message->report = message->envelope;
    fab_request_finish(&message->request);
}

/* Returns whether the message is spoken for. */
static bool meet(struct fab_message *message, struct fab_fragment *opening)
{
    fab_comm *comm = message->request.comm;
    const struct fab_signature *signature = &opening->header.signature;
    message->envelope = (fab_envelope){fab_comm_rank_of(comm, opening->peer->rank), signature->root,
                                       signature->count};
    if (message->request.ops == &fab_receive_ops) {
        accept_message(message, opening);
        return true;
    }
    if (message->claim) {
        fab_list_remove(&opening->node);
        fab_list_append(&comm->claims, &opening->node);
        *message->claim = (fab_claim *)opening;
    }
    conclude(message);
    return message->claim != NULL;
}

static void start_matching(fab_request *request)
{
    struct fab_message *message = message_of(request);
    request->name = request->ops == &fab_receive_ops ? "recv" : "probe";
    message->has_flow = message->cancelled = false;
    if (message->claimed) {
        meet(message, (struct fab_fragment *)message->claimed);
        fab_recorder_note_other(request); /* only now is its envelope known */
        return;
    }
    fab_recorder_note_other(request);
    fab_list_each (node, &request->comm->openings) {
        struct fab_fragment *opening = fab_container_of(node, struct fab_fragment, node);
        if (matches(message, opening)) {
            meet(message, opening);
            return;
        }
    }
    fab_request_park(request, &request->comm->receives);
}

void fab_message_arrive(fab_comm *comm, struct fab_fragment *opening)
{
    fab_list_remove(&opening->node);
    fab_list_each_safe (node, &comm->receives) {
        struct fab_message *message = message_of(fab_container_of(node, fab_request, node));
        if (comm->status == FAB_OK && matches(message, opening) && meet(message, opening))
            return;
    }
    fab_list_append(&comm->openings, &opening->node);
}

void fab_message_cancel(fab_request *request)
{
    bool matching = request->ops == &fab_receive_ops || request->ops == &fab_probe_ops;
    if (!matching || request->state != FAB_REQUEST_PARKED)
        return;
    message_of(request)->cancelled = true;
    fab_request_finish(request);
}

bool fab_message_is_claimed(const fab_comm *comm, const fab_claim *claim)
{
    fab_list_each (node, &comm->claims)
        if ((const fab_claim *)fab_container_of(node, struct fab_fragment, node) == claim)
            return true;
    return false;
}

static bool advance_receive(fab_request *request)
{
    struct fab_message *message = message_of(request);
    if (message->in.state != FAB_INFLOW_DONE)
        return false;
    conclude(message);
    return true;
}

static void stop_receive(fab_request *request)
{
    if (message_of(request)->has_flow)
        fab_inflow_cancel(&message_of(request)->in);
}

static fab_status match_outcome(const fab_request *request)
{
    return message_of(request)->cancelled
               ? fab_fail(FAB_ERR_CANCELLED, "the %s was cancelled", request->name)
               : FAB_OK;
}

static fab_status receive_outcome(const fab_request *request)
{
    const struct fab_message *message = message_of(request);
    FAB_TRY(match_outcome(request));
    if (message->envelope.bytes <= message->bytes)
        return FAB_OK;
    return fab_fail(
        FAB_ERR_TRUNCATED, "rank %d sent %zu bytes with tag %d, but the buffer holds only %zu",
        message->envelope.rank, message->envelope.bytes, message->envelope.tag, message->bytes);
}

static void find_blockers(const fab_request *request, struct fab_blockers *blockers)
{
    const struct fab_message *message = message_of(request);
    bool matched = request->ops == &fab_receive_ops && message->has_flow;
    int rank = matched ? message->envelope.rank : message->rank;
    if (rank != FAB_ANY_RANK)
        fab_blockers_add(blockers, request->comm->members[rank], false);
}

const struct fab_request_ops fab_send_ops = {start_send,    advance_send, stop_send,
                                             find_blockers, NULL,         NULL};
const struct fab_request_ops fab_receive_ops = {start_matching, advance_receive, stop_receive,
                                                find_blockers,  receive_outcome, NULL};
/* A probe is never active: it is parked until it has finished. */
const struct fab_request_ops fab_probe_ops = {start_matching, NULL,          stop_receive,
                                              find_blockers,  match_outcome, NULL};
