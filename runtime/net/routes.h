/* A route is a pair of NICs, one here and one on a peer's host, that a path can run between. Both
 * ranks work out the same list from their two cards, and each route is a strand of their bond. */
#ifndef FAB_RUNTIME_NET_ROUTES_H
#define FAB_RUNTIME_NET_ROUTES_H

#include "runtime/link/bond.h"
#include "runtime/net/peer.h"

/* Traffic takes the lowest tier that works. */
enum fab_tier {
    FAB_TIER_OWN,      /* the rails that this rank stripes over */
    FAB_TIER_BORROWED, /* those of the host's other ranks */
    FAB_TIER_TCP,      /* TCP on the rails, where there is RDMA */
    FAB_TIER_OTHER,    /* TCP on any other network */
};

/* How a call failed. */
enum fab_setback {
    FAB_SETBACK_NONE,
    FAB_SETBACK_ENDED,       /* nobody listens there, or the peer has given us up */
    FAB_SETBACK_UNREACHABLE, /* the network says that it cannot get there */
    FAB_SETBACK_SILENT,      /* the network says nothing */
    FAB_SETBACK_DENIED,      /* the ranks met, but one of them cannot make the path */
    FAB_SETBACK_PASSING,     /* the peer was busy, or hung up */
};

struct fab_route {
    struct fab_routes *routes;
    uint8_t transport;
    uint8_t mine, theirs; /* indexes of ports or of addresses */
    uint8_t copy;         /* among the queue pairs of one rail */
    bool rail;            /* and not a management network, or a NIC's second partner */
    int twin;             /* of a RoCE route, the TCP route to the same address; or -1 */

    struct fab_handshake *handshake;
    struct fab_watch hangup; /* of a queue pair: the socket that set it up */
    uint16_t generation;     /* of the last path that both ends agreed on */

    bool failed;              /* it was tried, and has not worked since */
    bool blocked;             /* its last try held the rank up */
    bool worked;              /* ever */
    bool answered;            /* the peer has ever answered at its address */
    bool reported;            /* its failure is in the log */
    enum fab_setback setback; /* at its address, since the peer was last heard */
    int failures, rest;       /* in a row; ticks until it may be tried again */
    char *trouble;            /* the last, or NULL */
};

struct fab_routes {
    struct fab_bond bond;
    struct fab_peer *peer;
    unsigned transports; /* that both ends allow */
    uint16_t tcp_port;
    struct fab_addresses addresses; /* the peer's, and its ports */
    struct fab_port_addresses ports;

    struct fab_route *home;    /* the first to try */
    struct fab_route *contact; /* the TCP route at whose address the peer is likeliest to answer */
    bool detours;              /* queue pairs work, though TCP does not on their rails */
    bool met;                  /* a path has worked */
    bool doubted;              /* a path was closed on us, and the peer has not been heard since */
    bool stranded;  /* it has answered a call well into this outage, so the paths are at fault */
    bool witnessed; /* the peer has answered a call during this tick */
    int outage;     /* ticks without a path that we needed */
    int darkness;   /* those of them in which not even its kernel took a call */
    int absence;    /* those in which its process seemed to have ended */

    int count;
    struct fab_route list[]; /* those over verbs first */
};

/* Gives the peer its routes, and their bond as its link. */
fab_status fab_routes_create(struct fab_peer *peer, const struct fab_card *card);
void fab_routes_destroy(struct fab_routes *routes);

static inline struct fab_strand *fab_route_strand(const struct fab_route *route)
{
    return &route->routes->bond.strands[route - route->routes->list];
}

#define fab_routes_each(route, routes)                                                             \
    for (struct fab_route * (route) = (routes)->list; (route) < (routes)->list + (routes)->count;  \
         (route)++)

static inline struct fab_routes *fab_routes_of(struct fab_bond *bond)
{
    return fab_container_of(bond, struct fab_routes, bond);
}

static inline int fab_route_tier(const struct fab_route *route)
{
    return fab_route_strand(route)->tier;
}

static inline bool fab_route_is_live(const struct fab_route *route)
{
    const struct fab_strand *strand = fab_route_strand(route);
    return fab_strand_is_usable(strand) && strand->silence < FAB_TICKS_TO_DOUBT;
}

static inline bool fab_route_is_allowed(const struct fab_route *route)
{
    return route->routes->transports & route->transport;
}

/* NULL during an outage. */
static inline struct fab_route *fab_routes_best(struct fab_routes *routes)
{
    struct fab_route *best = NULL;
    fab_routes_each (route, routes)
        if (fab_route_is_live(route) && (!best || fab_route_tier(route) < fab_route_tier(best)))
            best = route;
    return best;
}

static inline uint32_t fab_route_nic_bit(const struct fab_route *route)
{
    return 1U << (route->mine + (route->transport == FAB_TRANSPORT_TCP) * FAB_PORTS_MAX);
}

/* Whether the peer, and no stranger, is at its address. */
static inline bool fab_route_is_known(const struct fab_route *route)
{
    return route->answered || route->worked;
}

/* This end of a route: "mlx5_0:1" or "eth0". */
const char *fab_route_nic(const struct fab_route *route);

struct fab_route_name {
    char text[INET6_ADDRSTRLEN + 80];
};

/* "10.0.0.2 through eth0" */
struct fab_route_name fab_route_name(const struct fab_route *route);

#endif
