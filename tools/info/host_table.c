#include "tools/info/host_table.h"

#include "tools/common/units.h"
#include "tools/info/ports.h"
#include "tools/info/problems.h"

#include <string.h>

enum { LABEL_WIDTH = 16, LINE_WIDTH = 100 };

static struct info_text show_value(const json_t *value)
{
    if (json_is_string(value))
        return info_format("%s", json_string_value(value));
    if (json_is_number(value))
        return info_format("%.15g", json_number_value(value));
    if (json_is_boolean(value))
        return info_format(json_is_true(value) ? "on" : "off");
    return info_format("unknown");
}

static struct info_text show(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key), *item;
    if (!json_is_array(value))
        return show_value(value);
    struct info_text list = {"none"};
    size_t index;
    json_array_foreach (value, index, item)
        list = index ? info_format("%s, %s", list.text, show_value(item).text) : show_value(item);
    return list;
}

static void print_row(const char *label, struct info_text text)
{
    printf("  %-*s%s\n", LABEL_WIDTH, label, text.text);
}

static void print_counters(const json_t *device)
{
    const char *group, *name;
    json_t *counters, *value;
    json_object_foreach (json_object_get(device, "counters"), group, counters) {
        int column = printf("  %-*s", LABEL_WIDTH - 1, group);
        json_object_foreach (counters, name, value) {
            struct info_text item = info_format(" %s=%lld", name, json_integer_value(value));
            if (column + strlen(item.text) > LINE_WIDTH)
                column = printf("\n  %*s", LABEL_WIDTH - 1, "") - 1;
            column += printf("%s", item.text);
        }
        putchar('\n');
    }
}

static void print_port(const json_t *port)
{
    printf("\nPort %s%s\n", tool_json_string(port, "name"),
           json_is_true(json_object_get(port, "allowed")) ? "" : " (left out by FABCOLL_DEVICES)");
    bool ethernet = info_port_is_ethernet(port);
    print_row("link layer",
              ethernet ? info_format("Ethernet (RoCE), on %s", show(port, "interface").text)
                       : show(port, "link_layer"));
    print_row("state",
              info_format("%s (%s)", show(port, "state").text, show(port, "physical_state").text));
    print_row("rate", show(port, "rate"));
    print_row("MTU", show(port, "mtu"));
    if (!ethernet) {
        print_row("LID", show(port, "lid"));
        print_row("subnet manager",
                  tool_json_number(port, "subnet_manager_lid") > 0
                      ? info_format("LID %s", show(port, "subnet_manager_lid").text)
                      : info_format("none"));
    }
    const json_t *gid, *pci = json_object_get(port, "pci");
    size_t index;
    json_array_foreach (json_object_get(port, "gids"), index, gid)
        print_row(info_format("GID %s", show(gid, "index").text).text,
                  ethernet ? info_format("%s (%s)", show(gid, "gid").text, show(gid, "type").text)
                           : show(gid, "gid"));
    if (*tool_json_string(port, "firmware"))
        print_row("firmware", show(port, "firmware"));
    if (json_is_object(pci))
        print_row("PCIe", info_format("x%s at %s GT/s, on NUMA node %s", show(pci, "width").text,
                                      show(pci, "speed_gts").text, show(port, "numa_node").text));
    print_counters(port);
}

static void print_priorities(const json_t *interface, const char *label, const char *key)
{
    const json_t *list = json_object_get(interface, key);
    print_row(label, json_array_size(list) > 0
                         ? info_format("on for priority %s", show(interface, key).text)
                         : info_format(json_is_array(list) ? "off" : "not exposed"));
}

static void print_interface(const json_t *interface)
{
    const json_t *pause = json_object_get(interface, "pause");
    double speed = tool_json_number(interface, "speed_mbps");
    printf("\nInterface %s%s\n", tool_json_string(interface, "name"),
           json_is_true(json_object_get(interface, "rail")) ? " (a rail for TCP)" : "");
    print_row("state", show(interface, "state"));
    print_row("rate", info_format("%s", speed > 0 ? tool_rate(speed * 1e6).text : "unknown"));
    print_row("MTU", show(interface, "mtu"));
    print_row("addresses", show(interface, "addresses"));
    print_row("pause frames", json_is_object(pause)
                                  ? info_format("receive %s, send %s", show(pause, "receive").text,
                                                show(pause, "send").text)
                                  : info_format("not exposed"));
    print_priorities(interface, "PFC", "pfc_priorities");
    print_priorities(interface, "ECN", "ecn_priorities");
    print_counters(interface);
}

static void print_setting(const json_t *setting)
{
    const char *value = tool_json_string(setting, "value"),
               *preset = tool_json_string(setting, "default");
    printf("  %-26s %-24s %s\n", tool_json_string(setting, "name"), *value ? value : "none",
           *preset ? preset : "none");
}

static void print_each(const json_t *host, const char *key, void (*print)(const json_t *))
{
    const json_t *item;
    size_t index;
    json_array_foreach (json_object_get(host, key), index, item)
        print(item);
}

void info_print_host(const json_t *host)
{
    const json_t *memlock = json_object_get(host, "memlock"), *tcp = json_object_get(host, "tcp");
    printf("Host %s\n", show(host, "host").text);
    print_row("RDMA ports", info_format("%zu", json_array_size(json_object_get(host, "ports"))));
    print_row("memlock",
              info_format("%s", json_is_null(json_object_get(memlock, "limit_bytes"))
                                    ? "unlimited"
                                    : tool_bytes(tool_json_number(memlock, "limit_bytes")).text));
    if (json_object_size(tcp) > 0)
        print_row("TCP retransmits",
                  info_format("%s of %s segments", show(tcp, "segments_retransmitted").text,
                              show(tcp, "segments_sent").text));
    print_each(host, "ports", print_port);
    print_each(host, "interfaces", print_interface);
    printf("\n%-28s %-24s %s\n", "Setting", "Value", "Default");
    print_each(host, "settings", print_setting);
}
