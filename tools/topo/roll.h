/* The hosts of an imagined job, in the order of its ranks. */
#ifndef FAB_TOOLS_TOPO_ROLL_H
#define FAB_TOOLS_TOPO_ROLL_H

#include "launcher/support.h"
#include "topo/fabric/fabric.h"

struct topo_roll {
    struct fab_strings names;
    int *ranks; /* on each */
    int total;
};

/* Any may be NULL or 0, where the command line does not say. */
struct topo_roll_request {
    const char *hosts, *hostfile;
    const struct fab_fabric *fabric;
    int rails, ranks, ranks_per_host;
};

void topo_roll_call(struct topo_roll *roll, struct topo_roll_request request);
void topo_roll_shuffle(struct topo_roll *roll, uint64_t seed);
void topo_roll_destroy(struct topo_roll *roll);

#endif
