/* What this user's jobs show on this host: each rank's journal, and each daemon's notice. */
#ifndef FAB_TOOLS_INFO_JOURNALS_H
#define FAB_TOOLS_INFO_JOURNALS_H

#include "tools/common/json.h"

/* Appends to two arrays. A rank comes with its last `calls` calls. A notice has the keys "job",
 * "rsh" and "logins". */
void info_journals_read(int calls, json_t *ranks, json_t *notices);

#endif
