#include "runtime/net/upkeep.h"

#include "base/clock.h"
#include "runtime/net/handshake.h"
#include "runtime/net/setbacks.h"
#include "runtime/os/socket.h"

#include <errno.h>

/* In ticks. An outage begins when all paths are in doubt, and ends in the peer's loss four
 * time-outs after they fell silent. */
enum {
    OUTAGE_TO_TRY_RAILS = 2,
    OUTAGE_TO_TRY_ALL = FAB_TICKS_TO_DROP,
    DARKNESS_TO_LOSE = 4 * FAB_TICKS_TO_DROP - FAB_TICKS_TO_DOUBT,
    ABSENCE_TO_LOSE = 2,
};

static bool is_missed(struct fab_routes *routes)
{
    bool silent = false;
    fab_routes_each (route, routes)
        silent |= fab_route_strand(route)->silence > 0;
    return silent || routes->doubted || fab_bond_is_waiting(&routes->bond);
}

/* What the peer sent before it went may still lie in a completion queue. */
void fab_upkeep_on_hangup(struct fab_watch *watch, bool expired)
{
    (void)expired;
    struct fab_route *route = fab_container_of(watch, struct fab_route, hangup);
    struct fab_net *net = route->routes->peer->net;
    int error = fab_socket_error(watch->fd);
    fab_service_hang_up(&net->service, watch);
    /* The network that the socket ran over may have failed, and that need not be the path's. */
    if (error != 0 && error != ECONNRESET && error != EPIPE)
        return;
    fab_net_serve(net, FAB_POLLS_PER_SERVING);
    fab_strand_doom(fab_route_strand(route), FAB_DROP_FAILED, "the other end closed it");
    fab_net_serve(net, FAB_POLLS_PER_SERVING);
}

/* ---- What to call ---- */

/* Whether the rank can afford a path that is not needed to reach a peer. */
static bool can_spare_path(const struct fab_net *net)
{
    int paths = net->tcp.hub.link_count + (net->verbs ? fab_verbs_hub(net->verbs)->link_count : 0);
    return paths - net->bond_count < FAB_EXTRA_PATHS_MAX;
}

static bool is_being_set_up(const struct fab_route *route)
{
    const struct fab_strand *strand = fab_route_strand(route);
    return route->handshake ? !route->handshake->knocking : strand->open && !strand->path->proven;
}

/* With none to spare, a peer gets one path of each transport at a time. */
static bool has_rival(const struct fab_route *route, bool counting_calls)
{
    fab_routes_each (other, route->routes)
        if (other != route &&
            (other->transport == route->transport || other->transport == FAB_TRANSPORT_VERBS) &&
            (fab_route_is_live(other) ||
             (counting_calls && other->transport == route->transport && is_being_set_up(other))))
            return true;
    return false;
}

bool fab_upkeep_is_surplus(const struct fab_route *route)
{
    return !can_spare_path(route->routes->peer->net) && has_rival(route, false);
}

/* If the caller is right that it needs the path, our own will be found dead by its next call. */
bool fab_upkeep_admits(struct fab_route *route)
{
    const struct fab_peer *peer = route->routes->peer;
    if (can_spare_path(peer->net) || !has_rival(route, peer->net->rank < peer->rank))
        return true;
    fab_bond_sound(&route->routes->bond);
    return false;
}

static bool better_ones_have_failed(const struct fab_route *route)
{
    fab_routes_each (other, route->routes)
        if (other != route && other->copy == 0 && !other->failed &&
            (other == route->routes->home || fab_route_tier(other) < fab_route_tier(route)))
            return false;
    return true;
}

static bool is_wanted(const struct fab_route *route, const struct fab_route *best)
{
    struct fab_routes *routes = route->routes;
    int tier = fab_route_tier(route), best_tier = best ? fab_route_tier(best) : FAB_NO_TIER;
    if (tier > best_tier || !fab_route_is_allowed(route))
        return false;
    /* An address that has answered a knock does not wait behind others that may be dead. */
    if (!can_spare_path(routes->peer->net) && has_rival(route, route != routes->contact))
        return false;
    if (best_tier <= FAB_TIER_BORROWED || tier == best_tier)
        return (routes->bond.carries_bulk || (route == routes->home && route->worked)) &&
               tier != FAB_TIER_OTHER && (tier == FAB_TIER_OWN || better_ones_have_failed(route)) &&
               (route->copy == 0 || fab_route_is_live(route - route->copy));
    /* A NIC that has failed one peer is not waited for alone at every other. */
    int patience = tier > FAB_TIER_BORROWED ? OUTAGE_TO_TRY_ALL
                   : routes->peer->net->doubted_nics & fab_route_nic_bit(routes->home)
                       ? 0
                       : OUTAGE_TO_TRY_RAILS;
    return route->copy == 0 && (better_ones_have_failed(route) || routes->outage >= patience);
}

/* One address at first, since calls to a stopped rank pile up in its kernel. */
static bool needs_knock(const struct fab_route *route)
{
    const struct fab_routes *routes = route->routes;
    return route->transport == FAB_TRANSPORT_TCP &&
           (routes->doubted || routes->outage >= (route == routes->contact ? 1 : 2));
}

/* Connecting a RoCE queue pair blocks while its next hop is looked up, so it is best tried only
 * once a call on the same rail has got through. A firewall there earns one try another way. */
static struct fab_route *via_for(struct fab_route *route)
{
    struct fab_routes *routes = route->routes;
    if (route->transport == FAB_TRANSPORT_TCP)
        return route;
    bool detours = route->twin < 0 || routes->detours || (!routes->met && route->failures == 1);
    return detours ? routes->contact : &routes->list[route->twin];
}

/* Whether every address says at once that the peer is not there. A cable that is out says the same,
 * and is given time if the peer has been there before. */
static bool is_plainly_gone(struct fab_routes *routes, bool *ended)
{
    bool all = true, known = false;
    *ended = false;
    fab_routes_each (route, routes) {
        known |= route->worked;
        *ended |= route->setback == FAB_SETBACK_ENDED;
        all &= route->transport != FAB_TRANSPORT_TCP || route->setback == FAB_SETBACK_ENDED ||
               route->setback == FAB_SETBACK_UNREACHABLE;
    }
    return all && (*ended || !known);
}

static void abandon(struct fab_routes *routes)
{
    fab_routes_each (route, routes) {
        if (route->handshake)
            fab_handshake_end(route->handshake);
        fab_strand_drop(fab_route_strand(route), FAB_DROP_NEEDLESS, NULL);
    }
    fab_bond_free_records(&routes->bond);
}

void fab_upkeep_review(struct fab_routes *routes)
{
    if (routes->peer->lost_at) {
        abandon(routes);
        return;
    }
    fab_routes_each (route, routes)
        if (fab_route_is_live(route))
            fab_route_note_working(route);

    bool ended;
    struct fab_route *best = fab_routes_best(routes);
    if (best) {
        fab_setbacks_report(routes, best);
    } else if (!is_missed(routes)) {
        return;
    } else if (is_plainly_gone(routes, &ended)) {
        fab_routes_give_up(routes, ended);
        return;
    }

    fab_routes_each (route, routes) {
        if (route->handshake || route->rest > 0)
            continue;
        if (!fab_route_strand(route)->path && is_wanted(route, best))
            fab_handshake_dial_route(route, via_for(route), FAB_HELLO);
        else if (!best && needs_knock(route))
            fab_handshake_dial_route(route, route, FAB_KNOCK);
    }
}

static void on_changed(struct fab_bond *bond)
{
    fab_upkeep_review(fab_routes_of(bond));
}

const struct fab_bond_owner fab_upkeep = {fab_setback_note_drop, on_changed};

/* ---- Ticks ---- */

static void count_outage(struct fab_routes *routes)
{
    bool listens = false, stopped = false, ended = false;
    fab_routes_each (route, routes) {
        bool connected = route->handshake && route->handshake->connected;
        listens |= connected;
        stopped |= connected && fab_route_is_known(route);
        ended |= route->setback == FAB_SETBACK_ENDED && fab_route_is_known(route);
        route->rest = (int)fab_min(route->rest, FAB_REST);
    }
    routes->outage += !stopped;
    routes->darkness += !listens;
    routes->absence += ended;
    if (routes->absence > ABSENCE_TO_LOSE || routes->darkness >= DARKNESS_TO_LOSE)
        fab_routes_give_up(routes, ended);
}

/* Stand-ins that an outage opened would otherwise use up the spare paths for good. Both ends may do
 * this at once, each to the other's best, so each keeps two. */
static void prune(struct fab_routes *routes)
{
    const struct fab_route *best = fab_routes_best(routes);
    int live = 0;
    fab_routes_each (route, routes)
        live += fab_route_is_live(route);
    fab_routes_each (route, routes) {
        if (live > 2 && fab_route_is_live(route) && fab_route_tier(route) > fab_route_tier(best) &&
            !can_spare_path(routes->peer->net)) {
            fab_strand_drop(fab_route_strand(route), FAB_DROP_NEEDLESS, NULL);
            live--;
        }
    }
}

/* Returns whether one of its paths is overdue. */
static bool tend(struct fab_routes *routes, bool sound)
{
    bool overdue = false;
    fab_bond_tend(&routes->bond, routes->witnessed, sound);
    routes->stranded =
        routes->outage >= FAB_TICKS_TO_DOUBT && (routes->stranded || routes->witnessed);
    routes->witnessed = false;
    fab_routes_each (route, routes) {
        route->rest -= route->rest > 0;
        overdue |= fab_route_strand(route)->silence == FAB_TICKS_TO_ASK;
    }
    if (!fab_routes_best(routes) && is_missed(routes)) {
        count_outage(routes);
    } else {
        routes->outage = routes->darkness = 0;
        fab_setbacks_forget(routes);
        prune(routes);
    }
    fab_upkeep_review(routes);
    return overdue;
}

static void tend_all(struct fab_net *net, struct fab_list *peers, bool sound)
{
    fab_list_each (node, peers) {
        struct fab_peer *peer = fab_container_of(node, struct fab_peer, known);
        if (peer->routes && !peer->lost_at)
            net->path_overdue |= tend(peer->routes, sound);
    }
}

/* Or a peer would go on writing with keys that are gone, and break each new path in turn. */
static void void_targets(struct fab_net *net)
{
    fab_list_each (node, &net->known_peers) {
        struct fab_peer *peer = fab_container_of(node, struct fab_peer, known);
        if (peer->routes)
            fab_bond_fence(&peer->routes->bond);
    }
}

/* When a rail fails, a rank hangs on one peer but has idle paths on it to many. Asking after them
 * all at the first sign spares it from finding each one dead in turn. */
static void on_tick(struct fab_watch *watch, bool expired)
{
    (void)expired;
    struct fab_net *net = fab_container_of(watch, struct fab_net_watch, watch)->net;
    if (net->verbs && fab_verbs_tend(net->verbs))
        void_targets(net);
    fab_net_stand_in(net);
    fab_net_serve(net, FAB_POLLS_PER_SERVING);

    net->ticks_stalled = net->sleepers > 0 && !net->data_arrived ? net->ticks_stalled + 1 : 0;
    bool sound = net->path_overdue || net->ticks_stalled % FAB_TICKS_TO_DROP == 1;
    net->data_arrived = net->path_overdue = false;
    tend_all(net, &net->known_peers, sound);
    tend_all(net, &net->outsiders.peers, sound);
    fab_net_serve(net, 1);
    fab_service_set_deadline(&net->service, watch, net->tick);
}

/* Crowded ranks are slow for good reason. */
void fab_upkeep_init(struct fab_net *net, double path_timeout)
{
    int64_t tick = fab_clock_from_seconds(path_timeout / FAB_TICKS_TO_DROP);
    net->tick = (int64_t)fab_clamp(tick, FAB_MILLISECOND, 3600 * FAB_SECOND) *
                (1 + net->roster.machine.crowding / 32);
    net->ticker.net = net;
    fab_watch_init(&net->ticker.watch, -1, on_tick);
}

/* The routes to one peer show what was chosen for them all. */
void fab_upkeep_begin(struct fab_routes *routes)
{
    static const char *const uses[] = {"carries this rank's data",
                                       "stands by, being another rank's rail or a spare",
                                       "stands by for TCP", "stands by, being no rail"};
    struct fab_net *net = routes->peer->net;
    if (net->bond_count++ > 0)
        return;
    fab_service_set_deadline(&net->service, &net->ticker.watch, net->tick);
    fab_routes_each (route, routes)
        if (route->copy == 0 && fab_route_is_allowed(route))
            fab_log(FAB_LOG_INFO, "to %s, the route to %s %s", routes->peer->host,
                    fab_route_name(route).text, uses[fab_route_tier(route)]);
}
