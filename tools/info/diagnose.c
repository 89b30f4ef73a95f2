#include "tools/info/diagnose.h"

#include "base/integer.h"
#include "tools/common/units.h"
#include "tools/info/ports.h"
#include "tools/info/problems.h"

#include <string.h>

enum { FULL_MTU = 4096 };

/* Less does not hold the buffers of one port. */
#define MEMLOCK_LEAST (8 * FAB_MIB)

#define WARN(kind, ...)  info_problem(problems, INFO_WARNING, kind, __VA_ARGS__)
#define FAULT(kind, ...) info_problem(problems, INFO_FAULT, kind, __VA_ARGS__)

static bool is(const json_t *object, const char *key, const char *text)
{
    return strcmp(tool_json_string(object, key), text) == 0;
}

static bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static const char *interface_of(const json_t *port)
{
    return is(port, "interface", "") ? "INTERFACE" : tool_json_string(port, "interface");
}

/* ---- Ports that do not work ---- */

static void explain_inactive(const json_t *port, json_t *problems)
{
    const char *name = tool_json_string(port, "name");
    if (!info_port_is_ethernet(port) && (is(port, "state", "INIT") || is(port, "state", "ARMED"))) {
        FAULT("no_subnet_manager",
              info_format("%s has a link, but no subnet manager has made it active", name),
              info_format("start opensm on one host of the fabric, or the switch's own manager"));
        return;
    }
    struct info_text first =
        info_port_is_ethernet(port)
            ? info_format("run `ip link set %s up`, and check", interface_of(port))
        : is(port, "physical_state", "Disabled")
            ? info_format("enable it with ibportstate, and check")
            : info_format("check");
    FAULT("port_down",
          info_format("%s is down (state %s, physical state %s)", name,
                      tool_json_string(port, "state"), tool_json_string(port, "physical_state")),
          info_format("%s its cable and switch port; if it is not meant for jobs, set "
                      "FABCOLL_DEVICES=^%s",
                      first.text, name));
}

/* ---- Ports that could work better ---- */

static void check_address(const json_t *port, json_t *problems)
{
    const char *name = tool_json_string(port, "name");
    struct info_text fix = info_format("give %s an address: ip address add ADDRESS/PREFIX dev %s",
                                       interface_of(port), interface_of(port));
    if (!info_port_is_ethernet(port) || info_port_routable_gid(port))
        return;
    if (json_array_size(json_object_get(port, "gids")) == 0)
        FAULT("no_gid", info_format("%s has no GID", name), fix);
    else
        WARN(
            "no_routable_gid",
            info_format("%s has no routable RoCE v2 GID, so it reaches only its own segment", name),
            fix);
}

static void check_rate(const json_t *port, const json_t *ports, json_t *problems)
{
    const json_t *other, *fastest = port;
    size_t index;
    json_array_foreach (ports, index, other)
        if (info_port_is_active(other) && is_set(other, "allowed") &&
            info_port_is_ethernet(other) == info_port_is_ethernet(port) &&
            tool_json_number(other, "rate_gbps") > tool_json_number(fastest, "rate_gbps"))
            fastest = other;
    const char *name = tool_json_string(port, "name"), *rate = tool_json_string(port, "rate");
    struct info_text fix =
        info_format("reseat or replace its cable, and check the speed that the switch port allows");
    if (fastest != port)
        WARN("slow_port",
             info_format("%s runs at %s, but %s at %s", name, rate,
                         tool_json_string(fastest, "name"), tool_json_string(fastest, "rate")),
             fix);
    else if (!info_port_is_ethernet(port) && strstr(rate, "(1X"))
        WARN("slow_port", info_format("%s runs on one lane, at %s", name, rate), fix);
}

/* An adapter in an older slot is no problem as long as the slot carries the port's rate. */
static void check_pci(const json_t *port, json_t *problems)
{
    const json_t *pci = json_object_get(port, "pci");
    double width = tool_json_number(pci, "width"), speed = tool_json_number(pci, "speed_gts");
    double max_width = tool_json_number(pci, "max_width"),
           max_speed = tool_json_number(pci, "max_speed_gts");
    if (width * speed > 0 && width * speed < max_width * max_speed &&
        width * speed < tool_json_number(port, "rate_gbps"))
        WARN(
            "slow_pci",
            info_format("the PCIe link of %s is x%g at %g GT/s, too slow for the port; the adapter "
                        "can do x%g at %g GT/s",
                        tool_json_string(port, "name"), width, speed, max_width, max_speed),
            info_format("reseat the adapter, or move it to a slot of that width and generation"));
}

static void check_mtu(const json_t *port, json_t *problems)
{
    double mtu = tool_json_number(port, "mtu");
    if (mtu > 0 && mtu < FULL_MTU)
        WARN(
            "small_mtu",
            info_format("%s has an MTU of %g, below %d", tool_json_string(port, "name"), mtu,
                        FULL_MTU),
            info_port_is_ethernet(port)
                ? info_format("allow jumbo frames on the switches, then on every host run `ip link "
                              "set %s mtu 9000`",
                              interface_of(port))
                : info_format("let the switches and the subnet manager allow an MTU of 4096"));
}

/* Counts that a reboot or a change of cable leaves behind are no sign of trouble. */
static void check_errors(const json_t *device, json_t *problems)
{
    const char *counter;
    json_t *value;
    json_object_foreach (json_object_get(json_object_get(device, "counters"), "errors"), counter,
                         value) {
        if (json_integer_value(value) < 10)
            continue;
        WARN("link_errors",
             info_format("%s has counted errors: %s is %lld", tool_json_string(device, "name"),
                         counter, json_integer_value(value)),
             info_format("run fabinfo again under load; if the count grows, clean or replace the "
                         "cable and its transceivers"));
        return;
    }
}

static bool is_empty(const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    return json_is_array(array) && json_array_size(array) == 0;
}

static void check_congestion_control(const json_t *interface, json_t *problems)
{
    const char *name = tool_json_string(interface, "name");
    if (is_empty(interface, "pfc_priorities") &&
        !is_set(json_object_get(interface, "pause"), "receive"))
        WARN("lossy",
             info_format("%s has neither PFC nor pause frames, so RoCE loses packets under load",
                         name),
             info_format("unless the fabric is meant to be lossy, turn on PFC for RoCE's priority "
                         "here and on the switches: dcb pfc set dev %s prio-pfc 3:on",
                         name));
    if (is_empty(interface, "ecn_priorities"))
        WARN("no_ecn", info_format("%s has ECN on no priority, so senders do not slow down", name),
             info_format("write 1 to /sys/class/net/%s/ecn/roce_np/enable/3 and to the same under "
                         "roce_rp, and let the switches mark packets",
                         name));
}

static void check_port(const json_t *host, const json_t *port, json_t *problems)
{
    const json_t *interface;
    size_t index;
    check_address(port, problems);
    check_rate(port, json_object_get(host, "ports"), problems);
    check_pci(port, problems);
    check_mtu(port, problems);
    check_errors(port, problems);
    json_array_foreach (json_object_get(host, "interfaces"), index, interface)
        if (is(interface, "name", tool_json_string(port, "interface")))
            check_congestion_control(interface, problems);
}

/* ---- The host as a whole ---- */

static void check_memlock(const json_t *memlock, json_t *problems)
{
    if (!json_is_integer(json_object_get(memlock, "limit_bytes")))
        return;
    double limit = tool_json_number(memlock, "limit_bytes");
    bool exempt = is_set(memlock, "exempt");
    info_problem(problems, limit < MEMLOCK_LEAST && !exempt ? INFO_FAULT : INFO_WARNING, "memlock",
                 info_format("locked memory (ulimit -l) is limited to %s%s", tool_bytes(limit).text,
                             exempt ? ", which binds other users but not this one" : ""),
                 info_format("add `* - memlock unlimited` to /etc/security/limits.conf; for a "
                             "service such as slurmd set LimitMEMLOCK=infinity, and for Docker "
                             "--ulimit memlock=-1"));
}

static void check_verbs(const json_t *host, bool has_fall_back, json_t *problems)
{
    const json_t *ports = json_object_get(host, "ports"), *port;
    size_t index, allowed = 0, active = 0;
    json_array_foreach (ports, index, port) {
        if (!is_set(port, "allowed"))
            continue;
        allowed++;
        active += info_port_is_active(port);
        if (info_port_is_active(port))
            check_port(host, port, problems);
        else
            explain_inactive(port, problems);
    }

    const char *outcome = has_fall_back ? "jobs across hosts use TCP"
                                        : "FABCOLL_TRANSPORT allows no TCP in its place";
    enum info_severity severity = has_fall_back ? INFO_WARNING : INFO_FAULT;
    if (json_array_size(ports) == 0)
        info_problem(
            problems, severity, "no_device",
            info_format("this host has no RDMA device, and %s", outcome),
            info_format("if it has an adapter, load its driver and ib_uverbs with modprobe; "
                        "a container needs the host's RDMA devices and network"));
    else if (allowed == 0)
        info_problem(problems, severity, "no_device",
                     info_format("FABCOLL_DEVICES leaves out every RDMA port, and %s", outcome),
                     info_format("name one of the ports in FABCOLL_DEVICES, or unset it"));
    else
        check_memlock(json_object_get(host, "memlock"), problems);

    const char *refusal = tool_json_string(host, "verbs_refusal");
    if (active > 0 && *refusal)
        FAULT("verbs_unusable", info_format("fabcoll cannot use verbs because %s", refusal),
              info_format("see first to any other fault; then install the adapter's provider "
                          "(Debian: ibverbs-providers), load ib_uverbs, and let this user open "
                          "/dev/infiniband/uverbs*"));
}

void info_diagnose(const json_t *host, const struct fab_settings *settings, json_t *problems)
{
    const json_t *interface;
    size_t index;
    if (settings->transports & FAB_TRANSPORT_VERBS)
        check_verbs(host, settings->transports & FAB_TRANSPORT_TCP, problems);
    json_array_foreach (json_object_get(host, "interfaces"), index, interface) {
        const char *name = tool_json_string(interface, "name");
        check_errors(interface, problems);
        if (json_array_size(json_object_get(interface, "addresses")) > 0 &&
            (is(interface, "state", "down") || is(interface, "state", "lowerlayerdown")))
            WARN("no_carrier", info_format("%s has an address, but no link", name),
                 info_format("check its cable and switch port; if it is not meant for jobs, set "
                             "FABCOLL_DEVICES=^%s",
                             name));
    }
}
