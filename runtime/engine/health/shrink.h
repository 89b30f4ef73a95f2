/* The agreement on a communicator's survivors.
 *
 * Members JOIN the leader, the first member that they have not given up on. When all have joined or
 * been given up on, it PROPOSEs a set; when all of those have ACCEPTed, it COMMITs. A rank that
 * takes over as leader proposes the latest set that any joiner has accepted. So once one rank has
 * its answer no other is possible, whoever dies when. Messages may be repeated or ignored. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_SHRINK_H
#define FAB_RUNTIME_ENGINE_HEALTH_SHRINK_H

#include "runtime/engine/health/notice.h"

/* A set of members must fit in a notice. */
enum { FAB_SHRINK_RANKS_MAX = 16384 };

struct fab_agreement;

fab_status fab_shrink_begin(fab_comm *comm, struct fab_agreement **begun);
bool fab_shrink_has_ended(const struct fab_agreement *agreement);

/* Makes the new communicator, or says why this rank gets none. */
fab_status fab_shrink_conclude(struct fab_agreement *agreement, fab_comm **survivors);

/* Returns whether it needs another turn soon. */
bool fab_agreements_tick(struct fab_engine *engine, int64_t now);
void fab_agreements_free(struct fab_engine *engine);

void fab_shrink_hear(struct fab_engine *engine, const struct fab_notice *notice);

#endif
