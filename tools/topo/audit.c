#include "tools/topo/audit.h"

#include "base/integer.h"
#include "launcher/support.h"
#include "tools/common/json.h"
#include "tools/common/units.h"

#include <stdlib.h>

FAB_PRINTF(4, 5)
static void flag(json_t *list, const char *from, const char *to, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *message = fab_format_list(format, values);
    va_end(values);
    tool_json_append(list, json_pack("{s:o, s:o, s:o}", "from", tool_json_text(from), "to",
                                     tool_json_text(to), "message", tool_json_text(message)));
    free(message);
}

static int descending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left < right) - (left > right);
}

/* The commonest positive value, the larger in a tie, or 0. Sorts them. */
static double commonest(double *values, int count)
{
    qsort(values, count, sizeof *values, descending);
    double best = 0;
    int times = 0;
    for (int first = 0, end = 0; first < count && values[first] > 0; first = end) {
        while (end < count && values[end] == values[first])
            end++;
        if (end - first > times) {
            times = end - first;
            best = values[first];
        }
    }
    return best;
}

static void find_slow_links(const struct fab_fabric *fabric, json_t *slow)
{
    double *rates = fab_allocate(fabric->port_count + fabric->cable_count, sizeof *rates);
    for (int i = 0; i < fabric->port_count; i++)
        rates[i] = fabric->ports[i].rate;
    double usual = commonest(rates, fabric->port_count);
    for (int i = 0; i < fabric->port_count; i++) {
        const struct fab_fabric_port *port = &fabric->ports[i];
        const char *leaf = fabric->switches[port->leaf].name;
        if (port->rate > 0 && port->rate < usual)
            flag(slow, port->host_name, leaf, "%s to %s port %d runs at %s; most hosts have %s",
                 port->host_name, leaf, port->leaf_port, tool_rate(port->rate).text,
                 tool_rate(usual).text);
    }

    for (int i = 0; i < fabric->cable_count; i++)
        rates[i] = fabric->cables[i].rate;
    usual = commonest(rates, fabric->cable_count);
    for (int i = 0; i < fabric->cable_count; i++) {
        const struct fab_fabric_cable *cable = &fabric->cables[i];
        const char *from = fabric->switches[cable->ends[0]].name;
        const char *to = fabric->switches[cable->ends[1]].name;
        if (cable->rate > 0 && cable->rate < usual)
            flag(slow, from, to, "%s port %d to %s port %d runs at %s; most such links have %s",
                 from, cable->ports[0], to, cable->ports[1], tool_rate(cable->rate).text,
                 tool_rate(usual).text);
    }
    free(rates);
}

static void check_rails(const struct fab_fabric *fabric, struct topo_findings *findings,
                        bool *flagged)
{
    for (int h = 0; h < fabric->host_count; h++) {
        const struct fab_fabric_host *host = &fabric->hosts[h];
        for (int rail = 0; !host->fragment && rail < fabric->rails; rail++) {
            const struct fab_fabric_port *port = fab_fabric_port_on(host, rail);
            const struct fab_fabric_switch *leaf = port ? &fabric->switches[port->leaf] : NULL;
            if (!leaf) {
                flag(findings->missing, host->name, NULL, "%s has no link on rail %d", host->name,
                     rail);
            } else if (leaf->rail >= 0 && leaf->rail != rail) {
                flagged[h] = true;
                flag(findings->miswired, host->name, leaf->name,
                     "%s%s%s is of rail %d, but is linked to %s, a leaf of rail %d", host->name,
                     *port->device ? " " : "", port->device, rail, leaf->name, leaf->rail);
            }
        }
    }
}

struct likeness {
    uint64_t other_leaves;
    int host, leaf;
};

static int by_other_leaves(const void *a, const void *b)
{
    const struct likeness *left = a, *right = b;
    if (left->other_leaves != right->other_leaves)
        return left->other_leaves < right->other_leaves ? -1 : 1;
    return left->leaf != right->leaf ? left->leaf - right->leaf : left->host - right->host;
}

/* A host is astray if three in four of those that share its other leaves have another one here. */
static void find_strays(const struct fab_fabric *fabric, int rail, json_t *miswired, bool *flagged)
{
    struct likeness *hosts = fab_allocate(fabric->host_count, sizeof *hosts);
    int count = 0;
    for (int h = 0; h < fabric->host_count; h++) {
        const struct fab_fabric_host *host = &fabric->hosts[h];
        if (host->port_count < fabric->rails || flagged[h])
            continue;
        hosts[count] = (struct likeness){0, h, host->ports[rail].leaf};
        for (int other = 0; other < fabric->rails; other++)
            if (other != rail)
                hosts[count].other_leaves =
                    fab_hash(hosts[count].other_leaves, host->ports[other].leaf);
        count++;
    }
    qsort(hosts, count, sizeof *hosts, by_other_leaves);

    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && hosts[end].other_leaves == hosts[first].other_leaves)
            end++;
        int usual = hosts[(first + end) / 2].leaf, agreeing = 0;
        for (int i = first; i < end; i++)
            agreeing += hosts[i].leaf == usual;
        for (int i = first; i < end && 4 * agreeing >= 3 * (end - first); i++) {
            if (hosts[i].leaf == usual)
                continue;
            const char *host = fabric->hosts[hosts[i].host].name;
            const char *leaf = fabric->switches[hosts[i].leaf].name;
            flagged[hosts[i].host] = true;
            flag(miswired, host, leaf,
                 "%s is linked to %s on rail %d; hosts with its other leaves are linked to %s",
                 host, leaf, rail, fabric->switches[usual].name);
        }
    }
    free(hosts);
}

/* The cables between the leaves and the spines, in a table of switch by switch. */
struct bundles {
    const struct fab_fabric *fabric;
    uint8_t *cables;
    double *usual; /* by switch: its commonest bundle */
    int *partners; /* by switch: how many it has a bundle to */
    int *pod_leaves;
};

static uint8_t *bundle(const struct bundles *bundles, int a, int b)
{
    return &bundles->cables[(size_t)a * bundles->fabric->switch_count + b];
}

static void count_bundles(struct bundles *bundles)
{
    const struct fab_fabric *fabric = bundles->fabric;
    for (int i = 0; i < fabric->cable_count; i++) {
        const int *ends = fabric->cables[i].ends;
        if (fabric->switches[ends[0]].tier + fabric->switches[ends[1]].tier == 1 &&
            *bundle(bundles, ends[0], ends[1]) < UINT8_MAX)
            *bundle(bundles, ends[1], ends[0]) = ++*bundle(bundles, ends[0], ends[1]);
    }
    double *sizes = fab_allocate(fabric->switch_count, sizeof *sizes);
    for (int a = 0; a < fabric->switch_count; a++) {
        for (int b = 0; b < fabric->switch_count; b++)
            if (*bundle(bundles, a, b))
                sizes[bundles->partners[a]++] = *bundle(bundles, a, b);
        bundles->usual[a] = commonest(sizes, bundles->partners[a]);
        if (fabric->switches[a].tier == 0 && bundles->partners[a] > 0)
            bundles->pod_leaves[fabric->switches[a].group[1]]++;
    }
    free(sizes);
}

static void find_thin_bundles(const struct bundles *bundles, int leaf, json_t *missing)
{
    const struct fab_fabric_switch *switches = bundles->fabric->switches;
    int pod = switches[leaf].group[1];
    for (int spine = 0; spine < bundles->fabric->switch_count; spine++) {
        if (switches[spine].tier != 1 || switches[spine].group[1] != pod)
            continue;
        int cables = *bundle(bundles, leaf, spine);
        int expected = (int)fab_min((size_t)bundles->usual[leaf], (size_t)bundles->usual[spine]);
        bool reaches_most = 2 * bundles->partners[spine] > bundles->pod_leaves[pod];
        if (cables < expected && (cables > 0 || reaches_most))
            flag(missing, switches[leaf].name, switches[spine].name,
                 "%s has %d link%s to %s; most such pairs have %d", switches[leaf].name, cables,
                 fab_plural(cables), switches[spine].name, expected);
    }
}

static void check_cables(const struct fab_fabric *fabric, struct topo_findings *findings)
{
    size_t count = fabric->switch_count;
    struct bundles bundles = {fabric, fab_allocate(count * count, 1),
                              fab_allocate(count, sizeof(double)), fab_allocate(count, sizeof(int)),
                              fab_allocate(count, sizeof(int))};
    count_bundles(&bundles);
    for (int leaf = 0; leaf < fabric->switch_count; leaf++)
        if (fabric->switches[leaf].tier == 0 && bundles.partners[leaf] > 0)
            find_thin_bundles(&bundles, leaf, findings->missing);

    for (int i = 0; i < fabric->cable_count; i++) {
        const struct fab_fabric_cable *cable = &fabric->cables[i];
        const struct fab_fabric_switch *a = &fabric->switches[cable->ends[0]];
        const struct fab_fabric_switch *b = &fabric->switches[cable->ends[1]];
        if (a == b || (a->tier + b->tier == 0 && bundles.partners[cable->ends[0]] > 0 &&
                       bundles.partners[cable->ends[1]] > 0))
            flag(findings->miswired, a->name, b->name, "%s port %d is linked to %s port %d, %s",
                 a->name, cable->ports[0], b->name, cable->ports[1],
                 a == b ? "itself" : "another leaf, and not to a spine");
    }
    free(bundles.cables);
    free(bundles.usual);
    free(bundles.partners);
    free(bundles.pod_leaves);
}

/* Rails may be networks of their own, but each must hang together. */
static void find_islands(const struct fab_fabric *fabric, int rail, json_t *missing)
{
    const struct fab_fabric_switch *switches = fabric->switches;
    int *leaves = fab_allocate(fabric->switch_count, sizeof *leaves), mainland = 0;
    for (int i = 0; i < fabric->switch_count; i++) {
        int network = switches[i].group[FAB_FABRIC_TIERS - 1];
        if (switches[i].rail == rail && ++leaves[network] > leaves[mainland])
            mainland = network;
    }
    for (int i = 0; i < fabric->switch_count; i++)
        if (switches[i].rail == rail && switches[i].group[FAB_FABRIC_TIERS - 1] != mainland)
            flag(missing, switches[i].name, NULL, "%s has no path to the rest of rail %d",
                 switches[i].name, rail);
    free(leaves);
}

struct topo_findings topo_audit(const struct fab_fabric *fabric)
{
    struct topo_findings findings = {json_array(), json_array(), json_array()};
    bool *flagged = fab_allocate(fabric->host_count, sizeof *flagged);
    check_rails(fabric, &findings, flagged);
    for (int rail = 0; rail < fabric->rails; rail++) {
        if (fabric->rails > 1)
            find_strays(fabric, rail, findings.miswired, flagged);
        find_islands(fabric, rail, findings.missing);
    }
    free(flagged);
    check_cables(fabric, &findings);
    find_slow_links(fabric, findings.slow);
    return findings;
}
