#include "runtime/net/rails.h"

#include "topo/host/nic.h"

/* With one NIC there is nothing to choose, and no need to spend time on the host's topology. */
static fab_status choose(const struct fab_net *net, const char *host_file,
                         const struct fab_nic_name *nics, int count, int *chosen)
{
    const struct fab_layout *layout = &net->roster.layout;
    if (count < 2)
        return FAB_OK;
    FAB_TRY(fab_nic_choose(host_file, nics, count, fab_layout_local_index(layout, net->rank),
                           fab_layout_local_size(layout, net->rank), chosen));
    fab_log(FAB_LOG_INFO, "%s is the nearest of %d rails",
            nics[*chosen].device ? nics[*chosen].device : nics[*chosen].interface, count);
    return FAB_OK;
}

fab_status fab_rails_choose(struct fab_net *net, const char *host_file)
{
    struct fab_nic_name ports[FAB_PORTS_MAX], interfaces[FAB_ADDRESSES_MAX];
    if (net->roster.layout.hosts == 1)
        return FAB_OK;

    for (int i = 0; i < net->card.ports.rails; i++)
        fab_verbs_port_names(net->verbs, i, &ports[i].device, &ports[i].interface);
    FAB_TRY(choose(net, host_file, ports, net->card.ports.rails, &net->verbs_rail));
    if (net->roster.machine.verbs)
        return FAB_OK;

    for (int i = 0; i < net->interfaces.rails; i++)
        interfaces[i] = (struct fab_nic_name){NULL, net->interfaces.names[i]};
    return choose(net, host_file, interfaces, net->interfaces.rails, &net->tcp_rail);
}
