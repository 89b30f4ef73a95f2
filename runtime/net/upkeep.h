/* Keeping peers on other hosts within reach: which routes to call and when, what to tell the user,
 * and when to give a peer up. The service thread does it in ticks, so it goes on while the
 * application computes.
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

/* What became of a call for `route`, made at the address of `via`. The last error says why. */
void fab_upkeep_note_setback(struct fab_route *route, struct fab_route *via,
                             enum fab_setback setback);

/* The peer has proven itself in a greeting: at the address of `via`, unless that is NULL. */
void fab_upkeep_note_greeting(struct fab_routes *routes, struct fab_route *via);

/* Whether the rank can afford a path that is not needed to reach a peer. */
bool fab_upkeep_can_spare_path(const struct fab_net *net);

void fab_upkeep_on_hangup(struct fab_watch *watch, bool expired);
void fab_upkeep_warn_of_tcp(struct fab_peer *peer, const char *why);

#endif
