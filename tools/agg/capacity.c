#include "tools/agg/capacity.h"

#include "base/integer.h"
#include "runtime/os/netlink.h"

struct census {
    uint32_t master, ports;
};

static void count_port(const void *link, struct fab_netlink_span facts, void *context)
{
    (void)link;
    struct census *census = context;
    census->ports += fab_netlink_holds(fab_netlink_find(facts, IFLA_MASTER), &census->master,
                                       sizeof census->master);
}

/* Of a bridge or a bond. */
static uint32_t count_ports(const char *interface)
{
    struct census census = {.master = if_nametoindex(interface)};
    fab_netlink_list(RTM_GETLINK, sizeof(struct ifinfomsg), count_port, &census);
    return census.ports;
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
