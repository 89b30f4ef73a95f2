#include "tools/topo/job.h"

#include "base/text.h"
#include "runtime/engine/schedule.h"
#include "tools/common/json.h"
#include "tools/common/units.h"
#include "tools/topo/wiring.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define BYTES_MAX (UINT64_C(1) << 40)

enum { SPINES_MAX = 256 };

struct topo_job_options topo_job_options;
static const struct topo_job_options *const options = &topo_job_options;

/* As typed in any case, with or without '_' or '-'. */
static bool is_spelling_of(const char *word, const char *name)
{
    for (;; word++, name++) {
        word += strspn(word, "_-");
        name += strspn(name, "_");
        if (strncasecmp(word, name, 1) != 0 || !*name)
            return !*word && !*name;
    }
}

/* Returns the fabric file, or NULL. */
static const char *read_operands(const struct tool_arguments *arguments,
                                 enum fab_collective *collective)
{
    *collective = FAB_ALLREDUCE;
    if (arguments->count == 0)
        return NULL;
    const char *word = arguments->operands[0];
    fab_error_set("\"%.100s\" is not a file, nor one of the collectives", word);
    for (int i = 0; i < FAB_COLLECTIVE_COUNT; i++) {
        if (is_spelling_of(word, fab_collectives[i].name)) {
            *collective = i;
            return arguments->count > 1 ? arguments->operands[1] : NULL;
        }
        fab_error_set("%s%s %s", fab_error_get(), i ? "," : "", fab_collectives[i].name);
    }
    if (access(word, F_OK) != 0)
        tool_refuse("%s", fab_error_get());
    if (arguments->count > 1)
        tool_refuse("the collective must come before the file");
    return word;
}

static struct fab_fabric *read_fabric(const char *path)
{
    struct fab_fabric *fabric = NULL;
    if (path && options->topology)
        tool_refuse("name the fabric file once, with or without --topology");
    if ((path || options->topology) &&
        (options->rails || options->hosts_per_leaf || options->spines))
        tool_refuse("--rails, --hosts-per-leaf and --spines make up a fabric, and do not go with "
                    "a file");
    if (path) {
        tool_require(fab_fabric_read(path, &fabric));
    } else if (options->topology) {
        struct fab_topo_files files = {0};
        tool_require(fab_topo_files_add(&files, options->topology));
        if (!files.fabric.path)
            tool_refuse("--topology names no fabric file");
        tool_require(fab_fabric_parse(&files.fabric, &fabric));
        fab_topo_files_destroy(&files);
    }
    return fabric;
}

static int count_of(const char *option, const char *text, int otherwise)
{
    return tool_parse_count(option, text, 1, FAB_TRAFFIC_RANKS_MAX, otherwise);
}

static void find_hosts(struct topo_job *job)
{
    int rails = job->fabric ? job->fabric->rails
                            : tool_parse_count("rails", options->rails, 1, FAB_FABRIC_RAILS_MAX, 1);
    topo_roll_call(&job->roll, (struct topo_roll_request){
                                   options->hosts, options->hostfile, job->fabric, rails,
                                   count_of("ranks", options->ranks, 0),
                                   count_of("ranks-per-host", options->ranks_per_host, 0)});
    if (!job->fabric) {
        int hosts = (int)job->roll.names.count;
        int per_leaf = count_of("hosts-per-leaf", options->hosts_per_leaf, hosts);
        int spines = tool_parse_count("spines", options->spines, 1, SPINES_MAX,
                                      (int)fab_min(per_leaf, SPINES_MAX));
        job->fabric = topo_wiring_make((const char *const *)job->roll.names.items, hosts,
                                       (struct topo_blueprint){rails, per_leaf, spines});
    }
    if (options->shuffle)
        topo_roll_shuffle(&job->roll, tool_parse_count("shuffle", options->shuffle, 0, INT_MAX, 0));
}

static void change_links(struct fab_fabric *fabric)
{
    if (options->spine_link && options->oversubscription)
        tool_refuse("--spine-link and --oversubscription set the same links; give one of them");
    struct topo_rates rates = {
        tool_parse_rate("link", options->link, 0),
        tool_parse_rate("spine-link", options->spine_link, 0),
        options->oversubscription ? tool_parse_ratio("oversubscription", options->oversubscription)
                                  : 0,
    };
    if ((rates.spine_link || rates.oversubscription) && fabric->cable_count == 0)
        tool_refuse("there are no links between switches to slow down; name a fabric file, or "
                    "give --hosts-per-leaf");
    topo_wiring_set_rates(fabric, rates);
    if (options->fail_link)
        topo_wiring_fail_links(fabric, options->fail_link);
}

/* Ranks whose rail is missing or down take turns at the host's other ports. */
static const struct fab_fabric_port *choose_port(const struct fab_fabric_host *host, int rail,
                                                 int *turn)
{
    const struct fab_fabric_port *port = fab_fabric_port_on(host, rail);
    for (int tries = 0; !port || port->rate == 0; tries++) {
        if (tries == host->port_count)
            tool_fail(TOOL_EXIT_FAILURE, "%s has no link left", host->name);
        port = &host->ports[(*turn)++ % host->port_count];
    }
    return port;
}

static void place_ranks(struct topo_job *job)
{
    const struct fab_fabric *fabric = job->fabric;
    const struct topo_roll *roll = &job->roll;
    int hosts = (int)roll->names.count, unknown;
    job->seats = fab_allocate(hosts, sizeof *job->seats);
    job->place_of = fab_allocate(roll->total, sizeof *job->place_of);
    job->port_of = fab_allocate(roll->total, sizeof *job->port_of);
    tool_require(fab_fabric_seat_hosts(fabric, (const char *const *)roll->names.items, hosts,
                                       job->seats, &unknown));

    uint64_t *keys = fab_allocate(roll->total, sizeof *keys);
    struct fab_seat *seats = fab_allocate(roll->total, sizeof *seats);
    bool *taken = fab_allocate(fabric->host_count, sizeof *taken);
    for (int place = 0, rank = 0; place < hosts; place++) {
        int host = fab_fabric_find_host(fabric, roll->names.items[place]);
        if (host < 0)
            tool_refuse("the fabric file lacks %d of the hosts; the first is %s", unknown,
                        roll->names.items[place]);
        if (taken[host])
            tool_refuse("%s is listed under two names", fabric->hosts[host].name);
        taken[host] = true;
        for (int local = 0, turn = 0; local < roll->ranks[place]; local++, rank++) {
            keys[rank] = host;
            seats[rank] = job->seats[place];
            job->place_of[rank] = place;
            job->port_of[rank] =
                (int)(choose_port(&fabric->hosts[host], local % fabric->rails, &turn) -
                      fabric->ports);
        }
    }
    tool_require(
        fab_layout_init(&job->layout, roll->total, keys, options->ignore_topology ? NULL : seats));
    free(keys);
    free(seats);
    free(taken);
}

static uint32_t slowest_megabits(const struct topo_job *job)
{
    double least = UINT32_MAX;
    for (int rank = 0; rank < job->layout.size; rank++)
        least = fmin(least, job->fabric->ports[job->port_of[rank]].rate / 1e6);
    return (uint32_t)ceil(least);
}

static void pose_problem(struct topo_job *job, enum fab_collective collective)
{
    uint64_t bytes = 64 * FAB_MIB;
    if (options->size && (!fab_text_to_bytes(options->size, &bytes) || bytes > BYTES_MAX))
        tool_refuse("--size is \"%.100s\", but must be bytes up to 1T, as in 4096 or 512M",
                    options->size);
    if (options->algo && !fab_algorithm_find(options->algo, "--algo", &job->preferred))
        tool_refuse("%s", fab_error_get());
    job->problem = (struct fab_problem){
        .collective = collective,
        .layout = &job->layout,
        .machine = {.shared_memory = true,
                    .verbs = !options->tcp,
                    .crowding = 1,
                    .rails = job->fabric->rails,
                    .tcp_megabits = slowest_megabits(job)},
        .bytes = collective == FAB_BARRIER ? 0 : fab_round_up(bytes, FAB_TRAFFIC_ELEMENT_BYTES),
        .root = tool_parse_count("root", options->root, 0, job->layout.size - 1, 0),
        .ordered = options->reproducible && fab_collectives[collective].reduces,
    };
}

static void describe_site(struct topo_job *job)
{
    const char *routing = options->routing ? options->routing : "ecmp";
    job->site = (struct fab_site){
        .fabric = job->fabric,
        .port_of = job->port_of,
        .latency = tool_parse_latency("latency", options->latency ? options->latency : "2us"),
        .sprays = strcasecmp(routing, "spray") == 0,
        .hash_seed = tool_parse_count("seed", options->seed, 0, INT_MAX, 0),
        .slow_rank = -1,
    };
    if (!job->site.sprays && strcasecmp(routing, "ecmp") != 0)
        tool_refuse("--routing is \"%.100s\", but must be ecmp or spray", routing);
    if (!options->slow_rank)
        return;

    char *rank = fab_copy(options->slow_rank), *rate = strchr(rank, ':');
    if (!rate)
        tool_refuse("--slow-rank is \"%.100s\", but must be a rank and a rate, as in 3:50G", rank);
    *rate++ = '\0';
    job->site.slow_rank = tool_parse_count("slow-rank", rank, 0, job->layout.size - 1, 0);
    job->site.slow_rate = tool_parse_rate("slow-rank", rate, 0);
    free(rank);
}

void topo_job_init(struct topo_job *job, const struct tool_arguments *arguments)
{
    enum fab_collective collective;
    *job = (struct topo_job){.fabric = read_fabric(read_operands(arguments, &collective))};
    find_hosts(job);
    change_links(job->fabric);
    place_ranks(job);
    pose_problem(job, collective);
    describe_site(job);
}

void topo_job_destroy(struct topo_job *job)
{
    fab_layout_destroy(&job->layout);
    fab_fabric_free(job->fabric);
    topo_roll_destroy(&job->roll);
    free(job->seats);
    free(job->place_of);
    free(job->port_of);
}

char *topo_job_title(const struct topo_job *job)
{
    int ranks = job->layout.size, hosts = job->layout.hosts, rails = job->fabric->rails;
    return fab_format("%s of %s: %d rank%s on %d host%s with %d rail%s, in %s order",
                      fab_collectives[job->problem.collective].name,
                      tool_bytes((double)job->problem.bytes).text, ranks, fab_plural(ranks), hosts,
                      fab_plural(hosts), rails, fab_plural(rails),
                      options->ignore_topology || job->problem.ordered ? "hostfile" : "topology");
}

json_t *topo_job_json(const struct topo_job *job)
{
    return json_pack("{s:s, s:I, s:i, s:i, s:i, s:b}", "collective",
                     fab_collectives[job->problem.collective].name, "bytes",
                     (json_int_t)job->problem.bytes, "ranks", job->layout.size, "hosts",
                     job->layout.hosts, "rails", job->fabric->rails, "topology_aware",
                     !options->ignore_topology);
}

json_t *topo_json_bytes(double bytes)
{
    return bytes < 0x1p63 ? json_integer(llround(bytes)) : json_real(bytes);
}

void topo_job_add_totals(json_t *object, const struct fab_traffic *traffic,
                         const struct fab_prediction *prediction)
{
    json_t *totals = json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:i}", "algorithm", traffic->choice.algorithm->name,
        "bytes_per_rank", topo_json_bytes(prediction->bytes_per_rank), "network_bytes",
        topo_json_bytes(prediction->network_bytes), "spine_bytes",
        topo_json_bytes(prediction->spine_bytes), "cross_rail_bytes",
        topo_json_bytes(prediction->cross_rail_bytes), "most_hops", prediction->most_hops);
    tool_json_merge(object, totals);
}
