#include "topo/fabric/parts.h"

#include <stdlib.h>
#include <string.h>

static fab_status make_room(void *array, int count, size_t item_bytes, int most, const char *what)
{
    FAB_TRY(fab_fabric_check_count(count, most, what));
    return fab_array_grow(array, count, item_bytes);
}

fab_status fab_fabric_add_switch(struct fab_fabric *fabric, const char *id, const char *name)
{
    FAB_TRY(fab_fabric_check_name(id));
    FAB_TRY(make_room(&fabric->switches, fabric->switch_count, sizeof *fabric->switches,
                      FAB_FABRIC_SWITCHES_MAX, "switches"));
    struct fab_fabric_switch *added = &fabric->switches[fabric->switch_count++];
    *added = (struct fab_fabric_switch){strdup(id), strdup(name ? name : id), .rail = -1};
    return added->id && added->name ? FAB_OK : fab_fail_memory("the fabric");
}

fab_status fab_fabric_add_cable(struct fab_fabric *fabric, struct fab_fabric_cable cable)
{
    FAB_TRY(make_room(&fabric->cables, fabric->cable_count, sizeof cable, FAB_FABRIC_LINKS_MAX,
                      "links between switches"));
    fabric->cables[fabric->cable_count++] = cable;
    return FAB_OK;
}

fab_status fab_fabric_add_port(struct fab_fabric *fabric, const char *host,
                               struct fab_fabric_port port)
{
    FAB_TRY(make_room(&fabric->ports, fabric->port_count, sizeof port, FAB_FABRIC_LINKS_MAX,
                      "host ports"));
    port.host_name = strdup(host);
    if (!port.host_name)
        return fab_fail_memory("the fabric");
    fabric->ports[fabric->port_count++] = port;
    fabric->switches[port.leaf].host_ports++;
    return FAB_OK;
}

fab_status fab_fabric_finish(struct fab_fabric *fabric)
{
    if (fabric->port_count == 0)
        return fab_fail(FAB_ERR_SETTING, "no host is attached to a switch");
    FAB_TRY(fab_fabric_gather_hosts(fabric));
    FAB_TRY(fab_fabric_find_tiers(fabric));
    return fab_fabric_find_rails(fabric);
}

void fab_fabric_free(struct fab_fabric *fabric)
{
    if (!fabric)
        return;
    for (int i = 0; i < fabric->switch_count; i++) {
        free(fabric->switches[i].id);
        free(fabric->switches[i].name);
    }
    for (int i = 0; i < fabric->port_count; i++)
        free(fabric->ports[i].host_name);
    free(fabric->switches);
    free(fabric->cables);
    free(fabric->ports);
    free(fabric->hosts);
    free(fabric);
}
