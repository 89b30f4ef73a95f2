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

enum nearness { OURS_TOO, ROUTED, ON_A_SUBNET, ON_OUR_RAIL };

static enum nearness nearness_of(const struct fab_addresses *mine, int rail,
                                 const struct in6_addr *ip)
{
    enum nearness nearness = ROUTED;
    for (int i = 0; i < mine->count; i++) {
        if (IN6_ARE_ADDR_EQUAL(&mine->list[i].ip, ip))
            return OURS_TOO;
        if (nearness != ON_OUR_RAIL && fab_address_shares_subnet(&mine->list[i], ip))
            nearness = i == rail ? ON_OUR_RAIL : ON_A_SUBNET;
    }
    return nearness;
}

struct fab_addresses fab_addresses_to_try(const struct fab_addresses *mine, int rail,
                                          const struct fab_addresses *theirs)
{
    struct fab_addresses order = {0};
    for (enum nearness wanted = ON_OUR_RAIL; wanted > OURS_TOO; wanted--)
        for (int i = 0; i < theirs->count; i++)
            if (nearness_of(mine, rail, &theirs->list[i].ip) == wanted)
                order.list[order.count++] = theirs->list[i];
    return order;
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
