/* The caller's side of a handshake on this host. A Unix socket leads nowhere but to the rank, so
 * the call waits as long as that is there, and is made again if the rank is merely busy. */
#include "runtime/net/handshake.h"

#include "base/clock.h"
#include "runtime/os/socket.h"

#include <errno.h>

#define PAUSE (20 * FAB_MILLISECOND)

/* A host that has too many strangers at its door hangs up on some. */
enum { HANG_UPS_MAX = 5 };

struct call {
    struct fab_handshake handshake;
    int rank;
    struct fab_greeting hello;
    uint64_t local_name;
    int tries, hang_ups;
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
        fab_peer_lose(handshake->neighbour);
    fab_handshake_end(handshake);
}

static void find_ended(struct call *call)
{
    struct fab_peer *peer = fab_peer_get(call->handshake.net, call->rank);
    fab_error_set("its process has ended, or refuses connections");
    if (peer)
        fab_peer_lose_by(peer, FAB_LOSS_ENDED);
    finish(call, FAB_ERR_PEER);
}

static void try_later(struct call *call)
{
    fab_handshake_hang_up(&call->handshake);
    fab_service_set_deadline(&call->handshake.net->service, &call->handshake.watch,
                             PAUSE << fab_min(call->tries++, 5));
}

static void on_hang_up(struct call *call)
{
    if (++call->hang_ups == HANG_UPS_MAX)
        finish(call, FAB_ERR_PEER);
    else
        try_later(call);
}

static void attempt(struct call *call)
{
    struct fab_handshake *handshake = &call->handshake;
    handshake->watch.fd = fab_socket_dial_local(call->local_name);
    call->hello.serial = ++handshake->net->hellos_sent;
    if (handshake->watch.fd < 0 && errno == EAGAIN)
        try_later(call);
    else if (handshake->watch.fd < 0 && errno == ECONNREFUSED)
        find_ended(call);
    else if (handshake->watch.fd < 0)
        finish(call, (fab_error_set_errno("cannot connect"), FAB_ERR_PEER));
    else if (fab_handshake_say(handshake, &call->hello, call->rank, -1) != FAB_OK)
        on_hang_up(call);
    else if (fab_service_watch(&handshake->net->service, &handshake->watch, EPOLLIN) != FAB_OK)
        finish(call, FAB_ERR_SYSTEM);
}

static fab_status confirm(struct call *call)
{
    struct fab_handshake *handshake = &call->handshake;
    struct fab_greeting confirmation = {.kind = FAB_CONFIRM};
    FAB_TRY(fab_handshake_open_shm(handshake, &handshake->passenger));
    FAB_TRY(fab_handshake_say(handshake, &confirmation, call->rank, -1));
    return fab_handshake_conclude(handshake);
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
        on_hang_up(call);
    else if (whole && handshake->heard.kind == FAB_BUSY)
        try_later(call);
    else if (whole && handshake->heard.kind != FAB_WELCOME)
        finish(call, fab_handshake_refusal(handshake));
    else if (whole)
        finish(call, handshake->segment ? FAB_OK : confirm(call));
}

static void on_event(struct fab_watch *watch, bool expired)
{
    struct call *call = fab_container_of(watch, struct call, handshake.watch);
    if (expired)
        attempt(call);
    else
        hear_answer(call);
}

static void start_call(struct fab_handshake *handshake, int rank)
{
    struct call *call = fab_container_of(handshake, struct call, handshake);
    struct fab_card card;
    handshake->calling = true;
    call->rank = rank;
    fab_status status = fab_boot_lookup(handshake->net->boot, rank, &card, sizeof card);
    if (status != FAB_OK) {
        finish(call, status);
        return;
    }
    call->local_name = card.local_name;
    call->hello.kind = FAB_HELLO;
    if (handshake->segment) {
        call->hello.segment.id = handshake->segment->id;
        call->hello.segment.bytes = handshake->segment->bytes;
        call->hello.segment.sharers = handshake->segment->sharers;
    } else {
        memcpy(handshake->neighbour->host, card.host, sizeof card.host);
        call->hello.transport = FAB_TRANSPORT_SHM;
    }
    attempt(call);
}

void fab_handshake_dial_neighbour(struct fab_peer *peer)
{
    peer->handshake = fab_handshake_create(peer->net, sizeof(struct call), -1, on_event);
    if (!peer->handshake) {
        peer->net->starved = true;
        return;
    }
    peer->handshake->neighbour = peer;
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
