/* The caller's side of a handshake. It goes round the host's addresses in laps, more patiently each
 * time, and gives up only when a lap shows no sign of a rank that is merely busy. */
#include "runtime/net/handshake.h"

#include "base/clock.h"
#include "runtime/os/socket.h"

#include <errno.h>

#define FIRST_PATIENCE FAB_SECOND
#define PAUSE          (20 * FAB_MILLISECOND)

/* Addresses that swallow packets get 1 + 2 + 4 + 8 + 16 s each. */
enum { DOUBTFUL_LAPS_MAX = 5 };

/* How an attempt failed, from the least hopeful to the most. */
enum setback { REFUSED, DOUBTFUL, BUSY };

enum stage { PAUSING, CONNECTING, AWAITING_WELCOME };

struct call {
    struct fab_handshake handshake;
    int rank;
    struct fab_greeting hello;
    uint64_t local_name;
    uint16_t tcp_port;
    struct fab_addresses addresses; /* none for a Unix socket */

    enum stage stage;
    int address, laps, doubtful_laps;
    enum setback best_setback; /* of this lap */
};

static void finish(struct call *call, fab_status status)
{
    struct fab_handshake *handshake = &call->handshake;
    if (handshake->segment && status != FAB_OK)
        fab_error_set("rank %d could not get shared memory from rank %d: %s", handshake->net->rank,
                      call->rank, fab_last_error());
    if (handshake->segment)
        fab_segment_arrive(handshake->segment, status, handshake->passenger);
    else if (status != FAB_OK)
        fab_peer_lose(handshake->peer);
    fab_handshake_end(handshake);
}

static void give_up(struct call *call)
{
    char ip[INET6_ADDRSTRLEN];
    if (call->addresses.count > 0)
        fab_error_set("it cannot be reached at %s port %d%s: %s",
                      fab_address_format(&call->addresses.list[call->address - 1].ip, ip),
                      call->tcp_port, call->addresses.count > 1 ? " or its other addresses" : "",
                      fab_last_error());
    finish(call, FAB_ERR_PEER);
}

/* The last error says what happened. */
static void try_next(struct call *call, enum setback setback)
{
    fab_handshake_hang_up(&call->handshake);
    if (setback > call->best_setback)
        call->best_setback = setback;

    int64_t pause = 0;
    if (++call->address >= call->addresses.count) {
        if (call->best_setback == REFUSED ||
            (call->best_setback == DOUBTFUL && ++call->doubtful_laps == DOUBTFUL_LAPS_MAX)) {
            give_up(call);
            return;
        }
        pause = PAUSE << fab_min(call->laps++, 5);
        call->address = 0;
        call->best_setback = REFUSED;
    }
    call->stage = PAUSING;
    fab_service_set_deadline(&call->handshake.net->service, &call->handshake.watch, pause);
}

static void fail_to_connect(struct call *call, int error)
{
    errno = error;
    if (error == ECONNREFUSED)
        fab_error_set("its process has ended, or refuses connections");
    else
        fab_error_set_errno("cannot connect");
    try_next(call, error == EAGAIN ? BUSY : error == ETIMEDOUT ? DOUBTFUL : REFUSED);
}

static void await(struct call *call, enum stage stage)
{
    struct fab_handshake *handshake = &call->handshake;
    struct fab_service *service = &handshake->net->service;
    call->stage = stage;
    /* A Unix socket leads nowhere but to the rank, so there is nothing else to try. */
    if (call->addresses.count > 0)
        fab_service_set_deadline(service, &handshake->watch,
                                 FIRST_PATIENCE << fab_min(call->laps, 6));
    if (fab_service_watch(service, &handshake->watch, stage == CONNECTING ? EPOLLOUT : EPOLLIN) !=
        FAB_OK)
        finish(call, FAB_ERR_SYSTEM);
}

static void greet(struct call *call)
{
    call->hello.serial = ++call->handshake.net->hellos_sent;
    if (fab_handshake_say(&call->handshake, &call->hello, call->rank, -1) == FAB_OK)
        await(call, AWAITING_WELCOME);
    else
        try_next(call, DOUBTFUL);
}

static void attempt(struct call *call)
{
    bool local = call->addresses.count == 0;
    int fd = local ? fab_socket_dial_local(call->local_name)
                   : fab_socket_dial_tcp(&call->addresses.list[call->address].ip, call->tcp_port);
    call->handshake.watch.fd = fd;
    if (fd < 0)
        fail_to_connect(call, errno);
    else if (local)
        greet(call);
    else
        await(call, CONNECTING);
}

static fab_status confirm(struct call *call)
{
    struct fab_handshake *handshake = &call->handshake;
    struct fab_greeting confirmation = {.kind = FAB_CONFIRM,
                                        .transport = handshake->heard.transport};
    if (confirmation.transport == FAB_TRANSPORT_SHM) {
        FAB_TRY(fab_handshake_open_shm(handshake, &handshake->passenger));
    } else if (confirmation.transport == FAB_TRANSPORT_VERBS &&
               fab_verbs_link_connect(handshake->link, &handshake->heard.verbs.endpoint) !=
                   FAB_OK) {
        FAB_TRY(fab_handshake_fall_back(handshake));
        confirmation.transport = FAB_TRANSPORT_TCP;
    }
    FAB_TRY(fab_handshake_say(handshake, &confirmation, call->rank, -1));
    return fab_handshake_conclude(handshake, confirmation.transport);
}

static void hear_answer(struct call *call)
{
    struct fab_handshake *handshake = &call->handshake;
    bool whole;
    errno = 0;
    fab_status status = fab_handshake_hear(handshake, &whole);
    /* The host has counted a segment as handed out, even if we had no room for its descriptor. */
    if (status != FAB_OK && errno == EMFILE)
        finish(call, status);
    else if (status != FAB_OK)
        try_next(call, DOUBTFUL);
    else if (whole && handshake->heard.kind == FAB_BUSY)
        try_next(call, BUSY);
    else if (whole && handshake->heard.kind != FAB_WELCOME)
        finish(call, fab_fail(FAB_ERR_PEER, "it reports: %.*s",
                              (int)sizeof handshake->heard.refusal, handshake->heard.refusal));
    else if (whole)
        finish(call, handshake->segment ? FAB_OK : confirm(call));
}

static void on_event(struct fab_watch *watch, bool expired)
{
    struct call *call = fab_container_of(watch, struct call, handshake.watch);
    if (call->stage == PAUSING) {
        attempt(call);
    } else if (call->stage == CONNECTING) {
        int error = expired ? ETIMEDOUT : fab_socket_error(watch->fd);
        if (error)
            fail_to_connect(call, error);
        else
            greet(call);
    } else if (expired) {
        try_next(call, BUSY);
    } else {
        hear_answer(call);
    }
}

static fab_status offer_queue_pair(struct call *call, const struct fab_card *card)
{
    struct fab_net *net = call->handshake.net;
    int port;
    if (!fab_verbs_pair_ports(&net->card.ports, &card->ports, net->verbs_rail, &port,
                              &call->hello.verbs.host_port))
        return fab_fail(FAB_ERR_SYSTEM, "the two hosts have no RDMA ports of the same kind");
    return fab_verbs_link_open(net->verbs, port, &call->handshake.peer->sink, &call->handshake.link,
                               &call->hello.verbs.endpoint);
}

static fab_status plan_network_call(struct call *call, const struct fab_card *card)
{
    struct fab_net *net = call->handshake.net;
    call->tcp_port = card->tcp_port;
    call->addresses =
        card->host_key == net->card.host_key
            ? fab_addresses_loopback()
            : fab_addresses_to_try(&net->card.addresses, net->tcp_rail, &card->addresses);
    if (call->addresses.count == 0)
        return fab_fail(FAB_ERR_PEER, "it has no IP address that %s does not have too",
                        net->card.host);

    /* A host with no verbs at all has been warned of already. */
    call->hello.transport = FAB_TRANSPORT_TCP;
    if (!(net->roster.transports & FAB_TRANSPORT_VERBS) || !net->verbs || card->ports.count == 0)
        return FAB_OK;
    if (offer_queue_pair(call, card) != FAB_OK)
        return fab_handshake_fall_back(&call->handshake);
    call->hello.transport = FAB_TRANSPORT_VERBS;
    return FAB_OK;
}

static fab_status plan_call(struct call *call)
{
    struct fab_handshake *handshake = &call->handshake;
    struct fab_card card;
    FAB_TRY(fab_boot_lookup(handshake->net->boot, call->rank, &card, sizeof card));
    call->local_name = card.local_name;
    call->hello.kind = FAB_HELLO;
    if (handshake->segment) {
        call->hello.segment.id = handshake->segment->id;
        call->hello.segment.bytes = handshake->segment->bytes;
        call->hello.segment.sharers = handshake->segment->sharers;
        return FAB_OK;
    }
    memcpy(handshake->peer->host, card.host, sizeof card.host);
    call->hello.transport = FAB_TRANSPORT_SHM;
    return fab_net_is_neighbour(handshake->net, call->rank) ? FAB_OK
                                                            : plan_network_call(call, &card);
}

static void start_call(struct fab_handshake *handshake, int rank)
{
    struct call *call = fab_container_of(handshake, struct call, handshake);
    handshake->calling = true;
    call->rank = rank;
    fab_status status = plan_call(call);
    if (status == FAB_OK)
        attempt(call);
    else
        finish(call, status);
}

void fab_handshake_dial_peer(struct fab_peer *peer)
{
    peer->handshake = fab_handshake_create(peer->net, sizeof(struct call), -1, on_event);
    if (!peer->handshake) {
        peer->net->starved = true;
        return;
    }
    peer->handshake->peer = peer;
    start_call(peer->handshake, peer->rank);
}

void fab_handshake_fetch_segment(struct fab_net *net, struct fab_segment *segment)
{
    segment->handshake = fab_handshake_create(net, sizeof(struct call), -1, on_event);
    if (!segment->handshake) {
        fab_segment_arrive(segment, fab_fail_memory("a connection"), -1);
        return;
    }
    segment->handshake->segment = segment;
    start_call(segment->handshake, segment->owner);
}
