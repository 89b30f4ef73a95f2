/* What a job needs of the fabric: the order in which to visit its hosts. */
#ifndef FAB_TOPO_FABRIC_SEAT_H
#define FAB_TOPO_FABRIC_SEAT_H

#include "topo/files.h"
#include "topo/layout.h"

struct fab_fabric;

/* Reads a Slurm topology.conf or the output of ibnetdiscover, whichever the file holds. */
fab_status fab_fabric_read(const char *path, struct fab_fabric **fabric);
/* The same for a file that is already in memory. Its text is cut up. */
fab_status fab_fabric_parse(struct fab_topo_file *file, struct fab_fabric **fabric);
void fab_fabric_free(struct fab_fabric *fabric);

/* Gives each name its seat. Hosts with the same leaf on every rail share one, and in the order of
 * the seats each rail's ring enters a leaf or a pod as seldom as a local search can make it.
 *
 * Names may repeat, and match in any case and with or without a domain. Those that the file lacks
 * share the last seat, and `*unknown` counts them, repeats too. The order of the names does not
 * matter. */
fab_status fab_fabric_seat_hosts(const struct fab_fabric *fabric, const char *const *names,
                                 int count, struct fab_seat *seats, int *unknown);

#endif
