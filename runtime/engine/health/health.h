/* Health: how all ranks come to the same cause of a failure, and how they go on.
 *
 *   watchdog  sees a symptom: a lost peer, another signature, a wait that is too long
 *   loss, mismatch, trail, farewell  ask other ranks what lies behind it
 *   inquest   proposes that cause to one judge
 *   ruling    makes sure that any two judges take the same cause
 *   verdict   spreads the cause that the judge took
 *   shrink    agrees on who is left
 *
 * All of it moves in short turns, on a waiting thread or the service thread. While nothing is
 * wrong it sets no timer and sends nothing. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_HEALTH_H
#define FAB_RUNTIME_ENGINE_HEALTH_HEALTH_H

#include "runtime/engine/comm.h"
#include "runtime/net/peer.h"

/* Before the first communicator is made. Close it even after a failure. */
fab_status fab_health_open(struct fab_engine *engine);
void fab_health_close(struct fab_engine *engine);

/* Acts on a notice, and frees it. A turn should follow. */
void fab_health_hear(struct fab_engine *engine, struct fab_fragment *fragment);

/* May destroy a communicator that only its inquest kept. */
void fab_health_turn(struct fab_engine *engine);

/* Has the service thread give it a turn soon. */
void fab_health_expect_turn(struct fab_engine *engine);

/* For the service thread: whether something has happened that needs a turn. */
bool fab_health_has_news(const struct fab_engine *engine);

/* Whether a failed communicator's cause is final, and this process may exit without hiding it. */
bool fab_health_is_settled(const fab_comm *comm);

/* The same for all failures that this rank knows of. */
bool fab_health_is_quiet(const struct fab_engine *engine);

/* Needs no lock, and waits for it only briefly. */
void fab_health_abort(fab_comm *comm);

#endif
