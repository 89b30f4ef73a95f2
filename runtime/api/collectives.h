/* The one collective that has no public function of its own. */
#ifndef FAB_RUNTIME_API_COLLECTIVES_H
#define FAB_RUNTIME_API_COLLECTIVES_H

#include "fabcoll.h"

/* A barrier that matches only itself, so a rank that leaves early is named as doing so. */
fab_status fab_final_barrier(fab_comm *comm, double timeout);

#endif
