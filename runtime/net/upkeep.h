/* Keeping peers on other hosts within reach: which routes to call and when, and when to give a peer
 * up. The service thread does it in ticks, so it goes on while the application computes.
 *
 * Silence on all paths does not tell a cut cable from a stopped rank. So the peer is then knocked
 * for at each of its addresses. If it answers, the paths are at fault; if only its kernel does, it
 * is stopped and is waited for; if nothing does, it is lost. */
#ifndef FAB_RUNTIME_NET_UPKEEP_H
#define FAB_RUNTIME_NET_UPKEEP_H

#include "runtime/net/routes.h"

extern const struct fab_bond_owner fab_upkeep;

void fab_upkeep_init(struct fab_net *net, double path_timeout);

/* For new routes. */
void fab_upkeep_begin(struct fab_routes *routes);

/* Calls the routes that are wanted now. */
void fab_upkeep_review(struct fab_routes *routes);

/* Whether to grant the peer's call for a path on `route`, which has none. */
bool fab_upkeep_admits(struct fab_route *route);

/* Whether another path does its job and none can be spared. Calls count only once they connect. */
bool fab_upkeep_is_surplus(const struct fab_route *route);

void fab_upkeep_on_hangup(struct fab_watch *watch, bool expired);

#endif
