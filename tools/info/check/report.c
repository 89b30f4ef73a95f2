#include "tools/info/check/report.h"

#include "tools/common/command.h"
#include "tools/common/units.h"
#include "tools/info/problems.h"

#include <stdlib.h>

/* With more, and none of them good, the rail as a whole is named. */
enum { PAIRS_NAMED = 3 };

struct inquest {
    const struct check_crowd *crowd;
    const struct check_rail *rail;
    json_t *problems;
};

static const char *transport_of(const struct check_rail *rail)
{
    return rail->transport == CHECK_VERBS ? "verbs" : "tcp";
}

static const char *device_of(const struct check_rail *rail, int host)
{
    return rail->devices[host >= 0 && rail->devices[host] ? host : rail->founder]->name;
}

/* Either host may be -1. */
static void accuse(const struct inquest *inquest, const char *kind, int host, int other,
                   struct info_text problem, struct info_text fix)
{
    json_t *hosts = json_array();
    for (int end = 0; end < 2; end++)
        if ((end ? other : host) >= 0)
            tool_json_append(hosts, tool_json_text(inquest->crowd->hosts[end ? other : host].name));
    tool_json_merge(info_problem(inquest->problems, INFO_FAULT, kind, problem, fix),
                    json_pack("{s:s, s:o, s:o}", "transport", transport_of(inquest->rail), "device",
                              tool_json_text(device_of(inquest->rail, host)), "hosts", hosts));
}

static struct info_text describe_trouble(const struct check_rail *rail,
                                         const struct check_pair *pair)
{
    if (!pair->works)
        return info_format("broken over %s: %s", transport_of(rail), pair->error);
    bool usual = rail->usual_rate > rail->least_rate;
    return info_format("slow over %s: %s, where %s is %s", transport_of(rail),
                       tool_rate(check_pair_rate(pair)).text,
                       tool_rate(usual ? rail->usual_rate : rail->least_rate).text,
                       usual ? "usual" : "wanted");
}

static const char *kind_of(const struct check_pair *pair)
{
    return pair->works ? "slow_link" : "broken_link";
}

static void accuse_host(const struct inquest *inquest, const struct check_pair *pair, int host)
{
    const char *name = inquest->crowd->hosts[host].name, *device = device_of(inquest->rail, host);
    accuse(inquest, kind_of(pair), host, -1,
           info_format("%s on %s is %s", device, name, describe_trouble(inquest->rail, pair).text),
           info_format("run fabinfo on %s, and check the cable and switch port of %s%s", name,
                       device,
                       pair->works ? ", and what else uses it" : ", its MTU and any firewall"));
}

static void accuse_path(const struct inquest *inquest, const struct check_pair *pair, bool cleared)
{
    const struct check_host *hosts = inquest->crowd->hosts;
    accuse(inquest, kind_of(pair), pair->hosts[0], pair->hosts[1],
           info_format("%s between %s and %s is %s", device_of(inquest->rail, pair->hosts[0]),
                       hosts[pair->hosts[0]].name, hosts[pair->hosts[1]].name,
                       describe_trouble(inquest->rail, pair).text),
           info_format(cleared ? "both do well with other hosts, so check the switches between them"
                               : "run fabinfo on both, and check their cables and switch ports; a "
                                 "run with more hosts can tell which end it is"));
}

static void judge(const struct inquest *inquest)
{
    const struct check_rail *rail = inquest->rail;
    int hosts = inquest->crowd->host_count;
    bool *cleared = check_rail_cleared(rail, hosts), *named = tool_allocate(hosts, sizeof *named);
    bool any_cleared = false;
    for (int host = 0; host < hosts; host++) {
        const char *name = inquest->crowd->hosts[host].name;
        any_cleared |= cleared[host];
        if (!check_rail_reaches(rail, host))
            accuse(
                inquest, "broken_link", host, -1,
                info_format("%s on %s is broken over %s: it is down, or missing",
                            device_of(rail, host), name, transport_of(rail)),
                info_format("run fabinfo on %s, and check the device's address, cable and switch "
                            "port",
                            name));
    }

    bool whole_rail = !any_cleared && rail->pair_count > PAIRS_NAMED;
    if (whole_rail)
        accuse(inquest, kind_of(rail->pairs), -1, -1,
               info_format("%s between all hosts is %s", device_of(rail, -1),
                           describe_trouble(rail, rail->pairs).text),
               info_format("check the rail's switches, and what is set alike on all hosts"));
    for (int i = 0; i < rail->pair_count && !whole_rail; i++) {
        const struct check_pair *pair = &rail->pairs[i];
        int a = pair->hosts[0], b = pair->hosts[1], suspect = cleared[a] ? b : a;
        if (pair->attempts == 0 || check_pair_is_good(rail, pair))
            continue;
        if (cleared[a] != cleared[b] && !named[suspect]) {
            named[suspect] = true;
            accuse_host(inquest, pair, suspect);
        } else if (cleared[a] == cleared[b] && cleared[a] == any_cleared) {
            accuse_path(inquest, pair, any_cleared);
        }
    }
    free(named);
    free(cleared);
}

static json_t *describe_pair(const struct inquest *inquest, const struct check_pair *pair)
{
    const struct check_host *hosts = inquest->crowd->hosts;
    json_t *item = json_pack("{s:[o, o], s:s}", "hosts", tool_json_text(hosts[pair->hosts[0]].name),
                             tool_json_text(hosts[pair->hosts[1]].name), "result",
                             check_pair_is_good(inquest->rail, pair) ? "ok"
                             : pair->works                           ? "slow"
                                                                     : "broken");
    tool_json_merge(item, pair->works
                              ? json_pack("{s:f, s:f, s:f}", "there_gbps", pair->rates[1] / 1e9,
                                          "back_gbps", pair->rates[0] / 1e9, "latency_us",
                                          pair->latency * 1e6)
                              : json_pack("{s:o}", "error", tool_json_text(pair->error)));
    return item;
}

json_t *check_report_make(const struct check_crowd *crowd, const struct check_rails *rails)
{
    json_t *list = json_array(), *problems = json_array();
    for (const struct check_rail *rail = rails->list; rail < rails->list + rails->count; rail++) {
        struct inquest inquest = {crowd, rail, problems};
        json_t *pairs = json_array();
        for (int i = 0; i < rail->pair_count; i++)
            if (rail->pairs[i].attempts > 0)
                tool_json_append(pairs, describe_pair(&inquest, &rail->pairs[i]));
        tool_json_append(list,
                         json_pack("{s:s, s:o, s:o}", "transport", transport_of(rail), "device",
                                   tool_json_text(device_of(rail, -1)), "pairs", pairs));
        judge(&inquest);
    }
    if (rails->count == 0)
        info_problem(problems, INFO_FAULT, "no_rail", info_format("the hosts have no rail to test"),
                     info_format("run fabinfo on one, and see what FABCOLL_TRANSPORT and "
                                 "FABCOLL_DEVICES leave out"));
    return json_pack("{s:i, s:o, s:o}", "hosts", crowd->host_count, "rails", list, "problems",
                     problems);
}

/* ---- For people ---- */

/* Beyond so many, only the pairs that did badly get a row. */
enum { ROWS_MAX = 16 };

static void print_pair(const json_t *rail, const json_t *pair)
{
    const json_t *hosts = json_object_get(pair, "hosts");
    printf("%-6s %-12s %-24s ", tool_json_string(rail, "transport"),
           tool_json_string(rail, "device"),
           info_format("%s - %s", json_string_value(json_array_get(hosts, 0)),
                       json_string_value(json_array_get(hosts, 1)))
               .text);
    if (json_object_get(pair, "error"))
        printf("%14s %14s %10s", "-", "-", "-");
    else
        printf("%14s %14s %10s", tool_rate(tool_json_number(pair, "there_gbps") * 1e9).text,
               tool_rate(tool_json_number(pair, "back_gbps") * 1e9).text,
               tool_seconds(tool_json_number(pair, "latency_us") / 1e6).text);
    printf("  %s\n", tool_json_string(pair, "result"));
}

void check_report_print(const json_t *report)
{
    const json_t *rail, *pair;
    size_t i, j;
    printf("%-6s %-12s %-24s %14s %14s %10s  %s\n", "Link", "Rail", "Hosts", "There", "Back",
           "Latency", "Result");
    json_array_foreach (json_object_get(report, "rails"), i, rail) {
        size_t hidden = 0;
        json_array_foreach (json_object_get(rail, "pairs"), j, pair) {
            if (j < ROWS_MAX || strcmp(tool_json_string(pair, "result"), "ok") != 0)
                print_pair(rail, pair);
            else
                hidden++;
        }
        if (hidden > 0)
            printf("%19s and %zu more pairs, all ok\n", "", hidden);
    }
    info_print_problems(json_object_get(report, "problems"));
}
