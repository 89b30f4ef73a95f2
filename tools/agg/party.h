/* Parties and their jobs: who they are, what they say, and their leaving. */
#ifndef FAB_TOOLS_AGG_PARTY_H
#define FAB_TOOLS_AGG_PARTY_H

#include "tools/agg/aggregator.h"

/* Takes every fragment that comes to the server. */
void agg_party_hear(struct fab_peer *peer, const struct fab_header *header, const void *payload);

void agg_party_post(struct agg_party *party, struct fab_header header, const void *payload);

/* The job's link to the aggregator at `address`, which is made if need be. */
fab_status agg_party_visit(struct agg_job *job, const struct fab_aggregator_address *address,
                           struct agg_party **parent);

/* Ends the links that were lost or dropped, or `all`, and the jobs that then have no guest. */
void agg_parties_sweep(struct agg_server *server, bool all);

#endif
