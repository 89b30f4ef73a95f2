#include "tools/agg/capacity.h"

#include "base/integer.h"

#include <linux/rtnetlink.h>
#include <sys/socket.h>
#include <unistd.h>

static bool is_port_of(const struct nlmsghdr *link, uint32_t master)
{
    int left = (int)IFLA_PAYLOAD(link);
    for (const struct rtattr *fact = IFLA_RTA(NLMSG_DATA(link)); RTA_OK(fact, left);
         fact = RTA_NEXT(fact, left))
        if (fact->rta_type == IFLA_MASTER)
            return memcmp(RTA_DATA(fact), &master, sizeof master) == 0;
    return false;
}

/* Of a bridge or a bond. Not from /sys, which may show another network namespace. */
static uint32_t count_ports(const char *interface)
{
    struct {
        struct nlmsghdr header;
        struct ifinfomsg all;
    } request = {{sizeof request, RTM_GETLINK, NLM_F_REQUEST | NLM_F_DUMP, 0, 0}, {0}};
    _Alignas(struct nlmsghdr) char answer[32 * FAB_KIB];
    uint32_t master = if_nametoindex(interface), ports = 0;
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (fd < 0)
        return 0;
    for (bool more = send(fd, &request, sizeof request, 0) > 0; more;) {
        ssize_t left = recv(fd, answer, sizeof answer, 0);
        more = left > 0;
        for (struct nlmsghdr *link = (void *)answer; more && NLMSG_OK(link, left);
             link = NLMSG_NEXT(link, left)) {
            more = link->nlmsg_type == RTM_NEWLINK;
            ports += more && is_port_of(link, master);
        }
    }
    close(fd);
    return ports;
}

struct fab_profile agg_profile(const struct fab_net *net, const struct fab_introduction *job)
{
    const struct fab_interfaces *own = &net->interfaces;
    uint32_t rails = 0, nics = 0;
    for (size_t rail = 0; rail < fab_min(job->rails.count, FAB_ADDRESSES_MAX); rail++) {
        int i = 0;
        while (i < own->addresses.count &&
               !fab_address_shares_subnet(&own->addresses.list[i], &job->rails.list[rail].ip))
            i++;
        if (i < own->addresses.count) {
            rails++;
            nics += (uint32_t)fab_max(count_ports(own->names[i]), 1);
        }
    }
    struct fab_profile profile = {rails, rails > 0 ? nics / rails : 1, ""};
    if (job->ports > 0 && net->card.ports.rails > 0)
        profile.rails = (uint32_t)fab_min(job->ports, net->card.ports.rails);
    memcpy(profile.host, net->card.host, sizeof profile.host);
    return profile;
}
