/* IP addresses, and the choice among a peer's. Names are never resolved: on clusters they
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

struct in6_addr fab_address_from_ipv4(struct in_addr ip);

bool fab_address_shares_subnet(const struct fab_address *mine, const struct in6_addr *theirs);

/* Which of another host's addresses to try, and in what order: those on the subnet of our address
 * number `rail` first, then those on our other subnets. An address that we have too, like a
 * container bridge's, cannot lead there. */
struct fab_addresses fab_addresses_to_try(const struct fab_addresses *mine, int rail,
                                          const struct fab_addresses *theirs);

struct fab_addresses fab_addresses_loopback(void);

const char *fab_address_format(const struct in6_addr *ip, char text[INET6_ADDRSTRLEN]);

#endif
