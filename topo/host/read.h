/* The ways to come by a host. Destroy `host` whether or not they succeed. */
#ifndef FAB_TOPO_HOST_READ_H
#define FAB_TOPO_HOST_READ_H

#include "topo/files.h"
#include "topo/host/host.h"

/* From hwloc XML or NCCL XML; or this host, if `path` is NULL. */
fab_status fab_host_read(struct fab_host *host, const char *path);
fab_status fab_host_parse(struct fab_host *host, const struct fab_topo_file *file);

#endif
