/* The caller's side of a handshake with another host. */
#include "runtime/net/handshake.h"

#include "base/clock.h"
#include "runtime/net/setbacks.h"
#include "runtime/net/upkeep.h"
#include "runtime/os/socket.h"

#include <errno.h>

/* In ticks. The first outlasts one lost SYN. The second is for an address that may lead to some
 * other server. It is long because a stopped rank's kernel queues every call until it goes on. */
enum { CONNECT_PATIENCE = 5, ANSWER_PATIENCE = 240 };

struct call {
    struct fab_handshake handshake;
    struct fab_route *via;
};

/* The last error says what happened. */
static void fail(struct call *call, enum fab_setback setback)
{
    fab_setback_note(call->handshake.route, call->via, setback);
    fab_handshake_end(&call->handshake);
}

static void fail_to_connect(struct call *call, int error)
{
    errno = error;
    fab_error_set_errno("cannot connect");
    fail(call, error == ECONNREFUSED                    ? FAB_SETBACK_ENDED
               : error == ETIMEDOUT                     ? FAB_SETBACK_SILENT
               : error == ECONNRESET || error == EAGAIN ? FAB_SETBACK_PASSING
                                                        : FAB_SETBACK_UNREACHABLE);
}

static void await(struct call *call, uint32_t events, int ticks)
{
    struct fab_handshake *handshake = &call->handshake;
    struct fab_net *net = handshake->net;
    fab_service_set_deadline(&net->service, &handshake->watch, ticks * net->tick);
    if (fab_service_watch(&net->service, &handshake->watch, events) != FAB_OK)
        fail(call, FAB_SETBACK_DENIED);
}

static void greet(struct call *call)
{
    struct fab_handshake *handshake = &call->handshake;
    struct fab_greeting hello = {.kind = handshake->knocking ? FAB_KNOCK : FAB_HELLO,
                                 .serial = ++handshake->net->hellos_sent};
    handshake->connected = true;
    handshake->generation = handshake->route->generation + 1;
    fab_socket_keep_alive(handshake->watch.fd, true);
    if (!handshake->knocking && fab_handshake_offer_path(handshake, &hello) != FAB_OK)
        fail(call, FAB_SETBACK_DENIED);
    else if (fab_handshake_say(handshake, &hello, handshake->route->routes->peer->rank, -1) ==
             FAB_OK)
        await(call, EPOLLIN, ANSWER_PATIENCE);
    else
        fail(call, fab_socket_was_cut(errno) ? FAB_SETBACK_PASSING : FAB_SETBACK_DENIED);
}

static fab_status confirm(struct fab_handshake *handshake)
{
    struct fab_greeting confirmation = {.kind = FAB_CONFIRM};
    fab_socket_keep_alive(handshake->watch.fd, false);
    FAB_TRY(fab_handshake_accept_path(handshake));
    FAB_TRY(fab_handshake_say(handshake, &confirmation, handshake->heard.from, -1));
    return fab_handshake_conclude(handshake);
}

static void hear_answer(struct call *call)
{
    struct fab_handshake *handshake = &call->handshake;
    struct fab_route *route = handshake->route;
    bool whole;
    if (fab_handshake_hear(handshake, &whole) != FAB_OK) {
        fail(call, FAB_SETBACK_PASSING);
        return;
    }
    if (!whole)
        return;

    enum fab_greeting_kind kind = handshake->heard.kind;
    fab_routes_note_greeting(route->routes, call->via);
    if (kind == FAB_BUSY) {
        route->rest = fab_routes_best(route->routes) && !handshake->knocking ? FAB_LONG_REST : 1;
        fab_handshake_end(handshake);
    } else if (kind == FAB_WELCOME && !handshake->knocking) {
        if (confirm(handshake) == FAB_OK)
            fab_handshake_end(handshake);
        else
            fail(call, FAB_SETBACK_DENIED);
    } else {
        fab_handshake_refusal(handshake);
        if (kind == FAB_SHUNNED)
            fab_peer_lose_by(route->routes->peer, FAB_LOSS_UNREACHABLE);
        fail(call, FAB_SETBACK_DENIED);
    }
}

static void on_event(struct fab_watch *watch, bool expired)
{
    struct call *call = fab_container_of(watch, struct call, handshake.watch);
    struct fab_net *net = call->handshake.net;
    if (!call->handshake.connected) {
        int error = expired ? ETIMEDOUT : fab_socket_error(watch->fd);
        if (error)
            fail_to_connect(call, error);
        else if (!call->handshake.knocking && fab_upkeep_is_surplus(call->handshake.route))
            fab_handshake_end(&call->handshake);
        else
            greet(call);
    } else if (expired) {
        fab_error_set("it does not answer");
        if (!fab_route_is_known(call->via))
            fail(call, FAB_SETBACK_PASSING);
    } else {
        hear_answer(call);
    }
    fab_net_serve(net, 2);
}

/* Where NICs share a subnet, only the source address can keep a connection to its rail. */
static const struct in6_addr *source_for(const struct fab_route *via)
{
    const struct fab_routes *routes = via->routes;
    const struct fab_address *mine = &routes->peer->net->card.addresses.list[via->mine];
    bool direct = via->rail && via->mine < routes->peer->net->card.addresses.count &&
                  fab_address_shares_subnet(mine, &routes->addresses.list[via->theirs].ip);
    return direct ? &mine->ip : NULL;
}

void fab_handshake_dial_route(struct fab_route *route, struct fab_route *via,
                              enum fab_greeting_kind kind)
{
    struct fab_routes *routes = route->routes;
    struct fab_handshake *handshake =
        fab_handshake_create(routes->peer->net, sizeof(struct call), -1, on_event);
    if (!handshake) {
        fab_error_set("there is no memory for a connection");
        fab_setback_note(route, via, FAB_SETBACK_DENIED);
        return;
    }
    struct call *call = fab_container_of(handshake, struct call, handshake);
    route->handshake = handshake;
    handshake->route = route;
    handshake->calling = true;
    handshake->knocking = kind == FAB_KNOCK;
    call->via = via;

    handshake->watch.fd = fab_socket_dial_tcp(
        source_for(via), &routes->addresses.list[via->theirs].ip, routes->tcp_port);
    if (handshake->watch.fd < 0)
        fail_to_connect(call, errno);
    else
        await(call, EPOLLOUT, CONNECT_PATIENCE);
}
