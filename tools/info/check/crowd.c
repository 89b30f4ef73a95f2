#include "tools/info/check/crowd.h"

#include "runtime/os/interfaces.h"
#include "tools/common/command.h"
#include "tools/info/ports.h"
#include "tools/info/sysfs.h"

#include <arpa/inet.h>

static struct check_device *add_device(struct check_host *host, int transport, const char *name)
{
    struct check_device *devices = host->devices[transport];
    int *count = &host->counts[transport];
    for (int i = 0; i < *count; i++)
        if (strcmp(devices[i].name, name) == 0)
            return NULL;
    if (*count == CHECK_DEVICES_MAX || strlen(name) >= sizeof devices->name)
        return NULL;
    memcpy(devices[*count].name, name, strlen(name) + 1);
    return &devices[(*count)++];
}

static bool is_usable(const json_t *port)
{
    return info_port_is_active(port) && json_is_true(json_object_get(port, "allowed"));
}

static void add_ports(struct check_host *host, const char *allowed)
{
    json_t *ports = info_ports_read("", allowed), *port;
    size_t index;
    double fastest = 0;
    json_array_foreach (ports, index, port)
        if (is_usable(port) && tool_json_number(port, "rate_gbps") > fastest)
            fastest = tool_json_number(port, "rate_gbps");
    json_array_foreach (ports, index, port) {
        struct check_device *device =
            is_usable(port) ? add_device(host, CHECK_VERBS, tool_json_string(port, "name")) : NULL;
        if (!device)
            continue;
        const char *gid = info_port_routable_gid(port);
        if (gid && inet_pton(AF_INET6, gid, &device->address.ip) == 1)
            device->address.prefix = fab_interfaces_prefix_of(&device->address.ip);
        device->up = true;
        device->is_rail = tool_json_number(port, "rate_gbps") == fastest;
    }
    json_decref(ports);
}

static void add_interfaces(struct check_host *host, const char *allowed)
{
    struct fab_interfaces found;
    tool_require(fab_interfaces_find(allowed, &found));
    for (int i = 0; i < found.addresses.count; i++) {
        struct check_device *device = add_device(host, CHECK_TCP, found.names[i]);
        if (!device)
            continue;
        device->address = found.addresses.list[i];
        device->up =
            *info_read(info_path("/sys/class/net", device->name).text, "carrier").text != '0';
        device->is_rail = device->up && i < found.rails;
    }
}

static struct fab_boot *publish(const struct check_crowd *crowd, const void *mine, size_t bytes)
{
    struct fab_boot *boot;
    tool_require(fab_boot_open(&crowd->settings, &(struct fab_boot_callback){0}, &boot));
    tool_require(fab_boot_publish(boot, mine, bytes));
    return boot;
}

void check_crowd_meet(struct check_crowd *crowd)
{
    const struct fab_settings *settings = &crowd->settings;
    struct fab_card card;
    struct check_host own;
    tool_require(fab_card_init(&card, settings->transports, 0));
    memset(&own, 0, sizeof own);
    memcpy(own.name, card.host, sizeof own.name);
    own.key = card.host_key;
    if (settings->transports & FAB_TRANSPORT_VERBS)
        add_ports(&own, settings->devices);
    if (settings->transports & FAB_TRANSPORT_TCP)
        add_interfaces(&own, settings->devices);

    struct fab_boot *boot = publish(crowd, &own, sizeof own);
    crowd->rank = boot->rank;
    crowd->own_host = -1;
    crowd->hosts = tool_allocate(boot->size, sizeof *crowd->hosts);
    for (int rank = 0; rank < boot->size; rank++) {
        struct check_host *host = &crowd->hosts[crowd->host_count];
        tool_require(fab_boot_lookup(boot, rank, host, sizeof *host));
        host->rank = rank;
        int same = crowd->host_count - 1;
        while (same >= 0 && crowd->hosts[same].key != host->key)
            same--;
        if (same < 0 && rank == crowd->rank)
            crowd->own_host = crowd->host_count;
        crowd->host_count += same < 0;
    }
    fab_boot_close(boot);
}

void check_crowd_swap(const struct check_crowd *crowd, const void *mine, size_t bytes, int first,
                      int count, void *theirs)
{
    struct fab_boot *boot = publish(crowd, mine, bytes);
    for (int i = 0; i < count; i++)
        tool_require(
            fab_boot_lookup(boot, crowd->hosts[first + i].rank, (char *)theirs + i * bytes, bytes));
    fab_boot_close(boot);
}
