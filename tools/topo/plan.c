/* fabtopo plan: the rings and trees of a job. */
#include "coll/algorithms/algorithms.h"
#include "tools/common/json.h"
#include "tools/common/units.h"
#include "tools/topo/commands.h"
#include "tools/topo/drawing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STUDIES_MAX = 4, LINE_WIDTH = 100 };

static const char *svg_path;

/* The first is the job's own choice. */
struct studies {
    int count;
    struct topo_study items[STUDIES_MAX];
};

/* Adds `algorithm`, unless such figures have been found already, or it cannot run here: it may need
 * a path between rails that the job's own choice does without. */
static void look_for(struct studies *studies, const struct topo_job *job, bool rings,
                     const struct fab_algorithm *algorithm)
{
    for (const struct topo_study *study = studies->items; study < studies->items + studies->count;
         study++)
        if (study->traffic.choice.algorithm == algorithm ||
            (study->figures.count > 0 && study->figures.items->is_ring == rings))
            return;
    if (fab_choose(&job->problem, algorithm).algorithm != algorithm)
        return;
    struct topo_study *study = &studies->items[studies->count];
    if (topo_study_init(study, job, algorithm) == FAB_OK)
        studies->count++;
    else
        topo_study_destroy(study);
}

static const char *host_of(const struct topo_job *job, int rank)
{
    return job->roll.names.items[job->place_of[rank]];
}

static bool same_hosts(const struct topo_job *job, const struct fab_figure *a,
                       const struct fab_figure *b)
{
    bool same = a->edge_count == b->edge_count && a->is_ring == b->is_ring;
    for (int i = 0; same && i < a->edge_count; i++)
        same = job->place_of[a->edges[i].from] == job->place_of[b->edges[i].from] &&
               a->edges[i].depth == b->edges[i].depth;
    return same;
}

/* A ring's hosts in order, with a bar at each change of leaf; a tree's by depth. */
static void print_hosts(const struct topo_job *job, const struct fab_figure *figure)
{
    int deepest = figure->is_ring ? 0 : topo_figure_totals(figure).depth;
    for (int depth = 0; depth <= deepest; depth++) {
        int column = figure->is_ring ? printf("   ") : printf("    depth %d:", depth);
        for (int i = 0; i < figure->edge_count; i++) {
            const struct fab_edge *edge = &figure->edges[i];
            if (figure->is_ring ? edge->hops == 0 : edge->depth != depth || (i && edge->hops == 0))
                continue;
            const char *host = host_of(job, edge->from);
            if (column + strlen(host) + 3 > LINE_WIDTH)
                column = printf("\n   ") - 1;
            column += printf(" %s%s", host, figure->is_ring && edge->hops > 2 ? " |" : "");
        }
        putchar('\n');
    }
}

static void print_figures(const struct topo_job *job, const struct topo_study *study)
{
    for (int i = 0; i < study->figures.count; i++) {
        const struct fab_figure *figure = &study->figures.items[i];
        struct topo_caption caption = topo_figure_caption(study, i);
        if (i == 0)
            printf("\n%s:\n", study->traffic.choice.algorithm->name);
        printf("  %s: %s\n", caption.name, caption.facts);
        if (job->layout.hosts > 1 && (i == 0 || !same_hosts(job, figure, figure - 1)))
            print_hosts(job, figure);
    }
}

static void print_table(const struct topo_job *job, const struct studies *studies)
{
    char *title = topo_job_title(job);
    printf("%s\n\n%-22s %9s  %13s  %15s  %12s\n", title, "algorithm", "most hops", "between hosts",
           "over the spines", "across rails");
    free(title);
    for (int i = 0; i < studies->count; i++) {
        const struct fab_prediction *prediction = &studies->items[i].prediction;
        printf("%-13s %-8s %9d  %13s  %15s  %12s\n",
               studies->items[i].traffic.choice.algorithm->name, i == 0 ? "(chosen)" : "",
               prediction->most_hops, tool_bytes(prediction->network_bytes).text,
               tool_bytes(prediction->spine_bytes).text,
               tool_bytes(prediction->cross_rail_bytes).text);
    }
    for (int i = 0; i < studies->count; i++)
        print_figures(job, &studies->items[i]);
}

static json_t *describe_figure(const struct topo_job *job, const struct topo_study *study,
                               const struct fab_figure *figure)
{
    json_t *members = json_array();
    for (int i = 0; i < figure->edge_count; i++) {
        const struct fab_edge *edge = &figure->edges[i];
        const struct fab_fabric_port *port = topo_job_port(job, edge->from);
        tool_json_append(members,
                         json_pack("{s:i, s:o, s:o, s:i, s:o, s:i, s:o}", "rank", edge->from,
                                   "host", tool_json_text(host_of(job, edge->from)), "leaf",
                                   tool_json_text(job->fabric->switches[port->leaf].name), "rail",
                                   port->rail, figure->is_ring ? "next" : "parent",
                                   edge->to < 0 ? json_null() : json_integer(edge->to), "hops",
                                   edge->hops, "bytes", topo_json_bytes(edge->bytes)));
    }
    struct topo_figure_totals totals = topo_figure_totals(figure);
    return json_pack("{s:s, s:o, s:i, s:i, s:o, s:o}", "algorithm",
                     study->traffic.choice.algorithm->name, "rail",
                     figure->rail < 0 ? json_null() : json_integer(figure->rail), "hops",
                     totals.hops, "spine_edges", totals.spine_edges, "cross_rail_bytes",
                     topo_json_bytes(totals.cross_rail_bytes), "members", members);
}

static void print_json(const struct topo_job *job, const struct studies *studies)
{
    json_t *document = topo_job_json(job);
    json_t *others = json_array(), *rings = json_array(), *trees = json_array();
    for (int i = 0; i < studies->count; i++) {
        const struct topo_study *study = &studies->items[i];
        json_t *totals = i == 0 ? document : json_object();
        topo_job_add_totals(totals, &study->traffic, &study->prediction);
        if (i > 0)
            tool_json_append(others, totals);
        for (int f = 0; f < study->figures.count; f++)
            tool_json_append(study->figures.items[f].is_ring ? rings : trees,
                             describe_figure(job, study, &study->figures.items[f]));
    }
    tool_json_merge(document, json_pack("{s:o, s:o, s:o}", "alternatives", others, "rings", rings,
                                        "trees", trees));
    tool_json_print(document);
}

static void run(const struct tool_arguments *arguments)
{
    struct topo_job job;
    struct studies studies = {0};
    topo_job_init(&job, arguments);
    tool_require(topo_study_init(&studies.items[studies.count++], &job, job.preferred));
    if (!job.preferred) {
        look_for(&studies, &job, true, &fab_hierarchical);
        look_for(&studies, &job, true, &fab_ring);
        look_for(&studies, &job, false, &fab_tree);
    }

    if (svg_path)
        topo_draw(svg_path, &job, studies.items, studies.count);
    (arguments->json ? print_json : print_table)(&job, &studies);
    for (int i = 0; i < studies.count; i++)
        topo_study_destroy(&studies.items[i]);
    topo_job_destroy(&job);
}

static const struct tool_option options[] = {
    TOPO_JOB_OPTIONS,
    {"svg", "FILE", "draw the rings and trees", &svg_path},
    {0},
};

const struct tool_command topo_plan_command = {
    .name = "plan",
    .operands = "[COLLECTIVE] [FILE]",
    .most_operands = 2,
    .summary = "Shows the rings and trees that a job would use.",
    .options = options,
    .run = run,
};
