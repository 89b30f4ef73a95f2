#include "runtime/net/routes.h"

#include "runtime/net/handshake.h"
#include "runtime/net/setbacks.h"
#include "runtime/net/upkeep.h"

#include <stdio.h>
#include <stdlib.h>

enum { NICS_MAX = FAB_ADDRESSES_MAX };
_Static_assert((int)FAB_PORTS_MAX <= NICS_MAX, "ports are matched as addresses are");

/* Side 0 is the lower rank's, so that ties fall alike at both ends. */
struct matching {
    int counts[2];
    int merits[NICS_MAX][NICS_MAX];

    int pair_count;
    struct pair {
        int ends[2];
        bool exclusive;
    } pairs[2 * NICS_MAX];
    bool paired[2][NICS_MAX];
};

/* Adds the best pair of which `free_ends` or more have no partner yet. */
static bool add_pair(struct matching *matching, int free_ends)
{
    struct pair *pair = &matching->pairs[matching->pair_count];
    int best = 0;
    for (int a = 0; a < matching->counts[0]; a++) {
        for (int b = 0; b < matching->counts[1]; b++) {
            int merit = matching->merits[a][b] ? 2 * matching->merits[a][b] + (a == b) : 0;
            if (merit > best && !matching->paired[0][a] + !matching->paired[1][b] >= free_ends) {
                best = merit;
                *pair = (struct pair){{a, b}, free_ends == 2};
            }
        }
    }
    if (best == 0)
        return false;
    matching->paired[0][pair->ends[0]] = matching->paired[1][pair->ends[1]] = true;
    matching->pair_count++;
    return true;
}

/* One to one as far as that goes. A NIC that is left over shares a partner, to stand in for its
 * host's others. */
static void match(struct matching *matching)
{
    for (int free_ends = 2; free_ends > 0;)
        free_ends -= !add_pair(matching, free_ends);
}

static void match_ports(const struct fab_port_addresses *low, const struct fab_port_addresses *high,
                        struct matching *matching)
{
    *matching = (struct matching){.counts = {low->count, high->count}};
    for (int a = 0; a < low->count; a++)
        for (int b = 0; b < high->count; b++)
            matching->merits[a][b] = fab_verbs_pair_merit(&low->list[a], &high->list[b]);
    match(matching);
}

static void match_addresses(const struct fab_addresses *low, const struct fab_addresses *high,
                            bool loopback, struct matching *matching)
{
    *matching = (struct matching){.counts = {low->count, high->count}};
    for (int a = 0; a < low->count; a++)
        for (int b = 0; b < high->count; b++)
            matching->merits[a][b] = loopback ? a == b : fab_addresses_pair_merit(low, a, high, b);
    match(matching);
}

static bool is_loopback(const struct fab_routes *routes)
{
    struct fab_addresses loopback = fab_addresses_loopback();
    return IN6_ARE_ADDR_EQUAL(&routes->addresses.list->ip, &loopback.list->ip);
}

static bool is_rail(const struct fab_route *route, const struct fab_card *theirs)
{
    const struct fab_card *mine = &route->routes->peer->net->card;
    if (route->transport == FAB_TRANSPORT_VERBS)
        return mine->ports.list[route->mine].ethernet == mine->ports.list->ethernet;
    if (is_loopback(route->routes))
        return route->mine == 0;
    return route->mine < mine->tcp_usable && route->theirs < theirs->tcp_usable;
}

static void add_routes(struct fab_routes *routes, const struct matching *matching,
                       unsigned transport, int copies, const struct fab_card *card)
{
    int me = routes->peer->net->rank > routes->peer->rank;
    for (const struct pair *pair = matching->pairs; pair < matching->pairs + matching->pair_count;
         pair++) {
        for (int copy = 0; copy < copies; copy++) {
            struct fab_route *route = &routes->list[routes->count++];
            *route = (struct fab_route){routes,          transport, pair->ends[me],
                                        pair->ends[!me], copy,      .twin = -1};
            route->rail = pair->exclusive && is_rail(route, card);
            fab_watch_init(&route->hangup, -1, fab_upkeep_on_hangup);
        }
    }
}

static void find_twins(struct fab_routes *routes, int verbs_count)
{
    for (struct fab_route *route = routes->list; route < routes->list + verbs_count; route++)
        for (int i = routes->count - 1; i >= verbs_count; i--)
            if (IN6_ARE_ADDR_EQUAL(&routes->ports.list[route->theirs].gid.ip,
                                   &routes->addresses.list[routes->list[i].theirs].ip))
                route->twin = i;
}

/* Among the first `count`. Ranks whose nearest NIC has no partner share out the others. */
static struct fab_route *find_home(struct fab_route *list, int count, int nearest)
{
    struct fab_route *rails[2 * NICS_MAX] = {list};
    int rail_count = 0;
    for (struct fab_route *route = list; route < list + count; route++) {
        if (route->rail && route->mine == nearest)
            return route;
        if (route->rail && route->copy == 0)
            rails[rail_count++] = route;
    }
    return rails[rail_count > 0 ? nearest % rail_count : 0];
}

/* Ranks that can keep all of their host's rails busy do best on the nearest one each. */
static bool keeps_to_home(const struct fab_net *net, bool verbs)
{
    int rails = verbs ? net->card.ports.rails : net->card.tcp_rails, usable = net->card.tcp_usable;
    if (verbs) {
        usable = 0;
        for (int port = 0; port < net->card.ports.count; port++)
            usable += net->card.ports.list[port].ethernet == net->card.ports.list->ethernet;
    }
    return usable == rails && fab_layout_local_size(&net->roster.layout, net->rank) >= rails;
}

static enum fab_tier tier_of(const struct fab_route *route, bool only_home)
{
    const struct fab_route *home = route->routes->home;
    if (route->transport != home->transport)
        return route->rail ? FAB_TIER_TCP : FAB_TIER_OTHER;
    if ((route->mine == home->mine && route->theirs == home->theirs) || (route->rail && !only_home))
        return FAB_TIER_OWN;
    return route->rail || route->transport == FAB_TRANSPORT_VERBS ? FAB_TIER_BORROWED
                                                                  : FAB_TIER_OTHER;
}

static void rank_routes(struct fab_routes *routes, int verbs_count)
{
    const struct fab_net *net = routes->peer->net;
    /* An aggregator is visited once for each rail. */
    bool visits = routes->peer->rank == FAB_AGGREGATOR;
    int rail = routes->peer->visit.rail;
    routes->contact = find_home(routes->list + verbs_count, routes->count - verbs_count,
                                visits ? rail : net->tcp_rail);
    routes->home = verbs_count > 0
                       ? find_home(routes->list, verbs_count, visits ? rail : net->verbs_rail)
                       : routes->contact;
    bool only_home = visits || keeps_to_home(net, verbs_count > 0);
    for (int i = 0; i < routes->count; i++) {
        routes->bond.strands[i].tier = tier_of(&routes->list[i], only_home);
        routes->bond.strands[i].shares_wire = routes->list[i].copy > 0;
    }
}

static fab_status check_transports(struct fab_peer *peer, unsigned transports,
                                   const struct matching *ports, const struct matching *addresses)
{
    struct fab_net *net = peer->net;
    if (addresses->pair_count == 0)
        return fab_fail(FAB_ERR_PEER, "it has no IP address that could lead there from %s",
                        net->card.host);
    if (fab_rank_is_outside(peer->rank) && ports->pair_count == 0 &&
        !(transports & FAB_TRANSPORT_TCP))
        return fab_fail(FAB_ERR_SYSTEM,
                        "it cannot be reached by verbs, and FABCOLL_TRANSPORT does not allow tcp");
    /* A host with no verbs at all has been warned of already. */
    if (ports->pair_count > 0 || ports->counts[0] == 0 || ports->counts[1] == 0)
        return FAB_OK;
    const char *why = "the two hosts have no RDMA ports of the same kind";
    if (!(net->roster.transports & FAB_TRANSPORT_TCP))
        return fab_fail(FAB_ERR_SYSTEM, "%s, and FABCOLL_TRANSPORT does not allow tcp", why);
    fab_peer_warn_of_tcp(peer, why);
    return FAB_OK;
}

/* Long fragments take fewer system calls and answers, but shorter ones share out more evenly. */
static size_t payload_max_for(const struct fab_net *net, bool verbs)
{
    if (verbs)
        return FAB_VERBS_PAYLOAD_MAX;
    return net->roster.machine.rails > 1 ? FAB_TCP_PAYLOAD_MAX / 2 : FAB_TCP_PAYLOAD_MAX;
}

fab_status fab_routes_create(struct fab_peer *peer, const struct fab_card *card)
{
    struct fab_net *net = peer->net;
    const struct fab_card *low = net->rank < peer->rank ? &net->card : card;
    const struct fab_card *high = net->rank < peer->rank ? card : &net->card;
    struct fab_addresses loopback = fab_addresses_loopback();
    bool here = card->host_key == net->card.host_key;
    struct matching ports = {0}, addresses;
    unsigned transports = net->roster.transports & card->transports;
    if (transports & FAB_TRANSPORT_VERBS)
        match_ports(&low->ports, &high->ports, &ports);
    match_addresses(here ? &loopback : &low->addresses, here ? &loopback : &high->addresses, here,
                    &addresses);
    FAB_TRY(check_transports(peer, transports, &ports, &addresses));

    int copies = (int)fab_min(low->queue_pairs, high->queue_pairs);
    int verbs_count = ports.pair_count * copies, count = verbs_count + addresses.pair_count;
    struct fab_routes *routes = calloc(1, sizeof *routes + count * sizeof *routes->list);
    struct fab_strand *strands = calloc(count, sizeof *strands);
    if (!routes || !strands) {
        free(routes);
        free(strands);
        return fab_fail_memory("a link");
    }
    routes->peer = peer;
    routes->transports = transports;
    routes->tcp_port = card->tcp_port;
    routes->addresses = here ? loopback : card->addresses;
    routes->ports = card->ports;
    fab_bond_init(&routes->bond, &net->bonds, &fab_upkeep, &peer->sink,
                  payload_max_for(net, verbs_count > 0), strands, count);
    add_routes(routes, &ports, FAB_TRANSPORT_VERBS, copies, card);
    add_routes(routes, &addresses, FAB_TRANSPORT_TCP, 1, card);
    find_twins(routes, verbs_count);
    rank_routes(routes, verbs_count);

    peer->routes = routes;
    peer->link = &routes->bond.link;
    fab_upkeep_begin(routes);
    return FAB_OK;
}

void fab_routes_destroy(struct fab_routes *routes)
{
    routes->peer->net->bond_count--;
    for (int i = 0; i < routes->count; i++)
        free(routes->list[i].trouble);
    free(routes->bond.strands);
    free(routes);
}

const char *fab_route_nic(const struct fab_route *route)
{
    const struct fab_net *net = route->routes->peer->net;
    if (route->transport == FAB_TRANSPORT_VERBS)
        return fab_verbs_port_name(net->verbs, route->mine);
    return is_loopback(route->routes) ? "lo" : net->interfaces.names[route->mine];
}

struct fab_route_name fab_route_name(const struct fab_route *route)
{
    const struct fab_routes *routes = route->routes;
    bool verbs = route->transport == FAB_TRANSPORT_VERBS;
    struct fab_route_name name;
    char ip[INET6_ADDRSTRLEN];
    fab_address_format(verbs ? &routes->ports.list[route->theirs].gid.ip
                             : &routes->addresses.list[route->theirs].ip,
                       ip);
    snprintf(name.text, sizeof name.text, "%s through %s", ip, fab_route_nic(route));
    return name;
}
