/* The plan checker. It runs all ranks' plans on symbols, one slice at a time and with no buffering
 * in the links, and proves that:
 *
 *   every rank ends with the right blocks, each contribution in them once, and if the problem is
 *   ordered, reduced as the rank tree; a barrier lets no rank go before all have come;
 *   nothing deadlocks, and every message is the length that its receiver expects;
 *   nothing is read before it is written or overwritten while in flight, whatever the timing;
 *   the board is read only after its writer's signal, and not rewritten after that signal;
 *   lent buffers are used only between two signals, and no other rank touches what one delivers;
 *   scratch stays within what slicing allows for. */
#ifndef FAB_COLL_CHECK_CHECK_H
#define FAB_COLL_CHECK_CHECK_H

#include "coll/method.h"

/* `plans` has each rank's. If it returns false, the last error has the first objection. */
bool fab_plans_check(const struct fab_method *method, const struct fab_problem *problem,
                     bool in_place, const struct fab_plan *plans);

#endif
