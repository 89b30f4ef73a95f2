#include "runtime/net/outsider.h"

#include "base/clock.h"
#include "base/random.h"
#include "runtime/net/handshake.h"
#include "runtime/os/socket.h"

#include <errno.h>

#define PAUSE (20 * FAB_MILLISECOND)

/* A host hangs up on a false proof, but also when it has too many strangers at its door. */
enum { HANG_UPS_MAX = 5 };

struct knock {
    struct fab_handshake handshake;
    int hang_ups;
};

void fab_outsiders_accept(struct fab_net *net, const char *key, fab_deliver_fn *deliver,
                          void *context)
{
    fab_secret_from_text(net->outsiders.key, key);
    net->outsiders.deliver = deliver;
    net->outsiders.context = context;
}

struct fab_peer *fab_outsider_visit(struct fab_net *net, const struct in6_addr *ip, uint16_t port,
                                    int rail)
{
    uint64_t id;
    struct fab_peer *peer =
        fab_random_fill(&id, sizeof id) == FAB_OK ? fab_peer_create(net, FAB_AGGREGATOR) : NULL;
    if (peer)
        peer->visit = (struct fab_visit){id, *ip, port, .rail = rail};
    return peer;
}

/* ---- Knocking. Whoever waits for the link decides how long that may take. ---- */

static void finish(struct knock *knock, fab_status status)
{
    if (status != FAB_OK)
        fab_peer_lose(knock->handshake.neighbour);
    fab_handshake_end(&knock->handshake);
}

static void await(struct knock *knock, uint32_t events)
{
    if (fab_service_watch(&knock->handshake.net->service, &knock->handshake.watch, events) !=
        FAB_OK)
        finish(knock, FAB_ERR_SYSTEM);
}

static void attempt(struct knock *knock)
{
    const struct fab_visit *visit = &knock->handshake.neighbour->visit;
    knock->handshake.connected = false;
    knock->handshake.watch.fd = fab_socket_dial_tcp(NULL, &visit->ip, visit->port);
    if (knock->handshake.watch.fd < 0)
        finish(knock, fab_fail(FAB_ERR_PEER, "%s", strerror(errno)));
    else
        await(knock, EPOLLOUT);
}

static void on_hang_up(struct knock *knock)
{
    if (++knock->hang_ups == HANG_UPS_MAX) {
        finish(knock, fab_fail(FAB_ERR_PEER, "it does not accept the key, or is no fabagg of this "
                                             "version"));
        return;
    }
    fab_handshake_hang_up(&knock->handshake);
    fab_service_set_deadline(&knock->handshake.net->service, &knock->handshake.watch,
                             PAUSE << knock->hang_ups);
}

static void greet(struct knock *knock)
{
    struct fab_handshake *handshake = &knock->handshake;
    int error = fab_socket_error(handshake->watch.fd);
    handshake->connected = true;
    if (error)
        finish(knock, fab_fail(FAB_ERR_PEER, "%s", strerror(error)));
    else if (fab_handshake_say(handshake, &(struct fab_greeting){.kind = FAB_KNOCK}, FAB_AGGREGATOR,
                               -1) != FAB_OK)
        on_hang_up(knock);
    else
        await(knock, EPOLLIN);
}

static void hear_answer(struct knock *knock)
{
    struct fab_handshake *handshake = &knock->handshake;
    bool whole;
    if (fab_handshake_hear(handshake, &whole) != FAB_OK)
        on_hang_up(knock);
    else if (whole && handshake->heard.kind != FAB_BUSY)
        finish(knock, fab_handshake_refusal(handshake));
    else if (whole)
        finish(knock, handshake->neighbour->lost_at
                          ? FAB_OK
                          : fab_peer_call_at(handshake->neighbour, &handshake->heard.card));
}

static void on_event(struct fab_watch *watch, bool expired)
{
    struct knock *knock = fab_container_of(watch, struct knock, handshake.watch);
    if (expired)
        attempt(knock);
    else if (!knock->handshake.connected)
        greet(knock);
    else
        hear_answer(knock);
}

void fab_outsider_knock(struct fab_peer *peer)
{
    peer->handshake = fab_handshake_create(peer->net, sizeof(struct knock), -1, on_event);
    if (!peer->handshake) {
        fab_error_set("there is no memory for a connection");
        fab_peer_lose(peer);
        return;
    }
    peer->handshake->neighbour = peer;
    peer->handshake->calling = true;
    attempt(fab_container_of(peer->handshake, struct knock, handshake));
}

/* ---- Answering ---- */

fab_status fab_outsider_find(struct fab_net *net, const struct fab_greeting *greeting,
                             struct fab_peer **peer)
{
    fab_list_each (node, &net->outsiders.peers) {
        *peer = fab_container_of(node, struct fab_peer, known);
        if ((*peer)->visit.id == greeting->visit && (*peer)->rank == greeting->from)
            return FAB_OK;
    }
    *peer = NULL;
    if (!net->outsiders.takes_guests || greeting->from != FAB_GUEST)
        return fab_fail(FAB_ERR_PEER, "it takes no guests");
    /* Its bond would go on counting where ours began again. */
    if (greeting->acquainted)
        return fab_fail(FAB_ERR_PEER, "it has dropped the link, or has been started again");
    if (greeting->kind == FAB_KNOCK)
        return FAB_OK;
    if (!(*peer = fab_peer_create(net, FAB_GUEST)))
        return fab_fail_memory("a guest");
    (*peer)->visit = (struct fab_visit){.id = greeting->visit, .began_at = fab_clock_now()};
    return FAB_OK;
}
