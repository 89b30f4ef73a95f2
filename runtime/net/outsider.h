/* Outsiders: peers that are no rank of our job. One that we visit is an aggregator, and one that
 * visits us is a guest. They prove the aggregators' key in place of the job's secret, and they
 * have no flows: all that they send goes to one function.
 *
 * A visit begins with a KNOCK at an address, whose answer brings the card. From there on the two
 * are peers like any others, with a random number in their greetings to tell visits apart. */
#ifndef FAB_RUNTIME_NET_OUTSIDER_H
#define FAB_RUNTIME_NET_OUTSIDER_H

#include "runtime/net/peer.h"

/* `deliver` also gets the fragments from FAB_FRAGMENT_OFFLOAD on that ranks send. */
void fab_outsiders_accept(struct fab_net *net, const char *key, fab_deliver_fn *deliver,
                          void *context);

/* A new peer, which is called when it is first needed. Its link prefers our NIC number `rail`.
 * NULL if there is no memory. */
struct fab_peer *fab_outsider_visit(struct fab_net *net, const struct in6_addr *ip, uint16_t port,
                                    int rail);

/* ---- The rest is for this folder. ---- */

struct fab_greeting;

void fab_outsider_knock(struct fab_peer *peer);

/* The visit that a caller's greeting belongs to, which may be a new guest's. `*peer` is NULL for a
 * KNOCK that only wants our card. It fails for a visit that is over. */
fab_status fab_outsider_find(struct fab_net *net, const struct fab_greeting *greeting,
                             struct fab_peer **peer);

#endif
