/* Which NIC serves which GPU or rank. Sets of NICs are arrays of flags, parallel to host->nics. */
#ifndef FAB_TOPO_HOST_CHOICE_H
#define FAB_TOPO_HOST_CHOICE_H

#include "topo/host/host.h"

/* The NICs meant for collectives, alive or not: the RDMA devices, or on a host with none, the
 * interfaces that are not far slower than the fastest. */
void fab_choice_candidates(const struct fab_host *host, bool *nics);

/* Drops the dead, then Ethernet if there is InfiniBand, then those far slower than the fastest. */
void fab_choice_keep_best(const struct fab_host *host, bool *nics);

/* Lists in `nearest` those of `nics` that tie for nearest to `place`, and returns how many. */
int fab_choice_nearest(const struct fab_host *host, const bool *nics, int place, int *nearest);

/* Gives each of `count` users, which are at `places`, one of its nearest NICs, so that the load is
 * as even as that allows. A user gets -1 if `nics` is empty. */
void fab_choice_share(const struct fab_host *host, const bool *nics, const int *places, int count,
                      int *chosen);

#endif
