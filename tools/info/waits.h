/* Who keeps a job's ranks waiting. */
#ifndef FAB_TOOLS_INFO_WAITS_H
#define FAB_TOOLS_INFO_WAITS_H

#include "tools/common/json.h"

/* Adds the keys "waiting", "culprits" and "deadlock" to a job, whose "ranks" has an entry for each.
 * `blur` is the seconds that it took to look at them all. */
void info_waits_explain(json_t *job, double blur);

#endif
