/* fabtopo fabric: what a fabric file holds, and what looks wrong in it. */
#include "tools/common/json.h"
#include "tools/topo/audit.h"
#include "tools/topo/commands.h"

#include "launcher/support.h"

#include <stdio.h>

struct census {
    int switches, leaves, switch_links, hosts, unnamed_ports;
    int hosts_by_rails[FAB_FABRIC_RAILS_MAX + 1];
};

static int rails_of(const struct fab_fabric *fabric, const struct fab_fabric_host *host)
{
    return host->port_count < fabric->rails ? host->port_count : fabric->rails;
}

static struct census take_census(const struct fab_fabric *fabric)
{
    struct census census = {0};
    for (int i = 0; i < fabric->switch_count; i++) {
        census.switches += !fabric->switches[i].implied;
        census.leaves += fabric->switches[i].host_ports > 0;
    }
    for (int i = 0; i < fabric->cable_count; i++)
        census.switch_links += !fabric->switches[fabric->cables[i].ends[0]].implied;
    for (int i = 0; i < fabric->port_count; i++)
        census.unnamed_ports += !fabric->ports[i].named;
    for (int i = 0; i < fabric->host_count; i++) {
        if (!fabric->hosts[i].fragment) {
            census.hosts++;
            census.hosts_by_rails[rails_of(fabric, &fabric->hosts[i])]++;
        }
    }
    return census;
}

static void print_findings(const char *kind, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        printf("%-9s %s\n", kind,
               json_string_value(json_object_get(json_array_get(list, i), "message")));
}

static void print_table(const struct fab_fabric *fabric, const char *format,
                        struct topo_findings findings)
{
    struct census census = take_census(fabric);
    printf("format    %s\nswitches  %d\nleaves    %d\nhosts     %d", format, census.switches,
           census.leaves, census.hosts);
    const char *gap = ": ";
    for (int rails = fabric->rails; rails > 0 && fabric->rails > 1; rails--) {
        if (census.hosts_by_rails[rails] > 0) {
            printf("%s%d with %d rail%s", gap, census.hosts_by_rails[rails], rails,
                   fab_plural(rails));
            gap = ", ";
        }
    }
    printf("\nrails     %d\nlinks     %d to hosts, %d between switches\n", fabric->rails,
           fabric->port_count, census.switch_links);
    if (fabric->adapters > 0)
        printf("adapters  %d: %d aggregation nodes in switches, %d ports with no host name\n",
               fabric->adapters, fabric->aggregation_nodes, census.unnamed_ports);
    printf("flagged   %zu miswired, %zu slow, %zu missing\n", json_array_size(findings.miswired),
           json_array_size(findings.slow), json_array_size(findings.missing));
    if (json_array_size(findings.miswired) + json_array_size(findings.slow) +
        json_array_size(findings.missing))
        putchar('\n');
    print_findings("miswired", findings.miswired);
    print_findings("slow", findings.slow);
    print_findings("missing", findings.missing);
}

static json_t *describe_hosts(const struct fab_fabric *fabric)
{
    json_t *hosts = json_array();
    for (int h = 0; h < fabric->host_count; h++) {
        const struct fab_fabric_host *host = &fabric->hosts[h];
        if (host->fragment)
            continue;
        json_t *leaves = json_array();
        for (int rail = 0; rail < fabric->rails; rail++) {
            const struct fab_fabric_port *port = fab_fabric_port_on(host, rail);
            tool_json_append(leaves,
                             tool_json_text(port ? fabric->switches[port->leaf].name : NULL));
        }
        tool_json_append(hosts, json_pack("{s:o, s:i, s:o}", "name", tool_json_text(host->name),
                                          "rails", rails_of(fabric, host), "leaves", leaves));
    }
    return hosts;
}

static void print_json(const struct fab_fabric *fabric, const char *format,
                       struct topo_findings findings)
{
    struct census census = take_census(fabric);
    json_t *document = json_pack(
        "{s:s, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:O, s:O, s:O, s:o}", "source", format,
        "switches", census.switches, "leaves", census.leaves, "hosts", census.hosts, "rails",
        fabric->rails, "host_links", fabric->port_count, "switch_links", census.switch_links,
        "adapters", fabric->adapters, "aggregation_nodes", fabric->aggregation_nodes,
        "unnamed_ports", census.unnamed_ports, "miswired", findings.miswired, "slow", findings.slow,
        "missing", findings.missing, "wiring", describe_hosts(fabric));
    tool_json_print(document);
}

static void run(const struct tool_arguments *arguments)
{
    struct fab_topo_file file;
    struct fab_fabric *fabric;
    tool_require(fab_topo_file_read(&file, arguments->operands[0]));
    tool_require(fab_fabric_parse(&file, &fabric));

    struct topo_findings findings = topo_audit(fabric);
    (arguments->json ? print_json : print_table)(fabric, fab_topo_format_name(file.format),
                                                 findings);
    json_decref(findings.miswired);
    json_decref(findings.slow);
    json_decref(findings.missing);
    fab_fabric_free(fabric);
    fab_topo_file_destroy(&file);
}

const struct tool_command topo_fabric_command = {
    .name = "fabric",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Counts a fabric's parts, and flags miswired, slow and missing links.",
    .run = run,
};
