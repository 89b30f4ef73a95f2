#include "runtime/os/address.h"

#include "base/status.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>

static bool lists(const char *devices, const char *name, int port)
{
    char with_port[128];
    snprintf(with_port, sizeof with_port, "%s:%d", name, port);
    for (size_t length; *(devices += strspn(devices, "^, \t")); devices += length) {
        length = strcspn(devices, ", \t");
        if ((length == strlen(name) && strncmp(devices, name, length) == 0) ||
            (length == strlen(with_port) && strncmp(devices, with_port, length) == 0))
            return true;
    }
    return false;
}

bool fab_devices_allow(const char *devices, const char *name, int port)
{
    return *devices == '\0' || lists(devices, name, port) != (*devices == '^');
}

static struct in6_addr map_ipv4(struct in_addr ip)
{
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), ip.s_addr}};
}

static bool read_address(const struct ifaddrs *entry, struct fab_address *address)
{
    if (!entry->ifa_addr || !entry->ifa_netmask)
        return false;
    if (entry->ifa_addr->sa_family == AF_INET) {
        const struct sockaddr_in *ip = (void *)entry->ifa_addr, *mask = (void *)entry->ifa_netmask;
        *address = (struct fab_address){map_ipv4(ip->sin_addr),
                                        96 + __builtin_popcount(mask->sin_addr.s_addr)};
        return true;
    }
    if (entry->ifa_addr->sa_family != AF_INET6)
        return false;
    const struct sockaddr_in6 *ip = (void *)entry->ifa_addr, *mask = (void *)entry->ifa_netmask;
    *address = (struct fab_address){ip->sin6_addr, 0};
    for (int i = 0; i < 4; i++)
        address->prefix += __builtin_popcount(mask->sin6_addr.s6_addr32[i]);
    return true;
}

static bool is_virtual_bridge(const char *name)
{
    static const char *const prefixes[] = {"docker",  "br-",   "virbr",  "cni",
                                           "flannel", "lxcbr", "podman", "kube-"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

enum { GRADES = 4 };

/* Lower is better; GRADES is of no use. */
static int grade(const struct ifaddrs *entry, struct fab_address *address)
{
    if (!(entry->ifa_flags & IFF_UP) || (entry->ifa_flags & IFF_LOOPBACK) ||
        !read_address(entry, address) || IN6_IS_ADDR_LINKLOCAL(&address->ip))
        return GRADES;
    bool doubtful = is_virtual_bridge(entry->ifa_name) || !(entry->ifa_flags & IFF_RUNNING);
    return 2 * doubtful + !IN6_IS_ADDR_V4MAPPED(&address->ip);
}

fab_status fab_addresses_find(const char *devices, struct fab_addresses *addresses)
{
    struct ifaddrs *entries;
    if (getifaddrs(&entries) != 0)
        return fab_fail_errno("cannot list the network interfaces");

    /* A list of RDMA devices alone says nothing about interfaces. */
    bool names_interface = false;
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        names_interface |= lists(devices, entry->ifa_name, 0);

    addresses->count = 0;
    for (int wanted = 0; wanted < GRADES; wanted++) {
        for (struct ifaddrs *entry = entries; entry && addresses->count < FAB_ADDRESSES_MAX;
             entry = entry->ifa_next) {
            struct fab_address address;
            if (grade(entry, &address) == wanted &&
                (!names_interface || fab_devices_allow(devices, entry->ifa_name, 0)))
                addresses->list[addresses->count++] = address;
        }
    }
    freeifaddrs(entries);
    return FAB_OK;
}

uint8_t fab_address_local_prefix(const struct in6_addr *ip)
{
    struct ifaddrs *entries;
    uint8_t prefix = 128;
    if (getifaddrs(&entries) != 0)
        return prefix;
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        struct fab_address address;
        if (read_address(entry, &address) && IN6_ARE_ADDR_EQUAL(&address.ip, ip))
            prefix = address.prefix;
    }
    freeifaddrs(entries);
    return prefix;
}

bool fab_address_shares_subnet(const struct fab_address *mine, const struct in6_addr *theirs)
{
    int bytes = mine->prefix / 8, bits = mine->prefix % 8;
    return memcmp(&mine->ip, theirs, bytes) == 0 &&
           (bits == 0 || (mine->ip.s6_addr[bytes] ^ theirs->s6_addr[bytes]) >> (8 - bits) == 0);
}

struct fab_addresses fab_addresses_to_try(const struct fab_addresses *mine,
                                          const struct fab_addresses *theirs)
{
    struct fab_addresses order = {0};
    for (int want_near = 1; want_near >= 0; want_near--) {
        for (int t = 0; t < theirs->count; t++) {
            bool near = false, ours = false;
            for (int m = 0; m < mine->count; m++) {
                near |= fab_address_shares_subnet(&mine->list[m], &theirs->list[t].ip);
                ours |= IN6_ARE_ADDR_EQUAL(&mine->list[m].ip, &theirs->list[t].ip);
            }
            if (near == want_near && !ours)
                order.list[order.count++] = theirs->list[t];
        }
    }
    return order;
}

struct fab_addresses fab_addresses_loopback(void)
{
    struct in_addr ipv4 = {htonl(INADDR_LOOPBACK)};
    return (struct fab_addresses){2, {{map_ipv4(ipv4), 128}, {in6addr_loopback, 128}}};
}

const char *fab_address_format(const struct in6_addr *ip, char text[INET6_ADDRSTRLEN])
{
    if (IN6_IS_ADDR_V4MAPPED(ip))
        return inet_ntop(AF_INET, &ip->s6_addr32[3], text, INET6_ADDRSTRLEN);
    return inet_ntop(AF_INET6, ip, text, INET6_ADDRSTRLEN);
}
