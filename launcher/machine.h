/* What a daemon finds out about the host that it runs on, and asks of it. */
#ifndef FAB_LAUNCHER_MACHINE_H
#define FAB_LAUNCHER_MACHINE_H

#include "launcher/job.h"
#include "launcher/protocol.h"

const char *fab_machine_name(void);

/* Whether `name` means this host. It asks no name server, which may be slow or wrong. */
bool fab_machine_is_named(const char *name);

/* Whether this process runs as `user`. */
bool fab_machine_is_user(const char *user);

/* The number of processors that this process may run on. */
int fab_machine_processor_count(void);

fab_status fab_machine_describe(const struct fab_job *job, int host, struct fab_arrival *arrival);

/* Raises the limit on descriptors, which the ranks inherit, or says that it cannot go high enough.
 */
fab_status fab_machine_reserve_descriptors(const struct fab_job *job, int ranks, int branches);

#endif
