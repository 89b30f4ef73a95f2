/* The loss of a rank: whether it dooms a call, and what became of the rank. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_LOSS_H
#define FAB_RUNTIME_ENGINE_HEALTH_LOSS_H

#include "runtime/engine/health/notice.h"

/* Fails the communicator. `call` is the number of the call that `during` names, or 0. */
void fab_loss_report(fab_comm *comm, int rank, uint64_t call, struct fab_phrase during);

/* A member whose process has ended, or FAB_NOBODY. One that crashed comes first. */
int fab_loss_find_ended(const fab_comm *comm);

/* Whether it is known to have ended by a signal or with a status other than 0. */
bool fab_loss_is_crash(const struct fab_engine *engine, int rank);

#endif
