/* The files that --topology names. */
#ifndef FAB_LAUNCHER_TOPOLOGY_H
#define FAB_LAUNCHER_TOPOLOGY_H

#include "launcher/support.h"

/* Reads the files in `lists` as the ranks will, so that a bad one is refused once and at once. Then
 * adds FABCOLL_TOPOLOGY, with their absolute paths, to `environment`. */
fab_status fab_topology_pass_on(const struct fab_strings *lists, struct fab_strings *environment);

#endif
