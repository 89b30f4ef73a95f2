#include "runtime/net/upkeep.h"

#include "base/clock.h"
#include "runtime/net/handshake.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/socket.h"

#include <stdio.h>
#include <stdlib.h>

/* In ticks. An outage begins when all paths are in doubt, and ends in the peer's loss four
 * time-outs after they fell silent. */
enum {
    OUTAGE_TO_TRY_RAILS = 2,
    OUTAGE_TO_TRY_ALL = FAB_TICKS_TO_DROP,
    DARKNESS_TO_LOSE = 4 * FAB_TICKS_TO_DROP - FAB_TICKS_TO_DOUBT,
    ABSENCE_TO_LOSE = 2,
    REST = 4,
    LONG_REST = 32,
};

enum { FAILURES_TO_LONG_REST = 30, POLLS_PER_TICK = 64 };

#define EACH_ROUTE(route, routes)                                                                  \
    for (struct fab_route * (route) = (routes)->list; (route) < (routes)->list + (routes)->count;  \
         (route)++)

static struct fab_routes *routes_of(struct fab_bond *bond)
{
    return fab_container_of(bond, struct fab_routes, bond);
}

static int tier_of(const struct fab_route *route)
{
    return fab_route_strand(route)->tier;
}

static bool is_live(const struct fab_route *route)
{
    const struct fab_strand *strand = fab_route_strand(route);
    return fab_strand_is_usable(strand) && strand->silence < FAB_TICKS_TO_DOUBT;
}

static bool is_allowed(const struct fab_route *route)
{
    return route->routes->transports & route->transport;
}

/* NULL during an outage. */
static struct fab_route *best_live_route(struct fab_routes *routes)
{
    struct fab_route *best = NULL;
    EACH_ROUTE(route, routes)
    if (is_live(route) && (!best || tier_of(route) < tier_of(best)))
        best = route;
    return best;
}

static bool is_missed(struct fab_routes *routes)
{
    bool silent = false;
    EACH_ROUTE(route, routes)
    silent |= fab_route_strand(route)->silence > 0;
    return silent || routes->doubted || fab_bond_is_waiting(&routes->bond);
}

/* ---- What went wrong ---- */

static uint32_t nic_bit(const struct fab_route *route)
{
    return 1U << (route->mine + (route->transport == FAB_TRANSPORT_TCP) * FAB_PORTS_MAX);
}

static void note_failure(struct fab_route *route)
{
    route->failed = true;
    route->rest = ++route->failures < FAILURES_TO_LONG_REST ? REST : LONG_REST;
    route->routes->peer->net->doubted_nics |= nic_bit(route);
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

void fab_upkeep_note_setback(struct fab_route *route, struct fab_route *via,
                             enum fab_setback setback)
{
    struct fab_routes *routes = route->routes;
    bool of_address = setback != FAB_SETBACK_DENIED && setback != FAB_SETBACK_PASSING;
    bool own_address = via == route || via - routes->list == route->twin;
    if (of_address) {
        via->setback = setback;
        routes->doubted = true;
    }
    route->rest = route->failed ? REST : 1;
    if (setback == FAB_SETBACK_DENIED || (of_address && own_address)) {
        note_failure(route);
        note_trouble(route, fab_last_error());
    }

    if (of_address && via == routes->contact && via + 1 < routes->list + routes->count)
        routes->contact++;
    fab_log(FAB_LOG_DEBUG, "a call to %s at %s failed: %s", fab_peer_name(routes->peer).text,
            fab_route_name(route).text, fab_last_error());
    fab_bond_note_change(&routes->bond);
}

static void forget_setbacks(struct fab_routes *routes)
{
    routes->doubted = false;
    routes->absence = 0;
    EACH_ROUTE(route, routes)
    route->setback = FAB_SETBACK_NONE;
}

void fab_upkeep_note_greeting(struct fab_routes *routes, struct fab_route *via)
{
    routes->witnessed = true;
    forget_setbacks(routes);
    if (via) {
        via->answered = true;
        routes->contact = via;
    }
}

static void on_dropped(struct fab_bond *bond, int strand, enum fab_drop drop, const char *why)
{
    struct fab_routes *routes = routes_of(bond);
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

/* What the peer sent before it went may still lie in a completion queue. */
void fab_upkeep_on_hangup(struct fab_watch *watch, bool expired)
{
    (void)expired;
    struct fab_route *route = fab_container_of(watch, struct fab_route, hangup);
    struct fab_net *net = route->routes->peer->net;
    fab_service_hang_up(&net->service, watch);
    fab_net_serve(net, POLLS_PER_TICK);
    fab_strand_doom(fab_route_strand(route), FAB_DROP_FAILED, "the other end closed it");
    fab_net_serve(net, POLLS_PER_TICK);
}

/* ---- What the user is told ---- */

void fab_upkeep_warn_of_tcp(struct fab_peer *peer, const char *why)
{
    fab_log(peer->net->warned_of_tcp ? FAB_LOG_INFO : FAB_LOG_WARN,
            "falling back to TCP for %s because %s", fab_peer_name(peer).text, why);
    peer->net->warned_of_tcp = true;
}

/* One NIC that fails takes its paths to all peers with it, and gets one warning. */
static void report_failure(struct fab_route *route, const struct fab_route *best)
{
    struct fab_peer *peer = route->routes->peer;
    uint32_t nic = nic_bit(route);
    char why[FAB_SENTENCE_MAX];
    snprintf(why, sizeof why, "the path to %s failed: %s", fab_route_name(route).text,
             trouble_of(route));
    route->reported = true;
    if (route->transport != best->transport)
        fab_upkeep_warn_of_tcp(peer, why);
    else
        fab_log(peer->net->warned_of_nics & nic ? FAB_LOG_INFO : FAB_LOG_WARN,
                "%s is reached through %s because %s", fab_peer_name(peer).text,
                fab_route_nic(best), why);
    peer->net->warned_of_nics |= nic;
}

static void report(struct fab_routes *routes, struct fab_route *best)
{
    bool takes_over = best->transport != routes->home->transport;
    /* The paths to a process that has ended close one by one, and that is no fault of theirs. */
    EACH_ROUTE(route, routes)
    if (route->setback == FAB_SETBACK_ENDED)
        return;
    EACH_ROUTE(route, routes)
    {
        bool matters = route->worked || (route == routes->home && takes_over);
        if (route->failed && matters && !route->reported && route->copy == 0 &&
            tier_of(route) <= tier_of(best))
            report_failure(route, best);
    }
    /* Rails may fail one after another, and the last is then not the first to be reported. */
    if (takes_over && routes->home->reported && !routes->peer->net->warned_of_tcp)
        report_failure(routes->home, best);
}

static void note_working(struct fab_route *route)
{
    struct fab_routes *routes = route->routes;
    if (route->reported || !route->worked)
        fab_log(route->reported ? FAB_LOG_INFO : FAB_LOG_DEBUG, "%s is reached%s at %s",
                fab_peer_name(routes->peer).text, route->reported ? " again" : "",
                fab_route_name(route).text);
    routes->detours |= route->twin >= 0 && route->failures > 0 && !routes->met &&
                       !routes->list[route->twin].answered;
    routes->met |= route->transport == routes->home->transport;
    route->worked = true;
    route->failed = route->reported = false;
    route->failures = 0;
}

static void give_up(struct fab_routes *routes, bool ended)
{
    const struct fab_route *home = routes->home;
    if (ended) {
        fab_error_set("its process has ended or given up the connection");
    } else {
        fab_error_set("it cannot be reached at %s (%s)", fab_route_name(home).text,
                      trouble_of(home->trouble || home->twin >= 0 ? home : routes->contact));
        EACH_ROUTE(route, routes)
        if (route->copy == 0 && route != home && is_allowed(route))
            fab_error_set("%s, nor at %s", fab_last_error(), fab_route_name(route).text);
    }
    fab_peer_lose_by(routes->peer, ended ? FAB_LOSS_ENDED : FAB_LOSS_UNREACHABLE);
}

/* ---- What to call ---- */

bool fab_upkeep_can_spare_path(const struct fab_net *net)
{
    int paths = net->tcp.hub.link_count + (net->verbs ? fab_verbs_hub(net->verbs)->link_count : 0);
    return paths - net->bond_count < FAB_EXTRA_PATHS_MAX;
}

static bool better_ones_have_failed(const struct fab_route *route)
{
    EACH_ROUTE(other, route->routes)
    if (other != route && other->copy == 0 && !other->failed &&
        (other == route->routes->home || tier_of(other) < tier_of(route)))
        return false;
    return true;
}

static bool is_wanted(const struct fab_route *route, const struct fab_route *best)
{
    struct fab_routes *routes = route->routes;
    int tier = tier_of(route), best_tier = best ? tier_of(best) : FAB_NO_TIER;
    if (tier > best_tier || !is_allowed(route))
        return false;
    if (best_tier <= FAB_TIER_BORROWED || tier == best_tier)
        return routes->bond.carries_bulk && tier != FAB_TIER_OTHER &&
               (tier == FAB_TIER_OWN || better_ones_have_failed(route)) &&
               (route->copy == 0 || is_live(route - route->copy)) &&
               fab_upkeep_can_spare_path(routes->peer->net);
    /* A NIC that has failed one peer is not waited for alone at every other. */
    int patience = tier > FAB_TIER_BORROWED                                  ? OUTAGE_TO_TRY_ALL
                   : routes->peer->net->doubted_nics & nic_bit(routes->home) ? 0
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
    EACH_ROUTE(route, routes)
    {
        known |= route->worked;
        *ended |= route->setback == FAB_SETBACK_ENDED;
        all &= route->transport != FAB_TRANSPORT_TCP || route->setback == FAB_SETBACK_ENDED ||
               route->setback == FAB_SETBACK_UNREACHABLE;
    }
    return all && (*ended || !known);
}

static void abandon(struct fab_routes *routes)
{
    EACH_ROUTE(route, routes)
    {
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
    EACH_ROUTE(route, routes)
    if (is_live(route))
        note_working(route);

    bool ended;
    struct fab_route *best = best_live_route(routes);
    if (best) {
        report(routes, best);
    } else if (!is_missed(routes)) {
        return;
    } else if (is_plainly_gone(routes, &ended)) {
        give_up(routes, ended);
        return;
    }

    EACH_ROUTE(route, routes)
    {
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
    fab_upkeep_review(routes_of(bond));
}

const struct fab_bond_owner fab_upkeep = {on_dropped, on_changed};

/* ---- Ticks ---- */

static void count_outage(struct fab_routes *routes)
{
    bool listens = false, stopped = false, ended = false;
    EACH_ROUTE(route, routes)
    {
        bool connected = route->handshake && route->handshake->connected;
        listens |= connected;
        stopped |= connected && fab_route_is_known(route);
        ended |= route->setback == FAB_SETBACK_ENDED && fab_route_is_known(route);
        route->rest = (int)fab_min(route->rest, REST);
    }
    routes->outage += !stopped;
    routes->darkness += !listens;
    routes->absence += ended;
    if (routes->absence > ABSENCE_TO_LOSE || routes->darkness >= DARKNESS_TO_LOSE)
        give_up(routes, ended);
}

/* Returns whether one of its paths is overdue. */
static bool tend(struct fab_routes *routes, bool sound)
{
    bool overdue = false;
    fab_bond_tend(&routes->bond, routes->witnessed, sound);
    routes->witnessed = false;
    EACH_ROUTE(route, routes)
    {
        route->rest -= route->rest > 0;
        overdue |= fab_route_strand(route)->silence == FAB_TICKS_TO_ASK;
    }
    if (!best_live_route(routes) && is_missed(routes)) {
        count_outage(routes);
    } else {
        routes->outage = routes->darkness = 0;
        forget_setbacks(routes);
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

/* When a rail fails, a rank hangs on one peer but has idle paths on it to many. Asking after them
 * all at the first sign spares it from finding each one dead in turn. */
static void on_tick(struct fab_watch *watch, bool expired)
{
    (void)expired;
    struct fab_net *net = fab_container_of(watch, struct fab_net_watch, watch)->net;
    if (net->verbs)
        fab_verbs_tend(net->verbs);
    fab_net_serve(net, POLLS_PER_TICK);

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
    EACH_ROUTE(route, routes)
    if (route->copy == 0 && is_allowed(route))
        fab_log(FAB_LOG_INFO, "to %s, the route to %s %s", routes->peer->host,
                fab_route_name(route).text, uses[tier_of(route)]);
}
