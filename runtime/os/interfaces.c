#include "runtime/os/interfaces.h"

#include "base/integer.h"
#include "base/status.h"
#include "runtime/os/netlink.h"

#include <ifaddrs.h>
#include <linux/pkt_sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An interface that is more than so many times slower than the best is no rail. */
enum { SLOWEST_RAIL = 4 };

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

bool fab_devices_allow_port(const char *devices, const char *name, int port, const char *interface)
{
    bool by_name = fab_devices_allow(devices, name, port);
    if (*interface == '\0')
        return by_name;
    bool by_interface = fab_devices_allow(devices, interface, 0);
    return *devices == '^' ? by_name && by_interface : by_name || by_interface;
}

static bool read_address(const struct ifaddrs *entry, struct fab_address *address)
{
    if (!entry->ifa_addr || !entry->ifa_netmask)
        return false;
    if (entry->ifa_addr->sa_family == AF_INET) {
        const struct sockaddr_in *ip = (void *)entry->ifa_addr, *mask = (void *)entry->ifa_netmask;
        *address = (struct fab_address){fab_address_from_ipv4(ip->sin_addr),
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

/* In Mbit/s; 0 if the driver does not say. */
static long speed_of(const char *name)
{
    char path[64 + IF_NAMESIZE], text[32] = "";
    snprintf(path, sizeof path, "/sys/class/net/%s/speed", name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    long speed = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : 0;
    fclose(file);
    return speed > 0 ? speed : 0;
}

struct limit {
    int interface;
    uint32_t megabits;
};

/* A token bucket at the root limits all that leaves. Rates that 32 bits cannot hold are none. */
static void heed_bucket(const void *header, struct fab_netlink_span facts, void *context)
{
    const struct tcmsg *queue = header;
    struct limit *limit = context;
    struct tc_tbf_qopt bucket;
    if (queue->tcm_ifindex != limit->interface || queue->tcm_parent != TC_H_ROOT ||
        !fab_netlink_holds(fab_netlink_find(facts, TCA_KIND), "tbf", sizeof "tbf"))
        return;
    struct fab_netlink_span found =
        fab_netlink_find(fab_netlink_find(facts, TCA_OPTIONS), TCA_TBF_PARMS);
    if (found.bytes < sizeof bucket)
        return;
    memcpy(&bucket, found.data, sizeof bucket);
    if (bucket.rate.rate != UINT32_MAX)
        limit->megabits =
            fab_rate_lesser(limit->megabits, fab_divide_up(bucket.rate.rate, 1000000 / 8));
}

uint32_t fab_interface_megabits(const char *name)
{
    struct limit limit = {(int)if_nametoindex(name), (uint32_t)speed_of(name)};
    fab_netlink_list(RTM_GETQDISC, sizeof(struct tcmsg), heed_bucket, &limit);
    return limit.megabits;
}

struct candidate {
    struct fab_address address;
    const char *name;
    int64_t merit;
};

static bool read_candidate(const struct ifaddrs *entry, struct candidate *candidate)
{
    if (!(entry->ifa_flags & IFF_UP) || (entry->ifa_flags & IFF_LOOPBACK) ||
        !read_address(entry, &candidate->address) || IN6_IS_ADDR_LINKLOCAL(&candidate->address.ip))
        return false;
    bool doubtful = is_virtual_bridge(entry->ifa_name) || !(entry->ifa_flags & IFF_RUNNING);
    candidate->name = entry->ifa_name;
    candidate->merit = (doubtful ? 0 : 2 * (speed_of(entry->ifa_name) + 1)) +
                       IN6_IS_ADDR_V4MAPPED(&candidate->address.ip);
    return true;
}

/* Keeps the best in order of merit, and equals in the order of their coming. */
static void insert(struct candidate best[FAB_ADDRESSES_MAX + 1], int *count,
                   struct candidate candidate)
{
    int place = *count;
    for (; place > 0 && best[place - 1].merit < candidate.merit; place--)
        best[place] = best[place - 1];
    best[place] = candidate;
    *count += *count < FAB_ADDRESSES_MAX;
}

static bool is_named_like(const char *name, const char *model)
{
    size_t stem = strcspn(model, "0123456789");
    return strcspn(name, "0123456789") == stem && strncmp(name, model, stem) == 0;
}

/* An interface is one rail, however many addresses it has. */
static bool is_new_rail(const struct candidate *best, int index, bool listed)
{
    for (int i = 0; i < index; i++)
        if (strcmp(best[i].name, best[index].name) == 0)
            return false;
    return listed || (best[index].merit * SLOWEST_RAIL >= best->merit &&
                      is_named_like(best[index].name, best->name));
}

static void put_rails_first(const struct candidate *best, int count, bool listed,
                            struct fab_interfaces *interfaces)
{
    struct fab_addresses *addresses = &interfaces->addresses;
    *interfaces = (struct fab_interfaces){0};
    for (int rails = 1; rails >= 0; rails--) {
        for (int i = 0; i < count; i++) {
            if (is_new_rail(best, i, listed) != rails)
                continue;
            snprintf(interfaces->names[addresses->count], IF_NAMESIZE, "%s", best[i].name);
            addresses->list[addresses->count++] = best[i].address;
            interfaces->usable += rails;
            interfaces->rails += rails && (listed || best[i].merit == best->merit);
        }
    }
}

fab_status fab_interfaces_find(const char *devices, struct fab_interfaces *interfaces)
{
    struct ifaddrs *entries;
    if (getifaddrs(&entries) != 0)
        return fab_fail_errno("cannot list the network interfaces");

    /* A list of RDMA devices alone says nothing about interfaces. */
    bool names_interface = false;
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        names_interface |= lists(devices, entry->ifa_name, 0);

    struct candidate best[FAB_ADDRESSES_MAX + 1], candidate;
    int count = 0;
    for (struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if ((!names_interface || fab_devices_allow(devices, entry->ifa_name, 0)) &&
            read_candidate(entry, &candidate))
            insert(best, &count, candidate);
    put_rails_first(best, count, names_interface && *devices != '^', interfaces);
    freeifaddrs(entries);
    return FAB_OK;
}

uint8_t fab_interfaces_prefix_of(const struct in6_addr *ip)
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
