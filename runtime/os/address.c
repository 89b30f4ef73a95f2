#include "runtime/os/address.h"

#include <arpa/inet.h>
#include <string.h>

struct in6_addr fab_address_from_ipv4(struct in_addr ip)
{
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), ip.s_addr}};
}

bool fab_address_shares_subnet(const struct fab_address *mine, const struct in6_addr *theirs)
{
    int bytes = mine->prefix / 8, bits = mine->prefix % 8;
    return memcmp(&mine->ip, theirs, bytes) == 0 &&
           (bits == 0 || (mine->ip.s6_addr[bytes] ^ theirs->s6_addr[bytes]) >> (8 - bits) == 0);
}

static bool has(const struct fab_addresses *addresses, const struct in6_addr *ip)
{
    for (int i = 0; i < addresses->count; i++)
        if (IN6_ARE_ADDR_EQUAL(&addresses->list[i].ip, ip))
            return true;
    return false;
}

int fab_addresses_pair_merit(const struct fab_addresses *one, int a,
                             const struct fab_addresses *other, int b)
{
    const struct fab_address *here = &one->list[a], *there = &other->list[b];
    if (has(other, &here->ip) || has(one, &there->ip) ||
        IN6_IS_ADDR_V4MAPPED(&here->ip) != IN6_IS_ADDR_V4MAPPED(&there->ip))
        return 0;
    return 1 + fab_address_shares_subnet(here, &there->ip) +
           fab_address_shares_subnet(there, &here->ip);
}

struct fab_addresses fab_addresses_loopback(void)
{
    struct in_addr ipv4 = {htonl(INADDR_LOOPBACK)};
    return (struct fab_addresses){2, {{fab_address_from_ipv4(ipv4), 128}, {in6addr_loopback, 128}}};
}

const char *fab_address_format(const struct in6_addr *ip, char text[INET6_ADDRSTRLEN])
{
    if (IN6_IS_ADDR_V4MAPPED(ip))
        return inet_ntop(AF_INET, &ip->s6_addr32[3], text, INET6_ADDRSTRLEN);
    return inet_ntop(AF_INET6, ip, text, INET6_ADDRSTRLEN);
}
