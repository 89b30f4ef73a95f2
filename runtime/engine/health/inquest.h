/* An inquest takes a rank from a symptom to a verdict. The communicator stops at once. The rank
 * then looks into the symptom, and proposes a cause to the judge: the first member that answers. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_INQUEST_H
#define FAB_RUNTIME_ENGINE_HEALTH_INQUEST_H

#include "runtime/engine/health/notice.h"

/* The last error is the sentence so far. Returns NULL if the communicator had failed already. */
struct fab_inquest *fab_inquest_open(fab_comm *comm, fab_status status, enum fab_blame blame,
                                     int culprit);

/* Returns whether it needs another turn soon. */
bool fab_inquests_tick(struct fab_engine *engine, int64_t now);

/* The first of the members that may judge which is neither lost nor silent; else this rank. */
int fab_bench_find_judge(const fab_comm *comm, int64_t now);

/* Pings the members that may judge and those that stand for other hosts, so that when it matters
 * their silence is known already. */
void fab_bench_sound(const fab_comm *comm);

/* Members on up to `most` hosts other than those of this rank and of `apart`. Returns how many. */
int fab_bench_find_outsiders(const fab_comm *comm, int apart, int *ranks, int most);

enum { FAB_BENCH_HOSTS = 4 };

#endif
