/* Gathers ports into hosts, and finds hosts by name. */
#include "topo/fabric/parts.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* An IPv4 address has dots but no domain. */
static size_t length_without_domain(const char *name)
{
    size_t numeric = strspn(name, "0123456789.");
    return name[numeric] == '\0' ? numeric : strcspn(name, ".");
}

static int compare_without_domain(const char *a, const char *b)
{
    size_t left = length_without_domain(a), right = length_without_domain(b);
    int order = strncasecmp(a, b, fab_min(left, right));
    return order ? order : (left > right) - (left < right);
}

static int compare_hosts(const char *a, const char *b)
{
    int order = compare_without_domain(a, b);
    return order ? order : strcasecmp(a, b);
}

int fab_fabric_device_number(const char *device)
{
    bool from_one = strncmp(device, "HCA-", 4) == 0;
    const char *digits = from_one ? device + 3 : strrchr(device, '_');
    if (!digits)
        return -1;
    size_t length = strspn(++digits, "0123456789");
    if (length == 0 || length > 3 || digits[length] != '\0')
        return -1;
    return (int)strtol(digits, NULL, 10) - from_one;
}

static int by_host_and_device(const void *a, const void *b)
{
    const struct fab_fabric_port *left = a, *right = b;
    int order = compare_hosts(left->host_name, right->host_name);
    if (!order)
        order = fab_fabric_device_number(left->device) - fab_fabric_device_number(right->device);
    if (!order)
        order = strverscmp(left->device, right->device);
    if (!order)
        order = left->device_port - right->device_port;
    if (!order)
        order = (left->guid > right->guid) - (left->guid < right->guid);
    return order ? order : left->leaf - right->leaf;
}

fab_status fab_fabric_gather_hosts(struct fab_fabric *fabric)
{
    qsort(fabric->ports, fabric->port_count, sizeof *fabric->ports, by_host_and_device);
    fabric->hosts = calloc(fabric->port_count, sizeof *fabric->hosts);
    if (!fabric->hosts)
        return fab_fail_memory("the fabric");

    struct fab_fabric_host *host = NULL;
    for (int i = 0; i < fabric->port_count; i++) {
        struct fab_fabric_port *port = &fabric->ports[i];
        if (!host || strcasecmp(host->name, port->host_name) != 0) {
            host = &fabric->hosts[fabric->host_count++];
            *host = (struct fab_fabric_host){port->host_name, .ports = port};
        }
        port->host = fabric->host_count - 1;
        if (++host->port_count > FAB_FABRIC_RAILS_MAX)
            return fab_fail(FAB_ERR_SETTING, "host %.100s is past the limit of %d ports",
                            host->name, FAB_FABRIC_RAILS_MAX);
    }
    return FAB_OK;
}

static bool is_namesake(const struct fab_fabric *fabric, int host, const char *name)
{
    return host >= 0 && host < fabric->host_count &&
           compare_without_domain(fabric->hosts[host].name, name) == 0;
}

int fab_fabric_find_host(const struct fab_fabric *fabric, const char *name)
{
    int first = 0;
    for (int end = fabric->host_count; first < end;) {
        int middle = (first + end) / 2, order = compare_hosts(fabric->hosts[middle].name, name);
        if (order == 0)
            return middle;
        if (order < 0)
            first = middle + 1;
        else
            end = middle;
    }
    /* Those that differ from it only in the domain stand round the place where it would be. */
    int host = is_namesake(fabric, first, name) ? first : first - 1;
    bool alone = !is_namesake(fabric, host - 1, name) && !is_namesake(fabric, host + 1, name);
    return alone && is_namesake(fabric, host, name) ? host : -1;
}

const struct fab_fabric_port *fab_fabric_port_on(const struct fab_fabric_host *host, int rail)
{
    for (int i = 0; i < host->port_count; i++)
        if (host->ports[i].rail == rail)
            return &host->ports[i];
    return NULL;
}
