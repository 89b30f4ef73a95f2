/* fabinfo host: gathers the facts. */
#include "runtime/link/verbs/query.h"
#include "runtime/os/interfaces.h"
#include "tools/info/commands.h"
#include "tools/info/diagnose.h"
#include "tools/info/ethernet.h"
#include "tools/info/host_table.h"
#include "tools/info/ports.h"
#include "tools/info/problems.h"
#include "tools/info/settings.h"
#include "tools/info/sysfs.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *root = "";

static json_t *find_or_read(json_t *interfaces, const char *name)
{
    json_t *interface;
    size_t index;
    json_array_foreach (interfaces, index, interface)
        if (strcmp(tool_json_string(interface, "name"), name) == 0)
            return interface;
    interface = info_interface_read(root, name);
    tool_json_merge(interface, json_pack("{s:[], s:b}", "addresses", "rail", false));
    tool_json_append(interfaces, interface);
    return interface;
}

/* Those that TCP may use, and those of RoCE ports. */
static json_t *read_interfaces(const json_t *ports, const char *devices)
{
    json_t *interfaces = json_array();
    struct fab_interfaces found = {0};
    if (!*root)
        tool_require(fab_interfaces_find(devices, &found));
    for (int i = 0; i < found.addresses.count; i++) {
        const struct fab_address *address = &found.addresses.list[i];
        json_t *interface = find_or_read(interfaces, found.names[i]);
        char text[INET6_ADDRSTRLEN];
        tool_json_append(json_object_get(interface, "addresses"),
                         json_sprintf("%s/%d", fab_address_format(&address->ip, text),
                                      address->prefix - 96 * IN6_IS_ADDR_V4MAPPED(&address->ip)));
        if (i < found.rails)
            tool_json_set(interface, "rail", json_true());
    }
    const json_t *port;
    size_t index;
    json_array_foreach (ports, index, port)
        if (*tool_json_string(port, "interface"))
            find_or_read(interfaces, tool_json_string(port, "interface"));
    return interfaces;
}

static json_t *limit_as_json(rlim_t limit)
{
    return limit > INT64_MAX ? json_null() : json_integer((json_int_t)limit);
}

static json_t *read_memlock(void)
{
    struct rlimit limit = {0};
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    syscall(SYS_capget, &header, held);
    return json_pack("{s:o, s:o, s:b}", "limit_bytes", limit_as_json(limit.rlim_cur),
                     "hard_limit_bytes", limit_as_json(limit.rlim_max), "exempt",
                     (held[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) != 0);
}

/* Each protocol has a line of names and a line of values. */
static json_t *read_tcp(void)
{
    json_t *tcp = json_object();
    FILE *file = fopen(info_path(root, "proc/net/snmp").text, "re");
    char names[1024], values[1024];
    while (file && fgets(names, sizeof names, file) && fgets(values, sizeof values, file)) {
        char *name_rest = names, *value_rest = values;
        if (strncmp(names, "Tcp:", strlen("Tcp:")) != 0)
            continue;
        while (name_rest && value_rest) {
            const char *name = strsep(&name_rest, " \n"), *value = strsep(&value_rest, " \n");
            if (strcmp(name, "OutSegs") == 0 || strcmp(name, "RetransSegs") == 0)
                tool_json_set(tcp, *name == 'O' ? "segments_sent" : "segments_retransmitted",
                              json_integer(strtoll(value, NULL, 10)));
        }
    }
    if (file)
        fclose(file);
    return tcp;
}

static void run(const struct tool_arguments *arguments)
{
    if (*root && access(info_path(root, "sys/class").text, X_OK) != 0)
        tool_refuse("--root is \"%.200s\", but that has no folder sys/class", root);
    struct fab_settings settings;
    json_t *problems = json_array(), *rows = info_settings_read(&settings, problems);
    json_t *ports = info_ports_read(root, settings.devices);
    bool tries_verbs = !*root && (settings.transports & FAB_TRANSPORT_VERBS);

    json_t *host = json_pack("{s:o, s:o}", "host", info_read_text(root, "proc/sys/kernel/hostname"),
                             "ports", ports);
    tool_json_set(host, "interfaces", read_interfaces(ports, settings.devices));
    tool_json_set(host, "memlock", read_memlock());
    tool_json_set(host, "tcp", read_tcp());
    tool_json_set(host, "verbs_refusal",
                  tool_json_text(
                      tries_verbs && fab_verbs_try(&settings) != FAB_OK ? fab_last_error() : NULL));
    tool_json_set(host, "settings", rows);
    info_diagnose(host, &settings, problems);
    tool_json_set(host, "problems", problems);
    if (arguments->json) {
        tool_json_print(host);
        return;
    }
    info_print_host(host);
    info_print_problems(problems);
    json_decref(host);
}

static const struct tool_option options[] = {
    {"root", "FOLDER", "read a copy of another host's /sys from FOLDER/sys", &root},
    {0},
};

const struct tool_command info_host_command = {
    "host",  "", 0, 0, "Shows this host's ports, limits and settings, and their problems.",
    options, run};
