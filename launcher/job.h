/* All that a daemon needs to know about a job. The front makes it; every daemon gets a copy. */
#ifndef FAB_LAUNCHER_JOB_H
#define FAB_LAUNCHER_JOB_H

#include "launcher/support.h"

struct evbuffer;

enum {
    FAB_JOB_RANKS_MAX = 1 << 20,
    FAB_HOST_RANKS_MAX = 65535, /* PMIx numbers a host's ranks in 16 bits */
    FAB_FANOUT_MAX = 256,       /* keeps the descriptors that PMIx gives to select() below 1024 */
    FAB_NO_HOST = -1,
};

enum fab_bind {
    FAB_BIND_AUTO,
    FAB_BIND_NONE,
    FAB_BIND_HWTHREAD,
    FAB_BIND_CORE,
    FAB_BIND_L3CACHE,
    FAB_BIND_NUMA,
    FAB_BIND_PACKAGE,
};

/* The part that has no pointers. */
struct fab_job_settings {
    int64_t kill_after;   /* nanoseconds */
    int32_t host_timeout; /* seconds */
    int32_t fanout;
    int32_t front_host; /* the host that fabrun runs on, or FAB_NO_HOST if that has no ranks */
    int32_t bind;       /* enum fab_bind */
    int32_t report_bindings;
    int32_t by_node; /* ranks are dealt out to the hosts in turn, not in blocks */
    int32_t in_slurm;
    int32_t keep_going;
    int32_t restarts, max_restarts;
    char secret[48]; /* the PMIx namespace */
    char run_id[24]; /* public */
};

struct fab_job {
    struct fab_job_settings settings;
    struct fab_strings command, rsh;
    struct fab_strings environment; /* NAME=value, for ranks on every host */
    char *directory, *fabrun;

    /* Only hosts that have ranks. Rank 0 is on the first. */
    struct fab_strings hosts, logins;
    int32_t *host_ranks;

    /* Set by fab_job_number_ranks(). */
    int size;
    int32_t *host_of_rank;
};

void fab_job_number_ranks(struct fab_job *job);

/* The hosts other than the front's, numbered from 0. */
int fab_job_remote_count(const struct fab_job *job);
int fab_job_remote_host(const struct fab_job *job, int remote);

/* The folders in which to look for programs. */
const char *fab_job_search_path(const struct fab_job *job);

void fab_job_pack(const struct fab_job *job, struct evbuffer *packed);
fab_status fab_job_unpack(const void *packed, size_t bytes, struct fab_job *job);

#endif
