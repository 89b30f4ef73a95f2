/* How long a call takes on a fabric, and what it puts on each link.
 *
 * Every byte of every plan is routed, which gives the time of the busiest link. One slice is
 * taken through the plans, which gives the time of the longest chain of messages. The slices then
 * follow each other as closely as the busiest link and the engine's window allow. Nothing within
 * a host takes time, and neither do headers or lost packets. */
#ifndef FAB_COLL_PREDICT_PREDICT_H
#define FAB_COLL_PREDICT_PREDICT_H

#include "coll/predict/routes.h"
#include "coll/predict/traffic.h"

/* Where a job runs. */
struct fab_site {
    const struct fab_fabric *fabric; /* with a rate on every link that is up */
    const int *port_of;              /* by rank */
    double latency;                  /* of a message between hosts, in seconds */

    bool sprays; /* otherwise each pair of ranks hashes to one path */
    uint64_t hash_seed;
    int slow_rank;    /* or -1 */
    double slow_rate; /* at which it sends and receives, within its host too */
};

struct fab_prediction {
    double seconds;
    double busiest_seconds;  /* of the busiest link, or the slow rank */
    double slice_seconds;    /* of one slice on its own */
    double bytes_per_rank;   /* the most that one sends */
    double network_bytes;    /* between hosts */
    double spine_bytes;      /* between leaves */
    double cross_rail_bytes; /* between ports of different rails */
    int most_hops;
    double *loads; /* bytes by link, for the caller to free, even after a failure */
};

fab_status fab_predict(const struct fab_traffic *traffic, const struct fab_site *site,
                       struct fab_prediction *prediction);

/* The time of the first slice, if no two ranks ever wanted the same link. */
fab_status fab_predict_slice(const struct fab_traffic *traffic, const struct fab_site *site,
                             double *seconds);

static inline double fab_wire_seconds(double bytes, double rate)
{
    return 8 * bytes / rate;
}

#endif
