/* A routine is the plan of a call that has one slice and only short messages, unrolled, with every
 * length and place worked out. A short call between ranks that are in step is over in less time
 * than it takes to set up a request and interpret a plan.
 *
 * A routine never waits for long and never reports anything. At the first obstacle it stops, and
 * the call goes on from that place as a request. */
#ifndef FAB_RUNTIME_ENGINE_ROUTINE_H
#define FAB_RUNTIME_ENGINE_ROUTINE_H

#include "runtime/engine/lane.h"

/* For a blocking call, described as for fab_call_ops. Returns whether it is done; if not, it must
 * be submitted without letting go of the lock. */
bool fab_routine_try(fab_comm *comm, struct fab_call *call);

#endif
