/* The ranks of `fabinfo check`. They confer through the launcher alone, so that no fault of a rail
 * can keep them from reporting it. */
#ifndef FAB_TOOLS_INFO_CHECK_CROWD_H
#define FAB_TOOLS_INFO_CHECK_CROWD_H

#include "runtime/net/roster.h"
#include "runtime/os/address.h"

enum { CHECK_VERBS, CHECK_TCP, CHECK_TRANSPORTS };
enum { CHECK_DEVICES_MAX = 16 };

/* An RDMA port, or a network interface. */
struct check_device {
    char name[40];
    struct fab_address address; /* zeros on InfiniBand */
    bool up;
    bool is_rail; /* its host would spread traffic over it */
};

struct check_host {
    char name[FAB_HOST_NAME_BYTES];
    uint64_t key;
    int rank; /* its first, which does the testing */
    int counts[CHECK_TRANSPORTS];
    struct check_device devices[CHECK_TRANSPORTS][CHECK_DEVICES_MAX];
};

struct check_crowd {
    struct fab_settings settings;
    int rank;
    int own_host; /* -1 unless this is its first rank */
    int host_count;
    struct check_host *hosts;
};

/* The settings must be filled in. */
void check_crowd_meet(struct check_crowd *crowd);

/* All ranks call it with the same `bytes`. `theirs` gets the items of `count` hosts, from `first`.
 */
void check_crowd_swap(const struct check_crowd *crowd, const void *mine, size_t bytes, int first,
                      int count, void *theirs);

#endif
