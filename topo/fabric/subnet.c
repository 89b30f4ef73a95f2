#include "topo/fabric/subnet.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DESCRIPTION_BYTES = 128, KEY_BYTES = 2 * DESCRIPTION_BYTES + 16 };
enum { NODES_MAX = FAB_FABRIC_LINKS_MAX + 2 * FAB_FABRIC_SWITCHES_MAX };

fab_status fab_subnet_meet(struct fab_subnet *subnet, struct fab_subnet_node node, int *number)
{
    FAB_TRY(fab_fabric_check_name(node.id));
    FAB_TRY(fab_fabric_check_name(node.description));
    *number = fab_index_find(&subnet->nodes_by_id, node.id);
    if (*number >= 0) {
        if (node.listed)
            subnet->nodes[*number] = node;
        return FAB_OK;
    }
    FAB_TRY(fab_fabric_check_count(subnet->node_count, NODES_MAX, "nodes"));
    FAB_TRY(fab_array_grow(&subnet->nodes, subnet->node_count, sizeof node));
    *number = subnet->node_count++;
    subnet->nodes[*number] = node;
    return fab_index_add(&subnet->nodes_by_id, node.id, *number);
}

static bool same_end(struct fab_subnet_end a, struct fab_subnet_end b)
{
    return a.node == b.node && a.port == b.port;
}

fab_status fab_subnet_add_link(struct fab_subnet *subnet, struct fab_subnet_link link)
{
    for (int end = 0; end < 2; end++) {
        char key[32];
        snprintf(key, sizeof key, "%d %d", link.ends[end].node, link.ends[end].port);
        int known = fab_index_find(&subnet->links_by_end, key);
        if (known < 0) {
            FAB_TRY(fab_index_add(&subnet->links_by_end, key, subnet->link_count));
            continue;
        }
        if (known < subnet->link_count) {
            const struct fab_subnet_end *ends = subnet->links[known].ends;
            if (same_end(ends[same_end(ends[0], link.ends[end])], link.ends[!end]))
                return FAB_OK;
        }
        return fab_fail(FAB_ERR_SETTING, "port %d of %.100s is linked to two different ports",
                        link.ends[end].port, subnet->nodes[link.ends[end].node].id);
    }
    FAB_TRY(fab_fabric_check_count(subnet->link_count, 2 * FAB_FABRIC_LINKS_MAX, "links"));
    FAB_TRY(fab_array_grow(&subnet->links, subnet->link_count, sizeof link));
    subnet->links[subnet->link_count++] = link;
    return FAB_OK;
}

/* Collects the names whose key was noted for two owners. */
struct census {
    struct fab_index first_owner, repeated;
};

static fab_status census_note(struct census *census, const char *key, const char *name, int owner)
{
    int first = fab_index_find(&census->first_owner, key);
    if (first < 0)
        return fab_index_add(&census->first_owner, key, owner);
    return first == owner ? FAB_OK : fab_index_add(&census->repeated, name, 0);
}

static void census_destroy(struct census *census)
{
    fab_index_destroy(&census->first_owner);
    fab_index_destroy(&census->repeated);
}

/* Managed switches wrap their name: "MF0;leaf-01:MQM9701/U1". */
static void name_switch(const char *description, char name[DESCRIPTION_BYTES])
{
    if (sscanf(description, "MF0;%127[^:]", name) != 1)
        snprintf(name, DESCRIPTION_BYTES, "%s", description);
}

static fab_status add_switches(struct fab_subnet *subnet, struct fab_fabric *fabric,
                               struct census *names)
{
    char name[DESCRIPTION_BYTES];
    for (int i = 0; i < subnet->node_count; i++) {
        const struct fab_subnet_node *node = &subnet->nodes[i];
        if (node->kind != FAB_SUBNET_SWITCH)
            continue;
        if (!node->listed)
            return fab_fail(FAB_ERR_SETTING,
                            "links lead to switch %.100s, which is not listed; the file may have "
                            "been cut short",
                            node->id);
        name_switch(node->description, name);
        FAB_TRY(census_note(names, name, name, i));
    }
    for (int i = 0; i < subnet->node_count; i++) {
        struct fab_subnet_node *node = &subnet->nodes[i];
        if (node->kind != FAB_SUBNET_SWITCH)
            continue;
        name_switch(node->description, name);
        bool unique = *name && fab_index_find(&names->repeated, name) < 0;
        node->number = fabric->switch_count;
        FAB_TRY(fab_fabric_add_switch(fabric, node->id, unique ? name : NULL));
    }
    return FAB_OK;
}

/* A host sets "name device" or "name". Until it does, the firmware gives its make and model. */
static bool name_adapter(const char *description, char host[DESCRIPTION_BYTES],
                         struct fab_fabric_port *port)
{
    char device[sizeof port->device];
    int words = sscanf(description, "%127s %23s", host, device);
    if (words < 2)
        return words == 1;
    if (fab_fabric_device_number(device) < 0 &&
        !(islower((unsigned char)*device) && strpbrk(device, "0123456789")))
        return false;
    memcpy(port->device, device, sizeof device);
    return true;
}

/* The adapter's end of a link between an adapter and a switch, or -1. */
static int adapter_end(const struct fab_subnet *subnet, const struct fab_subnet_link *link)
{
    for (int end = 0; end < 2; end++)
        if (subnet->nodes[link->ends[end].node].kind == FAB_SUBNET_ADAPTER &&
            subnet->nodes[link->ends[!end].node].kind == FAB_SUBNET_SWITCH)
            return end;
    return -1;
}

/* A name that two adapters claim for the same device, as "localhost HCA-1", names no host. */
static fab_status note_host(const struct fab_subnet *subnet, struct fab_subnet_end end,
                            struct census *hosts)
{
    struct fab_fabric_port port = {0};
    char host[DESCRIPTION_BYTES], key[KEY_BYTES];
    if (!name_adapter(subnet->nodes[end.node].description, host, &port) || !*port.device)
        return FAB_OK;
    snprintf(key, sizeof key, "%s %s %d", host, port.device, end.port);
    return census_note(hosts, key, host, end.node);
}

static fab_status add_port(struct fab_subnet *subnet, const struct fab_subnet_link *link, int end,
                           const struct census *hosts, struct fab_fabric *fabric)
{
    struct fab_subnet_node *adapter = &subnet->nodes[link->ends[end].node];
    bool in_switch = strstr(adapter->description, "Aggregation Node");
    fabric->adapters += !adapter->counted;
    fabric->aggregation_nodes += !adapter->counted && in_switch;
    adapter->counted = true;
    if (in_switch)
        return FAB_OK;

    struct fab_fabric_port port = {
        .device_port = link->ends[end].port,
        .guid = link->ends[end].guid,
        .leaf = subnet->nodes[link->ends[!end].node].number,
        .leaf_port = link->ends[!end].port,
        .rate = link->rate,
    };
    char host[DESCRIPTION_BYTES];
    port.named = name_adapter(adapter->description, host, &port) &&
                 fab_index_find(&hosts->repeated, host) < 0;
    return fab_fabric_add_port(fabric, port.named ? host : adapter->id, port);
}

static fab_status add_links(struct fab_subnet *subnet, struct fab_fabric *fabric,
                            struct census *hosts)
{
    for (int i = 0; i < subnet->link_count; i++) {
        int end = adapter_end(subnet, &subnet->links[i]);
        if (end >= 0)
            FAB_TRY(note_host(subnet, subnet->links[i].ends[end], hosts));
    }
    for (int i = 0; i < subnet->link_count; i++) {
        const struct fab_subnet_link *link = &subnet->links[i];
        const struct fab_subnet_node *a = &subnet->nodes[link->ends[0].node];
        const struct fab_subnet_node *b = &subnet->nodes[link->ends[1].node];
        struct fab_fabric_cable cable = {
            {a->number, b->number}, {link->ends[0].port, link->ends[1].port}, .rate = link->rate};
        int end = adapter_end(subnet, link);
        if (end >= 0)
            FAB_TRY(add_port(subnet, link, end, hosts, fabric));
        else if (a->kind == FAB_SUBNET_SWITCH && b->kind == FAB_SUBNET_SWITCH)
            FAB_TRY(fab_fabric_add_cable(fabric, cable));
    }
    return FAB_OK;
}

fab_status fab_subnet_to_fabric(struct fab_subnet *subnet, struct fab_fabric *fabric)
{
    struct census switches = {0}, hosts = {0};
    fab_status status = add_switches(subnet, fabric, &switches);
    if (status == FAB_OK)
        status = add_links(subnet, fabric, &hosts);
    census_destroy(&switches);
    census_destroy(&hosts);
    return status;
}

void fab_subnet_destroy(struct fab_subnet *subnet)
{
    fab_index_destroy(&subnet->nodes_by_id);
    fab_index_destroy(&subnet->links_by_end);
    free(subnet->nodes);
    free(subnet->links);
}
