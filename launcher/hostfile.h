/* Hosts as people write them for Open MPI, MPICH, DeepSpeed, PBS and Slurm.
 *
 *     entry:  hosts [count] [key=value ...]
 *     hosts:  [user@]name[:count], ...       a name may hold ranges, or be [an IPv6 address] */
#ifndef FAB_LAUNCHER_HOSTFILE_H
#define FAB_LAUNCHER_HOSTFILE_H

#include "launcher/hosts.h"

/* One entry, as --host takes it. */
fab_status fab_hostfile_add_entry(struct fab_hosts *hosts, const char *entry);

/* An entry a line. Errors give the file, the line and its text. */
fab_status fab_hostfile_read(struct fab_hosts *hosts, const char *path);

#endif
