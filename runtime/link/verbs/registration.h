/* Users' regions, as registered with a rail's device. */
#ifndef FAB_RUNTIME_LINK_VERBS_REGISTRATION_H
#define FAB_RUNTIME_LINK_VERBS_REGISTRATION_H

#include "runtime/link/verbs/rail.h"

/* Registers the region on its first use. NULL if the device refuses it. */
const struct ibv_mr *fab_registration_of(struct fab_region *region, struct fab_rail *rail,
                                         int port);

/* For a device that has failed. Each region is registered again on its next use. */
void fab_registrations_drop(struct fab_rail *rail);

#endif
