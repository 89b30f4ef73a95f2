/* The counts of a rank's recent uneven calls. A signature has no room for them, so they are kept
 * here until a mismatch has to be put into words. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_COUNTS_H
#define FAB_RUNTIME_ENGINE_HEALTH_COUNTS_H

#include "runtime/engine/lane.h"

/* For an uneven call that has just got its number. */
void fab_counts_note(const struct fab_call *call);

/* By rank in the communicator. NULL if the call is not uneven, not yet made or long finished. */
const struct fab_traffic *fab_counts_recall(const fab_comm *comm, uint64_t call);

void fab_counts_free(fab_comm *comm);

#endif
