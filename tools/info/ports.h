/* The host's RDMA ports, as sysfs shows them. */
#ifndef FAB_TOOLS_INFO_PORTS_H
#define FAB_TOOLS_INFO_PORTS_H

#include "tools/common/json.h"

#include <stdbool.h>

/* An array. `root` is "" for this host, or a folder that holds a copy of /sys. `devices` is
 * FABCOLL_DEVICES. */
json_t *info_ports_read(const char *root, const char *devices);

bool info_port_is_active(const json_t *port);
bool info_port_is_ethernet(const json_t *port);

/* On RoCE, one of version 2 that is not link-local. NULL if there is none. */
const char *info_port_routable_gid(const json_t *port);

#endif
