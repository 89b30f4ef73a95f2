/* DeepSpeed's --include and --exclude: `n1:0,1@n2` is slots 0 and 1 of n1, and all of n2. */
#ifndef FAB_LAUNCHER_SELECTION_H
#define FAB_LAUNCHER_SELECTION_H

#include "launcher/hosts.h"

/* Takes away the slots that are not included, or are excluded. A host may be left with none. */
fab_status fab_selection_apply(struct fab_hosts *hosts, const char *selection, bool include);

#endif
