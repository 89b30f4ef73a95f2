#include "runtime/net/handshake.h"

#include "base/random.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/socket.h"

#include <stdlib.h>

struct fab_handshake *fab_handshake_create(struct fab_net *net, size_t bytes, int fd,
                                           void (*handle)(struct fab_watch *, bool))
{
    struct fab_handshake *handshake = calloc(1, bytes);
    if (!handshake)
        return NULL;
    handshake->net = net;
    handshake->passenger = -1;
    fab_watch_init(&handshake->watch, fd, handle);
    fab_list_append(&net->handshakes, &handshake->node);
    return handshake;
}

void fab_handshake_hang_up(struct fab_handshake *handshake)
{
    fab_service_forget(&handshake->net->service, &handshake->watch);
    fab_close(&handshake->watch.fd);
    fab_close(&handshake->passenger);
    handshake->nonce = 0;
    handshake->bytes_heard = 0;
    memset(&handshake->heard, 0, sizeof handshake->heard);
}

static void drop_link(struct fab_handshake *handshake)
{
    if (handshake->link)
        handshake->link->close(handshake->link);
    handshake->link = NULL;
}

void fab_handshake_end(struct fab_handshake *handshake)
{
    fab_handshake_hang_up(handshake);
    drop_link(handshake);
    if (handshake->peer)
        handshake->peer->handshake = NULL;
    if (handshake->segment)
        handshake->segment->handshake = NULL;
    if (handshake->stranger)
        handshake->net->stranger_count--;
    else
        fab_net_rouse(handshake->net);
    fab_list_remove(&handshake->node);
    free(handshake);
}

void fab_handshakes_end_all(struct fab_net *net)
{
    fab_list_each_safe (node, &net->handshakes)
        fab_handshake_end(fab_container_of(node, struct fab_handshake, node));
    fab_list_each_safe (node, &net->strangers)
        fab_handshake_end(fab_container_of(node, struct fab_handshake, node));
}

/* The nonce being answered takes the proof's place while the proof is worked out. */
static uint64_t prove(const struct fab_net *net, struct fab_greeting *greeting, uint64_t answered)
{
    greeting->proof = answered;
    return greeting->proof = fab_siphash(net->roster.secret, greeting, sizeof *greeting);
}

fab_status fab_handshake_say(struct fab_handshake *handshake, struct fab_greeting *greeting, int to,
                             int passenger)
{
    struct fab_net *net = handshake->net;
    FAB_TRY(fab_random_fill(&handshake->nonce, sizeof handshake->nonce));
    greeting->wire_version = FAB_WIRE_VERSION;
    greeting->from = net->rank;
    greeting->to = to;
    greeting->nonce = handshake->nonce |= 1;
    memcpy(greeting->host, net->card.host, sizeof greeting->host);
    prove(net, greeting, handshake->heard.nonce);

    /* A new socket always has room for so little. */
    if (fab_socket_send(handshake->watch.fd, greeting, sizeof *greeting, passenger) !=
        sizeof *greeting)
        return fab_fail_errno("cannot send a greeting");
    return FAB_OK;
}

fab_status fab_handshake_hear(struct fab_handshake *handshake, bool *whole)
{
    struct fab_net *net = handshake->net;
    struct fab_greeting *heard = &handshake->heard;
    *whole = false;
    ssize_t got = fab_socket_receive(handshake->watch.fd, (char *)heard + handshake->bytes_heard,
                                     sizeof *heard - handshake->bytes_heard, &handshake->passenger);
    if (got < 0)
        return fab_would_block() ? FAB_OK : fab_fail_errno("cannot receive a greeting");
    if (got == 0)
        return fab_fail(FAB_ERR_PEER, "the connection was closed");
    handshake->bytes_heard += got;
    if (handshake->bytes_heard < sizeof *heard)
        return FAB_OK;

    uint64_t claimed = heard->proof;
    handshake->bytes_heard = 0;
    if (prove(net, heard, handshake->nonce) != claimed || heard->wire_version != FAB_WIRE_VERSION ||
        heard->to != net->rank || heard->from < 0 || heard->from >= net->size ||
        heard->from == net->rank)
        return fab_fail(FAB_ERR_PEER, "whoever answered is not part of this job");
    *whole = true;
    return FAB_OK;
}

fab_status fab_handshake_open_shm(struct fab_handshake *handshake, int *fd)
{
    struct fab_net *net = handshake->net;
    int neighbour = fab_layout_local_index(&net->roster.layout, handshake->peer->rank);
    return fab_shm_link_open(&net->shm, fd, neighbour, fab_socket_process(handshake->watch.fd),
                             &handshake->peer->sink, &handshake->link);
}

fab_status fab_handshake_conclude(struct fab_handshake *handshake, unsigned transport)
{
    struct fab_peer *peer = handshake->peer;
    int socket = handshake->watch.fd;
    fab_service_forget(&handshake->net->service, &handshake->watch);
    if (transport == FAB_TRANSPORT_TCP) {
        drop_link(handshake);
        FAB_TRY(fab_tcp_link_open(&handshake->net->tcp, socket, &peer->sink, &handshake->link));
        socket = -1;
    }
    fab_peer_attach(peer, handshake->link, socket);
    handshake->link = NULL;
    handshake->watch.fd = -1;
    return FAB_OK;
}

fab_status fab_handshake_fall_back(struct fab_handshake *handshake)
{
    struct fab_net *net = handshake->net;
    drop_link(handshake);
    if (!(net->roster.transports & FAB_TRANSPORT_TCP))
        return fab_fail(FAB_ERR_SYSTEM, "%s, and FABCOLL_TRANSPORT does not allow tcp",
                        fab_last_error());
    fab_log(net->warned_of_tcp ? FAB_LOG_INFO : FAB_LOG_WARN,
            "falling back to TCP for rank %d on %s because %s", handshake->peer->rank,
            handshake->peer->host, fab_last_error());
    net->warned_of_tcp = true;
    return FAB_OK;
}
