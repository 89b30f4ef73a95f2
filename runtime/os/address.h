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

static inline bool fab_address_is_loopback(const struct in6_addr *ip)
{
    return IN6_IS_ADDR_LOOPBACK(ip) || (IN6_IS_ADDR_V4MAPPED(ip) && ip->s6_addr[12] == 127);
}

bool fab_address_shares_subnet(const struct fab_address *mine, const struct in6_addr *theirs);

/* How likely address `a` of one host and `b` of another are to be on one rail. Higher is better.
 * It is 0 for an address that both have, like a container bridge's, which cannot lead across. */
int fab_addresses_pair_merit(const struct fab_addresses *one, int a,
                             const struct fab_addresses *other, int b);

struct fab_addresses fab_addresses_loopback(void);

const char *fab_address_format(const struct in6_addr *ip, char text[INET6_ADDRSTRLEN]);

#endif
