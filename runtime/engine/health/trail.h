/* Who holds up a request that has long stood still. The rank asks those that it waits for, and they
 * ask in turn, until the question comes to a rank that is not waiting, or that does not answer. The
 * finding goes back the same way. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_TRAIL_H
#define FAB_RUNTIME_ENGINE_HEALTH_TRAIL_H

#include "runtime/engine/health/notice.h"

/* To be called again and again from time `since` on. NULL until there is a finding. */
const struct fab_finding *fab_trail_follow(const fab_request *request, int64_t since, int64_t now);

/* Has one rank print the last error, unless it has warned of `culprit` in the last `waited`. */
void fab_trail_warn(struct fab_engine *engine, int culprit, int64_t waited);

void fab_trail_hear(struct fab_engine *engine, const struct fab_notice *notice);
void fab_trail_hear_finding(struct fab_engine *engine, const struct fab_notice *notice);
void fab_trail_hear_warning(struct fab_engine *engine, const struct fab_notice *notice);

void fab_pursuit_end(struct fab_pursuit *pursuit);

#endif
