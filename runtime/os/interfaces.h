/* This host's network interfaces. */
#ifndef FAB_RUNTIME_OS_INTERFACES_H
#define FAB_RUNTIME_OS_INTERFACES_H

#include "runtime/os/address.h"

#include <net/if.h>

struct fab_interfaces {
    struct fab_addresses addresses; /* best first */
    char names[FAB_ADDRESSES_MAX][IF_NAMESIZE];
    /* So many at the front can carry bulk: interfaces named like the first, and not much slower.
     * That keeps it off a management network. */
    int usable;
    int rails; /* those of them that are as fast as the first */
};

/* Whether FABCOLL_DEVICES allows the device `name`, or its `port` if that is not 0. */
bool fab_devices_allow(const char *devices, const char *name, int port);

/* The same for an RDMA port, which on RoCE also goes by the name of its `interface`. */
bool fab_devices_allow_port(const char *devices, const char *name, int port, const char *interface);

/* Those that are up, but for loopback. If `devices` lists interfaces, only those, all as rails. */
fab_status fab_interfaces_find(const char *devices, struct fab_interfaces *interfaces);

/* How fast an interface sends, by its driver and by `tc`'s limit on it. 0 if neither says. */
uint32_t fab_interface_megabits(const char *name);

/* Of two such rates, either of which may be unknown. */
static inline uint32_t fab_rate_lesser(uint32_t one, uint32_t other)
{
    return one == 0 || (other != 0 && other < one) ? other : one;
}

/* The prefix that `ip` has on this host, or 128 if it is not here. */
uint8_t fab_interfaces_prefix_of(const struct in6_addr *ip);

#endif
