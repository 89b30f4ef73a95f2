/* The fabric that plan and predict work on: read or made up, and then changed as asked. */
#ifndef FAB_TOOLS_TOPO_WIRING_H
#define FAB_TOOLS_TOPO_WIRING_H

#include "topo/fabric/fabric.h"

/* Each rail has leaves of its own, and every leaf has one link to each spine. */
struct topo_blueprint {
    int rails, hosts_per_leaf, spines;
};

struct fab_fabric *topo_wiring_make(const char *const *hosts, int count,
                                    struct topo_blueprint blueprint);

/* 0 leaves a rate as the file has it. Where it has none, hosts get a default, and a switch gets as
 * much upwards as it has below. */
struct topo_rates {
    double link, spine_link;
    double oversubscription; /* of every leaf */
};

void topo_wiring_set_rates(struct fab_fabric *fabric, struct topo_rates rates);

/* Takes down one link for each A/B in the list, by setting its rate to 0. */
void topo_wiring_fail_links(struct fab_fabric *fabric, const char *list);

#endif
