/* The hosts that a job may use, in the order in which they were first named. */
#ifndef FAB_LAUNCHER_HOSTS_H
#define FAB_LAUNCHER_HOSTS_H

#include "launcher/support.h"

struct fab_host {
    char *name;
    char *user;    /* or NULL */
    bool is_local; /* fabrun runs on it */
    int slots;     /* those stated, and one for each time that it was named without a count */
    int uncounted; /* those times; such a host also takes ranks beyond its slots */
    int max_slots; /* a limit even with --oversubscribe; 0 for none */
    int ranks;     /* set by placement */
    int failures;  /* of the job, that began here */
};

/* Starts zeroed. */
struct fab_hosts {
    struct fab_host **items;
    int count;
    int mentions;
    struct fab_host *local;
    void *by_name; /* a tsearch() tree */
};

/* What one entry says about its hosts. Zero and NULL mean that it does not say. */
struct fab_host_traits {
    int slots, max_slots;
    const char *user;
};

/* Refuses what an rsh could take for anything but a host and a user. `user` may be NULL. */
fab_status fab_hosts_check_names(const char *name, const char *user);

/* Adds a host, or adds to one that is there: in any letter case, or as another name of this one. */
fab_status fab_hosts_add(struct fab_hosts *hosts, const char *name, struct fab_host_traits traits);

/* Adds the hosts of a list with ranges, all alike. */
fab_status fab_hosts_add_range(struct fab_hosts *hosts, const char *range,
                               struct fab_host_traits traits);

struct fab_host *fab_hosts_find(const struct fab_hosts *hosts, const char *name);

void fab_hosts_clear(struct fab_hosts *hosts);

/* Reads a number of slots, from 1 up to the limit for a host. */
fab_status fab_hosts_parse_slots(const char *text, int *slots);

#endif
