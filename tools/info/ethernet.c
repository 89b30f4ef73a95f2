#include "tools/info/ethernet.h"

#include "runtime/os/netlink.h"
#include "tools/common/command.h"
#include "tools/info/counters.h"
#include "tools/info/problems.h"
#include "tools/info/sysfs.h"

#include <linux/dcbnl.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PRIORITIES = 8 };

/* ---- Priority flow control, through netlink ---- */

json_t *info_pfc_parse(const void *answer, size_t bytes)
{
    const struct nlmsghdr *header = answer;
    size_t start = NLMSG_SPACE(sizeof(struct dcbmsg));
    if (bytes < start || header->nlmsg_type != RTM_GETDCB)
        return json_null();
    struct fab_netlink_span all = {(const char *)answer + start, bytes - start};
    struct fab_netlink_span pfc =
        fab_netlink_find(fab_netlink_find(all, DCB_ATTR_IEEE), DCB_ATTR_IEEE_PFC);
    if (pfc.bytes < sizeof(struct ieee_pfc))
        return json_null();
    json_t *priorities = json_array();
    for (int priority = 0; priority < PRIORITIES; priority++)
        if ((uint8_t)pfc.data[offsetof(struct ieee_pfc, pfc_en)] & 1U << priority)
            tool_json_append(priorities, json_integer(priority));
    return priorities;
}

static json_t *ask_pfc(int fd, const char *name)
{
    struct {
        struct nlmsghdr header;
        struct dcbmsg message;
        struct rtattr attribute;
        char name[IF_NAMESIZE];
    } question = {{sizeof question, RTM_GETDCB, NLM_F_REQUEST, 0, 0},
                  {AF_UNSPEC, DCB_CMD_IEEE_GET, 0},
                  {RTA_LENGTH(IF_NAMESIZE), DCB_ATTR_IFNAME},
                  ""};
    snprintf(question.name, sizeof question.name, "%s", name);
    _Alignas(struct nlmsghdr) char answer[16384];
    ssize_t got = send(fd, &question, sizeof question, 0) == sizeof question
                      ? recv(fd, answer, sizeof answer, MSG_DONTWAIT)
                      : -1;
    return got > 0 ? info_pfc_parse(answer, got) : json_null();
}

/* ---- Pauses, through the driver ---- */

static bool ask_driver(int fd, const char *name, void *command)
{
    struct ifreq request = {.ifr_data = command};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    return ioctl(fd, SIOCETHTOOL, &request) == 0;
}

static json_t *ask_pause(int fd, const char *name)
{
    struct ethtool_pauseparam pause = {.cmd = ETHTOOL_GPAUSEPARAM};
    return ask_driver(fd, name, &pause)
               ? json_pack("{s:b, s:b}", "receive", pause.rx_pause, "send", pause.tx_pause)
               : json_null();
}

static void ask_counters(int fd, const char *name, json_t *counters)
{
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    if (!ask_driver(fd, name, &driver) || driver.n_stats == 0)
        return;
    /* The kernel writes as many as there are by then, whatever room it is told of. */
    size_t room = 2 * (size_t)driver.n_stats + 1024;
    struct ethtool_gstrings *names = tool_allocate(1, sizeof *names + room * ETH_GSTRING_LEN);
    struct ethtool_stats *values = tool_allocate(1, sizeof *values + room * sizeof *values->data);
    names->cmd = ETHTOOL_GSTRINGS;
    names->string_set = ETH_SS_STATS;
    values->cmd = ETHTOOL_GSTATS;
    if (ask_driver(fd, name, names) && ask_driver(fd, name, values))
        for (size_t i = 0; i < names->len && names->len == values->n_stats; i++)
            info_counters_add(
                counters,
                info_format("%.*s", ETH_GSTRING_LEN, (char *)names->data + i * ETH_GSTRING_LEN)
                    .text,
                json_integer((json_int_t)values->data[i]));
    free(names);
    free(values);
}

/* ---- ECN, where NVIDIA's own driver puts it ---- */

/* The priorities on which the adapter both reports marks and slows down for them. */
static json_t *read_ecn(const char *folder)
{
    if (!*info_read(folder, "ecn/roce_np/enable/0").text)
        return json_null();
    json_t *priorities = json_array();
    for (int priority = 0; priority < PRIORITIES; priority++)
        if (*info_read(folder, info_format("ecn/roce_np/enable/%d", priority).text).text == '1' &&
            *info_read(folder, info_format("ecn/roce_rp/enable/%d", priority).text).text == '1')
            tool_json_append(priorities, json_integer(priority));
    return priorities;
}

json_t *info_interface_read(const char *root, const char *name)
{
    struct info_path folder = info_path(info_path(root, "sys/class/net").text, name);
    int fd = *root ? -1 : socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    json_t *counters = json_object(), *interface = json_pack("{s:o}", "name", tool_json_text(name));
    tool_json_set(interface, "state", info_read_text(folder.text, "operstate"));
    tool_json_set(interface, "speed_mbps", info_read_number(folder.text, "speed"));
    tool_json_set(interface, "mtu", info_read_number(folder.text, "mtu"));
    tool_json_set(interface, "pause", fd >= 0 ? ask_pause(fd, name) : json_null());
    tool_json_set(interface, "pfc_priorities", fd >= 0 ? ask_pfc(fd, name) : json_null());
    tool_json_set(interface, "ecn_priorities", read_ecn(folder.text));
    if (fd >= 0) {
        ask_counters(fd, name, counters);
        close(fd);
    }
    info_counters_read(counters, folder.text, "statistics");
    tool_json_set(interface, "counters", counters);
    return interface;
}
