/* The counters that tell of trouble, out of the hundreds that drivers have. */
#ifndef FAB_TOOLS_INFO_COUNTERS_H
#define FAB_TOOLS_INFO_COUNTERS_H

#include "tools/common/json.h"

/* Adds `value`, which it takes, to the group of `counters` that `name` belongs in, if any:
 * "errors", "retransmits" or "congestion". */
void info_counters_add(json_t *counters, const char *name, json_t *value);

/* The same for the files in a folder. */
void info_counters_read(json_t *counters, const char *folder, const char *name);

#endif
