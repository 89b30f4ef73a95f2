#include "runtime/net/handshake.h"

#include "base/clock.h"
#include "base/random.h"
#include "runtime/net/soundness.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/socket.h"

#include <stdlib.h>

#define BLOCKING (200 * FAB_MILLISECOND)
enum { CALM_PER_BLOCKING = 10 };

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

void fab_handshake_end(struct fab_handshake *handshake)
{
    fab_handshake_hang_up(handshake);
    if (handshake->link)
        handshake->link->close(handshake->link);
    if (handshake->neighbour)
        handshake->neighbour->handshake = NULL;
    if (handshake->route)
        handshake->route->handshake = NULL;
    if (handshake->route && handshake->has_path)
        fab_strand_drop(fab_route_strand(handshake->route), FAB_DROP_NEEDLESS, NULL);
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
    const uint8_t *secret =
        fab_rank_is_outside(greeting->to) ? net->outsiders.key : net->roster.secret;
    greeting->proof = answered;
    return greeting->proof = fab_siphash(secret, greeting, sizeof *greeting);
}

static void sign_as_outsider(const struct fab_handshake *handshake, struct fab_greeting *greeting)
{
    const struct fab_routes *routes = handshake->route ? handshake->route->routes : NULL;
    greeting->from = greeting->to == FAB_GUEST ? FAB_AGGREGATOR : FAB_GUEST;
    greeting->visit = routes                 ? routes->peer->visit.id
                      : handshake->neighbour ? handshake->neighbour->visit.id
                                             : handshake->heard.visit;
    greeting->acquainted = routes && routes->bond.expected != 0;
}

static bool is_for_us(const struct fab_net *net, const struct fab_greeting *heard)
{
    if (fab_rank_is_outside(heard->to))
        return net->outsiders.deliver && fab_rank_is_outside(heard->from) &&
               heard->from != heard->to;
    return heard->to == net->rank && heard->from >= 0 && heard->from < net->size &&
           heard->from != net->rank;
}

/* Only neighbours share memory. */
static bool is_sound(const struct fab_net *net, const struct fab_greeting *heard)
{
    bool wants_memory = heard->kind == FAB_HELLO && heard->transport != FAB_TRANSPORT_TCP &&
                        heard->transport != FAB_TRANSPORT_VERBS;
    if (wants_memory &&
        (fab_rank_is_outside(heard->from) || !fab_net_is_neighbour(net, heard->from)))
        return false;
    return fab_is_flag(&heard->acquainted) && fab_card_is_sound(&heard->card);
}

fab_status fab_handshake_say(struct fab_handshake *handshake, struct fab_greeting *greeting, int to,
                             int passenger)
{
    struct fab_net *net = handshake->net;
    FAB_TRY(fab_random_fill(&handshake->nonce, sizeof handshake->nonce));
    greeting->wire_version = FAB_WIRE_VERSION;
    greeting->from = net->rank;
    greeting->to = handshake->addressee = to;
    if (fab_rank_is_outside(to))
        sign_as_outsider(handshake, greeting);
    greeting->nonce = handshake->nonce |= 1;
    memcpy(&greeting->card, &net->card, sizeof greeting->card);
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
        !is_for_us(net, heard) || !is_sound(net, heard) ||
        (handshake->nonce && heard->from != handshake->addressee))
        return fab_fail(FAB_ERR_PEER, "whoever answered is not part of this job");
    *whole = true;
    return FAB_OK;
}

fab_status fab_handshake_refusal(const struct fab_handshake *handshake)
{
    return fab_fail(FAB_ERR_PEER, "it reports: %.*s", (int)sizeof handshake->heard.refusal,
                    handshake->heard.refusal);
}

fab_status fab_handshake_open_shm(struct fab_handshake *handshake, int *fd)
{
    struct fab_net *net = handshake->net;
    struct fab_peer *peer = handshake->neighbour;
    return fab_shm_link_open(&net->shm, fd, fab_layout_local_index(&net->roster.layout, peer->rank),
                             fab_socket_process(handshake->watch.fd), &peer->sink,
                             &handshake->link);
}

/* A queue pair goes into its strand at once. Frames can overtake the last greeting, and a fence
 * must find every path that has been told of the old epoch. */
fab_status fab_handshake_offer_path(struct fab_handshake *handshake, struct fab_greeting *greeting)
{
    struct fab_route *route = handshake->route;
    struct fab_strand *strand = fab_route_strand(route);
    struct fab_path *path;
    greeting->transport = route->transport;
    greeting->path.route = (uint16_t)(route - route->routes->list);
    greeting->path.generation = handshake->generation;
    greeting->path.epoch = route->routes->bond.epoch;
    if (route->transport != FAB_TRANSPORT_VERBS)
        return FAB_OK;
    FAB_TRY(fab_verbs_path_open(handshake->net->verbs, route->mine, &strand->sink, &path,
                                &greeting->path.endpoint));
    fab_strand_attach(strand, path, handshake->generation);
    handshake->has_path = true;
    return FAB_OK;
}

fab_status fab_handshake_accept_path(struct fab_handshake *handshake)
{
    struct fab_route *route = handshake->route;
    route->generation = handshake->generation;
    handshake->remote_epoch = handshake->heard.path.epoch;
    if (!handshake->has_path)
        return FAB_OK;
    /* On RoCE this blocks while a dead next hop is looked up, and the whole rank with it. */
    struct fab_net *net = handshake->net;
    int64_t start = fab_clock_now();
    if (route->blocked && start < net->calm_at)
        return fab_fail(FAB_ERR_SYSTEM, "%s found no next hop a moment ago", fab_route_nic(route));
    fab_status status = fab_verbs_path_connect(fab_route_strand(route)->path,
                                               &handshake->heard.path.endpoint, route->copy);
    int64_t took = fab_clock_now() - start;
    route->blocked = status != FAB_OK && took > BLOCKING;
    if (route->blocked)
        net->calm_at = start + CALM_PER_BLOCKING * took;
    return status;
}

static fab_status open_path(struct fab_handshake *handshake, int socket)
{
    struct fab_net *net = handshake->net;
    struct fab_route *route = handshake->route;
    struct fab_strand *strand = fab_route_strand(route);
    if (handshake->has_path) {
        route->hangup.fd = socket;
        if (fab_service_watch(&net->service, &route->hangup, EPOLLRDHUP) != FAB_OK) {
            route->hangup.fd = -1;
            return FAB_ERR_SYSTEM;
        }
        handshake->has_path = false;
        fab_verbs_path_probe(strand->path);
    } else {
        struct fab_path *path;
        FAB_TRY(fab_tcp_path_open(&net->tcp, socket, &strand->sink, &path));
        fab_strand_attach(strand, path, handshake->generation);
        fab_tcp_path_probe(path);
    }
    fab_strand_open(strand, handshake->remote_epoch);
    return FAB_OK;
}

fab_status fab_handshake_conclude(struct fab_handshake *handshake)
{
    if (!handshake->route)
        fab_peer_attach(handshake->neighbour, handshake->link, &handshake->watch);
    fab_service_forget(&handshake->net->service, &handshake->watch);
    if (handshake->route)
        FAB_TRY(open_path(handshake, handshake->watch.fd));
    handshake->link = NULL;
    handshake->watch.fd = -1;
    return FAB_OK;
}
