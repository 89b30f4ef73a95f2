#include "runtime/net/setbacks.h"

#include "runtime/net/handshake.h"

#include <stdio.h>
#include <stdlib.h>

enum { FAILURES_TO_LONG_REST = 30 };

static void note_failure(struct fab_route *route)
{
    route->failed = true;
    route->rest = ++route->failures < FAILURES_TO_LONG_REST ? FAB_REST : FAB_LONG_REST;
    route->routes->peer->net->doubted_nics |= fab_route_nic_bit(route);
}

static void note_trouble(struct fab_route *route, const char *why)
{
    free(route->trouble);
    route->trouble = strdup(why);
}

static const char *trouble_of(const struct fab_route *route)
{
    return route->trouble ? route->trouble : "nothing gets through";
}

void fab_setback_note(struct fab_route *route, struct fab_route *via, enum fab_setback setback)
{
    struct fab_routes *routes = route->routes;
    bool of_address = setback != FAB_SETBACK_DENIED && setback != FAB_SETBACK_PASSING;
    bool own_address = via == route || via - routes->list == route->twin;
    if (of_address) {
        via->setback = setback;
        routes->doubted = true;
    }
    route->rest = route->failed ? FAB_REST : 1;
    if (setback == FAB_SETBACK_DENIED || (of_address && own_address)) {
        note_failure(route);
        note_trouble(route, fab_last_error());
    }

    if (of_address && via == routes->contact) {
        do
            routes->contact = &routes->list[(routes->contact - routes->list + 1) % routes->count];
        while (routes->contact->transport != FAB_TRANSPORT_TCP);
    }
    fab_log(FAB_LOG_DEBUG, "a call to %s at %s failed: %s", fab_peer_name(routes->peer).text,
            fab_route_name(route).text, fab_last_error());
    fab_bond_note_change(&routes->bond);
}

void fab_setbacks_forget(struct fab_routes *routes)
{
    routes->doubted = false;
    routes->absence = 0;
    fab_routes_each (route, routes)
        route->setback = FAB_SETBACK_NONE;
}

void fab_routes_note_greeting(struct fab_routes *routes, struct fab_route *via)
{
    routes->witnessed = true;
    fab_setbacks_forget(routes);
    if (via) {
        via->answered = true;
        routes->contact = via;
    }
}

void fab_setback_note_drop(struct fab_bond *bond, int strand, enum fab_drop drop, const char *why)
{
    struct fab_routes *routes = fab_routes_of(bond);
    struct fab_route *route = &routes->list[strand];
    struct fab_handshake *handshake = route->handshake;
    if (handshake && handshake->has_path) {
        handshake->has_path = false;
        fab_handshake_end(handshake);
    }
    fab_service_hang_up(&routes->peer->net->service, &route->hangup);
    if (drop == FAB_DROP_NEEDLESS)
        return;

    /* A path that has worked and is closed on us may only have been fenced, so it gets another try
     * before any other does. */
    routes->doubted = true;
    note_trouble(route, why);
    if (drop == FAB_DROP_SILENT || !bond->strands[strand].was_proven)
        note_failure(route);
}

/* ---- What the user is told ---- */

void fab_peer_warn_of_tcp(struct fab_peer *peer, const char *why)
{
    fab_log(peer->net->warned_of_tcp ? FAB_LOG_INFO : FAB_LOG_WARN,
            "falling back to TCP for %s because %s", fab_peer_name(peer).text, why);
    peer->net->warned_of_tcp = true;
}

/* One NIC that fails takes its paths to all peers with it, and gets one warning. */
static void report_failure(struct fab_route *route, const struct fab_route *best)
{
    struct fab_peer *peer = route->routes->peer;
    uint32_t nic = fab_route_nic_bit(route);
    char why[FAB_SENTENCE_MAX];
    snprintf(why, sizeof why, "the path to %s failed: %s", fab_route_name(route).text,
             trouble_of(route));
    route->reported = true;
    if (route->transport != best->transport)
        fab_peer_warn_of_tcp(peer, why);
    else
        fab_log(peer->net->warned_of_nics & nic ? FAB_LOG_INFO : FAB_LOG_WARN,
                "%s is reached through %s because %s", fab_peer_name(peer).text,
                fab_route_nic(best), why);
    peer->net->warned_of_nics |= nic;
}

void fab_setbacks_report(struct fab_routes *routes, struct fab_route *best)
{
    bool takes_over = best->transport != routes->home->transport;
    /* The paths to a process that has ended close one by one, and that is no fault of theirs. */
    fab_routes_each (route, routes)
        if (route->setback == FAB_SETBACK_ENDED)
            return;
    fab_routes_each (route, routes) {
        bool matters = route->worked || (route == routes->home && takes_over);
        if (route->failed && matters && !route->reported && route->copy == 0 &&
            fab_route_tier(route) <= fab_route_tier(best))
            report_failure(route, best);
    }
    /* Rails may fail one after another, and the last is then not the first to be reported. */
    if (takes_over && routes->home->reported && !routes->peer->net->warned_of_tcp)
        report_failure(routes->home, best);
}

void fab_route_note_working(struct fab_route *route)
{
    struct fab_routes *routes = route->routes;
    if (route->reported || !route->worked)
        fab_log(route->reported ? FAB_LOG_INFO : FAB_LOG_DEBUG, "%s is reached%s at %s",
                fab_peer_name(routes->peer).text, route->reported ? " again" : "",
                fab_route_name(route).text);
    if (route->failed || !route->worked)
        routes->peer->net->doubted_nics &= ~fab_route_nic_bit(route);
    routes->detours |= route->twin >= 0 && route->failures > 0 && !routes->met &&
                       !routes->list[route->twin].answered;
    routes->met |= route->transport == routes->home->transport;
    route->worked = true;
    route->failed = route->reported = false;
    route->failures = route->rest = 0;
}

void fab_routes_give_up(struct fab_routes *routes, bool ended)
{
    const struct fab_route *home = routes->home;
    /* Of two ranks with no path between them, the first to give up may well exit. */
    ended &= !routes->stranded;
    if (ended) {
        fab_error_set("its process has ended or given up the connection");
    } else {
        const struct fab_route *knocked =
            home->twin >= 0 ? &routes->list[home->twin] : routes->contact;
        fab_error_set("it cannot be reached at %s (%s)", fab_route_name(home).text,
                      trouble_of(home->trouble ? home : knocked));
        fab_routes_each (route, routes)
            if (route->copy == 0 && route != home && fab_route_is_allowed(route))
                fab_error_set("%s, nor at %s", fab_last_error(), fab_route_name(route).text);
    }
    fab_peer_lose_by(routes->peer, ended ? FAB_LOSS_ENDED : FAB_LOSS_UNREACHABLE);
}
