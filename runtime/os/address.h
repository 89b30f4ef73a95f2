/* This host's IP addresses, and the choice of a peer's. Names are never resolved: on clusters they
 * often lead to loopback or to the management network. */
#ifndef FAB_RUNTIME_OS_ADDRESS_H
#define FAB_RUNTIME_OS_ADDRESS_H

#include "fabcoll.h"

#include <netinet/in.h>

/* IPv4 is mapped into IPv6, as in a RoCE GID, and its prefix counts the 96 bits in front. */
struct fab_address {
    struct in6_addr ip;
    uint8_t prefix;
};

enum { FAB_ADDRESSES_MAX = 12 };

struct fab_addresses {
    uint8_t count;
    struct fab_address list[FAB_ADDRESSES_MAX];
};

/* Whether FABCOLL_DEVICES allows the device `name`, or its `port` if that is not 0. */
bool fab_devices_allow(const char *devices, const char *name, int port);

/* The addresses of the interfaces that are up, best first; none for loopback. If `devices` lists
 * interfaces, only those. */
fab_status fab_addresses_find(const char *devices, struct fab_addresses *addresses);

/* The prefix that `ip` has on this host, or 128 if it is not here. */
uint8_t fab_address_local_prefix(const struct in6_addr *ip);

bool fab_address_shares_subnet(const struct fab_address *mine, const struct in6_addr *theirs);

/* Which of another host's addresses to try, and in what order: those on one of our subnets first.
 * An address that we have too, like a container bridge's, cannot lead there. */
struct fab_addresses fab_addresses_to_try(const struct fab_addresses *mine,
                                          const struct fab_addresses *theirs);

struct fab_addresses fab_addresses_loopback(void);

const char *fab_address_format(const struct in6_addr *ip, char text[INET6_ADDRSTRLEN]);

#endif
