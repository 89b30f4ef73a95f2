/* Which processors each rank gets. */
#ifndef FAB_LAUNCHER_BINDING_H
#define FAB_LAUNCHER_BINDING_H

#include "launcher/job.h"

#include <hwloc.h>

/* This host, or the one that HWLOC_XMLFILE or HWLOC_SYNTHETIC describes. Finding devices takes
 * time, and only binding needs them. */
fab_status fab_binding_load(bool with_devices, hwloc_topology_t *topology);

/* Returns a set of processors for each of `count` ranks, or NULL if there are too few to go round.
 * `variables` are those that the ranks get, which may hide GPUs. */
hwloc_cpuset_t *fab_binding_plan(hwloc_topology_t topology, enum fab_bind bind, int count,
                                 char *const *variables);

#endif
