/* What has gone wrong on a peer's routes, and what the user is told of it. */
#ifndef FAB_RUNTIME_NET_SETBACKS_H
#define FAB_RUNTIME_NET_SETBACKS_H

#include "runtime/net/routes.h"

/* Ticks between the tries of a route that fails, and of one that keeps failing. */
enum { FAB_REST = 4, FAB_LONG_REST = 32 };

/* What became of a call for `route`, made at the address of `via`. The last error says why. */
void fab_setback_note(struct fab_route *route, struct fab_route *via, enum fab_setback setback);
void fab_setback_note_drop(struct fab_bond *bond, int strand, enum fab_drop drop, const char *why);
void fab_setbacks_forget(struct fab_routes *routes);

/* The peer has proven itself in a greeting: at the address of `via`, unless that is NULL. */
void fab_routes_note_greeting(struct fab_routes *routes, struct fab_route *via);
void fab_route_note_working(struct fab_route *route);

/* Warns of the failures that have left `best` to carry the traffic. */
void fab_setbacks_report(struct fab_routes *routes, struct fab_route *best);
void fab_peer_warn_of_tcp(struct fab_peer *peer, const char *why);

/* Loses the peer, because its process has `ended` or else naming the routes. */
void fab_routes_give_up(struct fab_routes *routes, bool ended);

#endif
