/* Hosts as hwloc sees them. */
#ifndef FAB_TOPO_HOST_FROM_HWLOC_H
#define FAB_TOPO_HOST_FROM_HWLOC_H

#include "topo/host/host.h"

/* A topology, not yet loaded, that will start no GPU runtime and try no X display. */
fab_status fab_hwloc_open(hwloc_topology_t *topology);

/* Obeys HWLOC_XMLFILE and HWLOC_SYNTHETIC. hwloc itself ignores them if HWLOC_COMPONENTS is set, or
 * if they are wrong. */
fab_status fab_hwloc_follow_environment(hwloc_topology_t topology);

/* These two take a `host` of all zeros. The first loads the topology; the second needs one that was
 * loaded with its I/O devices. */
fab_status fab_host_load_hwloc(struct fab_host *host, hwloc_topology_t topology);
fab_status fab_host_from_hwloc(struct fab_host *host, hwloc_topology_t topology);

#endif
