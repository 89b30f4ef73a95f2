#include "tools/info/ports.h"

#include "runtime/link/verbs/query.h"
#include "runtime/os/interfaces.h"
#include "tools/info/counters.h"
#include "tools/info/problems.h"
#include "tools/info/sysfs.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The kernel keeps this much of an Ethernet frame for RoCE's headers. */
enum { ROCE_HEADERS = 96 };

/* "4: ACTIVE" without its number. */
static json_t *read_state(const char *folder, const char *name)
{
    struct info_value value = info_read(folder, name);
    const char *word = value.text + strspn(value.text, "0123456789: ");
    return tool_json_text(*word ? word : NULL);
}

/* Of "100 Gb/sec (4X EDR)" or "16.0 GT/s PCIe". */
static json_t *read_speed(const char *folder, const char *name)
{
    double speed = strtod(info_read(folder, name).text, NULL);
    return speed > 0 && isfinite(speed) ? json_real(speed) : json_null();
}

static json_t *read_gids(const char *folder)
{
    json_t *gids = json_array(), *indices = info_list(folder, "gids"), *index;
    size_t i;
    json_array_foreach (indices, i, index) {
        const char *name = json_string_value(index);
        struct in6_addr ip;
        char text[INET6_ADDRSTRLEN];
        /* Unused entries are zeros, on InfiniBand after the subnet's prefix. */
        if (inet_pton(AF_INET6, info_read(info_path(folder, "gids").text, name).text, &ip) != 1 ||
            (ip.s6_addr32[2] == 0 && ip.s6_addr32[3] == 0))
            continue;
        tool_json_append(
            gids,
            json_pack("{s:i, s:s, s:o, s:o}", "index", (int)strtol(name, NULL, 10), "gid",
                      inet_ntop(AF_INET6, &ip, text, sizeof text), "type",
                      info_read_text(info_path(folder, "gid_attrs/types").text, name), "interface",
                      info_read_text(info_path(folder, "gid_attrs/ndevs").text, name)));
    }
    json_decref(indices);
    return gids;
}

bool info_port_is_active(const json_t *port)
{
    return strncmp(tool_json_string(port, "state"), "ACTIVE", strlen("ACTIVE")) == 0;
}

bool info_port_is_ethernet(const json_t *port)
{
    return strcmp(tool_json_string(port, "link_layer"), "Ethernet") == 0;
}

static const json_t *find_routable_gid(const json_t *port)
{
    const json_t *gid, *found = NULL;
    size_t index;
    json_array_foreach (json_object_get(port, "gids"), index, gid) {
        const char *text = tool_json_string(gid, "gid");
        if (strcmp(tool_json_string(gid, "type"), "RoCE v2") == 0 &&
            strncmp(text, "fe80:", strlen("fe80:")) != 0 && (!found || strchr(text, '.')))
            found = gid;
    }
    return found;
}

const char *info_port_routable_gid(const json_t *port)
{
    return json_string_value(json_object_get(find_routable_gid(port), "gid"));
}

/* A port that is down may have no GID to name its interface. */
static json_t *find_interface(const json_t *port, const char *device, int number)
{
    const json_t *gid = find_routable_gid(port);
    json_t *name =
        json_object_get(gid ? gid : json_array_get(json_object_get(port, "gids"), 0), "interface");
    if (json_is_string(name))
        return json_incref(name);
    json_t *names = info_list(device, "device/net");
    name = json_incref(json_array_get(names, number - 1));
    json_decref(names);
    return name ? name : info_read_text(device, "parent");
}

/* sysfs lacks it, but on RoCE it follows from the interface's. */
static json_t *find_mtu(const char *root, const json_t *port, int number)
{
    int mtu = *root ? 0 : fab_verbs_query_mtu(tool_json_string(port, "device"), number);
    if (mtu > 0)
        return json_integer(mtu);
    struct info_path interface =
        info_path(info_path(root, "sys/class/net").text, tool_json_string(port, "interface"));
    long frame = strtol(info_read(interface.text, "mtu").text, NULL, 10);
    for (mtu = 4096; mtu >= 256 && info_port_is_ethernet(port); mtu /= 2)
        if (mtu + ROCE_HEADERS <= frame)
            return json_integer(mtu);
    return json_null();
}

static json_t *read_pci(const char *device)
{
    if (!*info_read(device, "device/current_link_width").text)
        return json_null();
    return json_pack("{s:o, s:o, s:o, s:o}", "speed_gts",
                     read_speed(device, "device/current_link_speed"), "width",
                     info_read_number(device, "device/current_link_width"), "max_speed_gts",
                     read_speed(device, "device/max_link_speed"), "max_width",
                     info_read_number(device, "device/max_link_width"));
}

static json_t *read_port(const char *root, const char *device, int number, const char *devices)
{
    const char *device_name = strrchr(device, '/') + 1;
    struct info_path path = info_path(device, info_format("ports/%d", number).text);
    const char *folder = path.text;
    json_t *counters = json_object();
    info_counters_read(counters, folder, "counters");
    info_counters_read(counters, folder, "hw_counters");

    json_t *port = json_pack("{s:o, s:s}", "name",
                             tool_json_text(info_format("%s:%d", device_name, number).text),
                             "device", device_name);
    tool_json_set(port, "link_layer", info_read_text(folder, "link_layer"));
    tool_json_set(port, "state", read_state(folder, "state"));
    tool_json_set(port, "physical_state", read_state(folder, "phys_state"));
    tool_json_set(port, "rate", info_read_text(folder, "rate"));
    tool_json_set(port, "rate_gbps", read_speed(folder, "rate"));
    tool_json_set(port, "gids", read_gids(folder));

    bool ethernet = info_port_is_ethernet(port);
    tool_json_set(port, "interface", ethernet ? find_interface(port, device, number) : json_null());
    tool_json_set(port, "mtu", find_mtu(root, port, number));
    tool_json_set(port, "lid", ethernet ? json_null() : info_read_number(folder, "lid"));
    tool_json_set(port, "subnet_manager_lid",
                  ethernet ? json_null() : info_read_number(folder, "sm_lid"));
    tool_json_set(port, "firmware", info_read_text(device, "fw_ver"));
    tool_json_set(port, "numa_node", info_read_number(device, "device/numa_node"));
    tool_json_set(port, "pci", read_pci(device));
    tool_json_set(port, "allowed",
                  json_boolean(fab_devices_allow_port(devices, device_name, number,
                                                      tool_json_string(port, "interface"))));
    tool_json_set(port, "counters", counters);
    return port;
}

json_t *info_ports_read(const char *root, const char *devices)
{
    struct info_path class = info_path(root, "sys/class/infiniband");
    json_t *ports = json_array(), *names = info_list(class.text, ""), *name, *number;
    size_t i, j;
    json_array_foreach (names, i, name) {
        struct info_path device = info_path(class.text, json_string_value(name));
        json_t *numbers = *device.text ? info_list(device.text, "ports") : NULL;
        json_array_foreach (numbers, j, number)
            tool_json_append(ports, read_port(root, device.text,
                                              (uint8_t)strtol(json_string_value(number), NULL, 10),
                                              devices));
        json_decref(numbers);
    }
    json_decref(names);
    return ports;
}
