/* A network interface: its link, and how it copes with congestion. */
#ifndef FAB_TOOLS_INFO_ETHERNET_H
#define FAB_TOOLS_INFO_ETHERNET_H

#include "tools/common/json.h"

/* `root` is as for ports. Only this host's drivers can be asked about pauses and PFC. */
json_t *info_interface_read(const char *root, const char *name);

/* The priorities that have PFC, from the kernel's answer to DCB_CMD_IEEE_GET; null if it has none.
 */
json_t *info_pfc_parse(const void *answer, size_t bytes);

#endif
