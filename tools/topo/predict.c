/* fabtopo predict: the time of one call, and the load on each link. */
#include "tools/common/json.h"
#include "tools/common/units.h"
#include "tools/topo/commands.h"
#include "tools/topo/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINKS_IN_TABLE = 10 };

struct load {
    struct fab_link_view view;
    int link;
    double bytes, seconds;
};

struct loads {
    int count;
    struct load *items;
};

static int busiest_first(const void *a, const void *b)
{
    const struct load *left = a, *right = b;
    if (left->seconds != right->seconds)
        return left->seconds > right->seconds ? -1 : 1;
    return left->link - right->link;
}

static struct loads list_loads(const struct fab_fabric *fabric, const double *bytes)
{
    struct loads loads = {0, fab_allocate(fab_link_count(fabric), sizeof *loads.items)};
    for (int link = 0; link < fab_link_count(fabric); link++) {
        struct fab_link_view view = fab_link_view(fabric, link);
        if (bytes[link] > 0)
            loads.items[loads.count++] =
                (struct load){view, link, bytes[link], fab_wire_seconds(bytes[link], view.rate)};
    }
    qsort(loads.items, loads.count, sizeof *loads.items, busiest_first);
    return loads;
}

static void print_links(struct loads loads, double seconds)
{
    int shown = (int)fab_min(loads.count, LINKS_IN_TABLE), width = (int)strlen("from");
    for (int i = 0; i < shown; i++)
        width = (int)fab_max(
            width, fab_max(strlen(loads.items[i].view.from), strlen(loads.items[i].view.to)));
    printf("\nThe busiest %d of %d links in use:\n%-*s  %-*s  %12s  %10s  %4s\n", shown,
           loads.count, width, "from", width, "to", "rate", "bytes", "busy");
    for (const struct load *load = loads.items; load < loads.items + shown; load++)
        printf("%-*s  %-*s  %12s  %10s  %3.0f%%\n", width, load->view.from, width, load->view.to,
               tool_rate(load->view.rate).text, tool_bytes(load->bytes).text,
               100 * load->seconds / seconds);
}

static void print_table(const struct topo_job *job, const struct fab_traffic *traffic,
                        const struct fab_prediction *prediction, struct loads loads)
{
    char *title = topo_job_title(job);
    printf("%s\n\nalgorithm         %s", title, traffic->choice.algorithm->name);
    free(title);
    if (job->preferred && job->preferred != traffic->choice.algorithm)
        printf(" (%s cannot run this call)", job->preferred->name);
    printf("\nrouting           %s\n", job->site.sprays ? "spray" : "ecmp");
    printf("predicted time    %s\n", tool_seconds(prediction->seconds).text);
    printf("bandwidth limit   %s\n", tool_seconds(prediction->busiest_seconds).text);
    printf("bytes per rank    %s\n", tool_bytes(prediction->bytes_per_rank).text);
    printf("between hosts     %s\n", tool_bytes(prediction->network_bytes).text);
    printf("over the spines   %s\n", tool_bytes(prediction->spine_bytes).text);
    printf("across rails      %s\n", tool_bytes(prediction->cross_rail_bytes).text);
    printf("most hops         %d\n", prediction->most_hops);
    if (loads.count > 0)
        print_links(loads, prediction->seconds);
}

static void print_json(const struct topo_job *job, const struct fab_traffic *traffic,
                       const struct fab_prediction *prediction, struct loads loads)
{
    json_t *document = topo_job_json(job), *links = json_array();
    for (const struct load *load = loads.items; load < loads.items + loads.count; load++)
        tool_json_append(links, json_pack("{s:o, s:o, s:s, s:f, s:o, s:f}", "from",
                                          tool_json_text(load->view.from), "to",
                                          tool_json_text(load->view.to), "kind",
                                          load->view.of_host ? "host" : "switch", "bits_per_second",
                                          load->view.rate, "bytes", topo_json_bytes(load->bytes),
                                          "utilization", load->seconds / prediction->seconds));
    topo_job_add_totals(document, traffic, prediction);
    tool_json_merge(document, json_pack("{s:s, s:f, s:f, s:o}", "routing",
                                        job->site.sprays ? "spray" : "ecmp", "seconds",
                                        prediction->seconds, "bandwidth_limit_seconds",
                                        prediction->busiest_seconds, "links", links));
    tool_json_print(document);
}

static void run(const struct tool_arguments *arguments)
{
    struct topo_job job;
    struct fab_traffic traffic;
    struct fab_prediction prediction;
    topo_job_init(&job, arguments);
    tool_require(fab_traffic_init(&traffic, &job.problem, job.preferred));
    tool_require(fab_predict(&traffic, &job.site, &prediction));

    struct loads loads = list_loads(job.fabric, prediction.loads);
    (arguments->json ? print_json : print_table)(&job, &traffic, &prediction, loads);
    free(loads.items);
    free(prediction.loads);
    fab_traffic_destroy(&traffic);
    topo_job_destroy(&job);
}

static const struct tool_option options[] = {
    TOPO_JOB_OPTIONS,
    TOPO_JOB_OPTION("link", link, "RATE", "of hosts' links, in bit/s (the file's, or 400G)"),
    TOPO_JOB_OPTION("spine-link", spine_link, "RATE", "of each link between switches"),
    TOPO_JOB_OPTION("oversubscription", oversubscription, "X", "of leaves (the file's, or 1)"),
    TOPO_JOB_OPTION("latency", latency, "TIME", "of a message between hosts (2us)"),
    TOPO_JOB_OPTION("routing", routing, "HOW", "ecmp or spray (ecmp)"),
    TOPO_JOB_OPTION("seed", seed, "N", "of the ECMP hash (0)"),
    TOPO_JOB_OPTION("slow-rank", slow_rank, "RANK:RATE", "one rank sends and receives no faster"),
    {0},
};

const struct tool_command topo_predict_command = {
    .name = "predict",
    .operands = "COLLECTIVE [FILE]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Predicts a call's time on a fabric, and the load on each link.",
    .options = options,
    .run = run,
};
