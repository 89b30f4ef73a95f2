#include "runtime/net/peer.h"

#include "base/clock.h"
#include "runtime/link/self.h"
#include "runtime/net/flow.h"
#include "runtime/net/handshake.h"
#include "runtime/net/outsider.h"
#include "runtime/net/upkeep.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/socket.h"

#include <stdio.h>
#include <stdlib.h>

void fab_fragment_keep(struct fab_list *list, struct fab_peer *peer,
                       const struct fab_header *header, const void *payload)
{
    struct fab_stock *stock = &peer->net->stock;
    struct fab_fragment *fragment = fab_stock_take(stock, sizeof *fragment + header->bytes);
    if (!fragment) {
        peer->net->starved = true;
        return;
    }
    fragment->peer = peer;
    fragment->stock = stock;
    fragment->header = *header;
    if (header->bytes > 0)
        fab_copy(fragment->payload, payload, header->bytes, false);
    fab_list_append(list, &fragment->node);
}

void fab_fragment_free(struct fab_fragment *fragment)
{
    fab_list_remove(&fragment->node);
    fab_stock_return(fragment->stock, fragment, sizeof *fragment + fragment->header.bytes);
}

void fab_fragments_free(struct fab_list *list)
{
    fab_list_each_safe (node, list)
        free(fab_container_of(node, struct fab_fragment, node));
    fab_list_init(list);
}

static void on_fragment(struct fab_sink *sink, const struct fab_header *header, const void *payload)
{
    struct fab_peer *peer = fab_container_of(sink, struct fab_peer, sink);
    if (header->type < FAB_FRAGMENT_OFFLOAD && !fab_rank_is_outside(peer->rank))
        fab_flow_deliver(peer, header, payload);
    else if (peer->net->outsiders.deliver && payload)
        peer->net->outsiders.deliver(peer, header, payload);
}

static void on_lost_link(struct fab_sink *sink)
{
    fab_peer_lose(fab_container_of(sink, struct fab_peer, sink));
}

static void on_knock_or_hangup(struct fab_watch *watch, bool expired)
{
    (void)expired;
    struct fab_peer *peer = fab_container_of(watch, struct fab_peer, hangup);
    char knocks[256];
    ssize_t got = read(watch->fd, knocks, sizeof knocks);
    peer->net->knocked = true;
    if (got > 0 || (got < 0 && fab_would_block()))
        return;
    fab_error_set("its process has ended or given up the connection");
    fab_peer_lose_by(peer, FAB_LOSS_ENDED);
}

struct fab_peer *fab_peer_create(struct fab_net *net, int rank)
{
    struct fab_peer *peer = malloc(sizeof *peer);
    if (!peer) {
        net->starved = true;
        return NULL;
    }
    *peer = (struct fab_peer){
        net, rank, {on_fragment, on_lost_link}, .eager_credit = (int64_t)net->eager_budget};
    fab_watch_init(&peer->hangup, -1, on_knock_or_hangup);
    struct fab_list *lists[] = {&peer->with_mail, &peer->inflows, &peer->early, &peer->grants,
                                &peer->mail};
    for (size_t i = 0; i < FAB_LENGTH(lists); i++)
        fab_list_init(lists[i]);
    bool outside = fab_rank_is_outside(rank);
    fab_list_append(outside ? &net->outsiders.peers : &net->known_peers, &peer->known);
    return outside ? peer : (net->peers[rank] = peer);
}

struct fab_peer_name fab_peer_name(const struct fab_peer *peer)
{
    struct fab_peer_name name;
    if (fab_rank_is_outside(peer->rank))
        snprintf(name.text, sizeof name.text, "%s on %s",
                 peer->rank == FAB_GUEST ? "a guest" : "the aggregator", peer->host);
    else
        snprintf(name.text, sizeof name.text, "rank %d on %s", peer->rank, peer->host);
    return name;
}

void fab_peer_destroy(struct fab_peer *peer)
{
    if (peer->handshake)
        fab_handshake_end(peer->handshake);
    for (int i = 0; peer->routes && i < peer->routes->count; i++)
        if (peer->routes->list[i].handshake)
            fab_handshake_end(peer->routes->list[i].handshake);
    if (peer->link)
        peer->link->close(peer->link);
    if (peer->routes)
        fab_routes_destroy(peer->routes);
    fab_service_hang_up(&peer->net->service, &peer->hangup);
    fab_fragments_free(&peer->early);
    fab_fragments_free(&peer->grants);
    fab_fragments_free(&peer->mail);
    fab_list_remove(&peer->with_mail);
    fab_list_remove(&peer->known);
    free(peer);
}

fab_status fab_peer_call_at(struct fab_peer *peer, const struct fab_card *card)
{
    memcpy(peer->host, card->host, sizeof card->host);
    FAB_TRY(fab_routes_create(peer, card));
    peer->routes->bond.lacks_path = true;
    fab_upkeep_review(peer->routes);
    return FAB_OK;
}

static fab_status call_across_network(struct fab_peer *peer)
{
    struct fab_card card;
    FAB_TRY(fab_boot_lookup(peer->net->boot, peer->rank, &card, sizeof card));
    return fab_peer_call_at(peer, &card);
}

void fab_peer_connect(struct fab_peer *peer)
{
    fab_status status = FAB_OK;
    if (peer->handshake || peer->lost_at)
        return;
    if (fab_rank_is_outside(peer->rank))
        fab_outsider_knock(peer);
    else if (peer->rank == peer->net->rank)
        status = fab_self_link_open(&peer->sink, &peer->link);
    else if (fab_net_is_neighbour(peer->net, peer->rank))
        fab_handshake_dial_neighbour(peer);
    else
        status = call_across_network(peer);
    if (status != FAB_OK)
        fab_peer_lose(peer);
}

void fab_peer_attach(struct fab_peer *peer, struct fab_link *link, struct fab_watch *socket)
{
    peer->link = link;
    fab_watch_take_over(&peer->hangup, socket);
    if (fab_service_watch(&peer->net->service, &peer->hangup, EPOLLIN) != FAB_OK)
        fab_peer_lose(peer);
    fab_log(FAB_LOG_DEBUG, "rank %d on %s is reached through shared memory", peer->rank,
            peer->host);
    fab_net_rouse(peer->net);
}

void fab_peer_lose(struct fab_peer *peer)
{
    fab_peer_lose_by(peer, FAB_LOSS_OTHER);
}

void fab_peer_lose_by(struct fab_peer *peer, enum fab_loss loss)
{
    if (peer->lost_at)
        return;
    peer->net->losses++;
    peer->loss = loss;
    peer->lost_at = fab_clock_now();
    snprintf(peer->fate, sizeof peer->fate, "%s", fab_last_error());
    fab_service_hang_up(&peer->net->service, &peer->hangup);
    if (peer->routes)
        fab_bond_note_change(&peer->routes->bond);
    fab_net_rouse(peer->net);
}

/* Bells wake only ranks that wait. A byte on the socket wakes the service thread. */
static void knock(const struct fab_peer *peer)
{
    if (peer->hangup.fd >= 0)
        fab_socket_send(peer->hangup.fd, "", 1, -1);
}

static bool send_control(struct fab_peer *peer, const struct fab_header *header,
                         const void *payload)
{
    struct fab_link *link = fab_peer_link(peer);
    struct iovec piece = {(void *)payload, header->bytes};
    bool sent = link && link->send(link, header, &piece, header->bytes > 0);
    if (sent && header->type == FAB_FRAGMENT_NOTICE)
        knock(peer);
    return sent;
}

void fab_peer_post(struct fab_peer *peer, const struct fab_header *header, const void *payload)
{
    if (fab_list_empty(&peer->mail) && send_control(peer, header, payload))
        return;
    if (header->type == FAB_FRAGMENT_NOTICE)
        knock(peer); /* so that it makes room */
    fab_fragment_keep(&peer->mail, peer, header, payload);
    if (fab_list_empty(&peer->with_mail))
        fab_list_append(&peer->net->peers_with_mail, &peer->with_mail);
}

bool fab_peer_send_mail(struct fab_peer *peer)
{
    bool moved = false;
    fab_list_each_safe (node, &peer->mail) {
        struct fab_fragment *fragment = fab_container_of(node, struct fab_fragment, node);
        if (!peer->lost_at && !send_control(peer, &fragment->header, fragment->payload))
            return moved;
        fab_fragment_free(fragment);
        moved = true;
    }
    fab_list_remove(&peer->with_mail);
    return moved;
}

bool fab_peer_settled(struct fab_peer *peer)
{
    return peer->lost_at || !peer->link ||
           (fab_list_empty(&peer->mail) && peer->link->settled(peer->link));
}
