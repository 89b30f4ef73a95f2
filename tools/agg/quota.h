/* Sharing the pool. Each job that has streams gets an equal quota, and its windows are as wide as
 * fits in that. A job is over its quota only just after another has come, and then loses slots as
 * soon as they are needed. */
#ifndef FAB_TOOLS_AGG_QUOTA_H
#define FAB_TOOLS_AGG_QUOTA_H

#include "tools/agg/aggregator.h"

uint32_t agg_quota(const struct agg_server *server);
uint32_t agg_quota_window(const struct agg_job *job);

/* Makes room for a stream of `children`, or fails. Other jobs may lose streams, but not their
 * oldest. Release what was granted. */
fab_status agg_quota_admit(struct agg_job *job, uint32_t children);
void agg_quota_release(struct agg_job *job, uint32_t children);

/* Afterwards the pool has a free slot. Any stream may have been held or dismissed for it. */
void agg_quota_reclaim(struct agg_server *server);

#endif
