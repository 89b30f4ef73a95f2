/* Two ranks that disagree about a call. They compare their calls before it too, since the first
 * difference is the cause, and a few other members then vote on which of the two is the odd one.
 * For an uneven call the two also compare their counts. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_MISMATCH_H
#define FAB_RUNTIME_ENGINE_HEALTH_MISMATCH_H

#include "runtime/engine/health/notice.h"

/* Both fail the communicator. For the second, the last error says why `rank` must have differed in
 * `call` or before. */
void fab_mismatch_report(fab_comm *comm, uint64_t call, const struct fab_signature *ours, int rank,
                         const struct fab_signature *theirs);
void fab_mismatch_suspect(fab_comm *comm, uint64_t call, int rank);

void fab_mismatch_hear_query(struct fab_engine *engine, const struct fab_notice *notice);
void fab_mismatch_hear_calls(struct fab_engine *engine, const struct fab_notice *notice);
void fab_mismatch_hear_counts_query(struct fab_engine *engine, const struct fab_notice *notice);
void fab_mismatch_hear_counts(struct fab_engine *engine, const struct fab_notice *notice);

#endif
