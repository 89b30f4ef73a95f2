/* Lists of names as Slurm writes them: `a,b[001,003-005],rack[1-2]-n[09-10]`. */
#ifndef FAB_BASE_HOSTLIST_H
#define FAB_BASE_HOSTLIST_H

#include "fabcoll.h"

enum { FAB_HOSTLIST_MAX = 1 << 16, FAB_HOSTLIST_NAME_MAX = 255 };

/* Cuts the next item from `*rest`, at a comma outside brackets. NULL after the last. */
char *fab_hostlist_next_item(char **rest);

/* `name` is valid during the call only. */
typedef fab_status fab_hostlist_fn(const char *name, void *context);

/* Calls `visit` for each name in order, until it fails. Ranges keep their zero padding. A list that
 * is malformed or past the limits is refused before the first call. */
fab_status fab_hostlist_expand(const char *list, fab_hostlist_fn *visit, void *context);

#endif
