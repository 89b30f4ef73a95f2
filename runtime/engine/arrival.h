/* The last step of start-up: fetching the host's belfry from its first rank. It is a request on the
 * world, so that if that rank is dead or stopped, all hear of it as they would in a call. */
#ifndef FAB_RUNTIME_ENGINE_ARRIVAL_H
#define FAB_RUNTIME_ENGINE_ARRIVAL_H

#include "runtime/engine/comm.h"

fab_status fab_arrive(fab_comm *world);

#endif
