#include "tools/agg/status.h"

#include "runtime/net/outsider.h"
#include "runtime/offload/tether.h"
#include "tools/common/json.h"

#include <inttypes.h>
#include <stdio.h>

struct query {
    struct fab_tether tether;
    struct fab_report report;
    size_t jobs;
    bool answered;
};

static void hear(struct fab_peer *peer, const struct fab_header *header, const void *payload)
{
    struct query *query = peer->context;
    if (header->type != FAB_DOWN_FIGURES || header->bytes < sizeof query->report.totals ||
        header->bytes > sizeof query->report)
        return;
    memcpy(&query->report, payload, header->bytes);
    query->jobs = (header->bytes - sizeof query->report.totals) / sizeof *query->report.jobs;
    for (size_t i = 0; i < query->jobs; i++)
        query->report.jobs[i].name[sizeof query->report.jobs->name - 1] = '\0';
    query->answered = true;
    fab_net_rouse(peer->net);
}

static void print_text(const struct query *query)
{
    const struct fab_aggregator_figures *totals = &query->report.totals;
    printf("up       %" PRIu64 " s\n"
           "slots    %u of %u in use\n"
           "jobs     %u now, %" PRIu64 " in all\n"
           "bytes    %" PRIu64 " in, %" PRIu64 " out\n"
           "refused  %" PRIu64 " streams\n"
           "dropped  %" PRIu64 " links\n",
           totals->seconds, totals->slots_used, totals->slots, totals->job_count,
           totals->jobs_served, totals->bytes_in, totals->bytes_out, totals->streams_refused,
           totals->links_dropped);
    if (query->jobs > 0)
        printf("\n%5s %8s %6s %6s %7s %6s %6s %6s %15s %15s  %s\n", "job", "seconds", "ranks",
               "links", "streams", "slots", "quota", "holds", "bytes in", "bytes out", "name");
    for (size_t i = 0; i < query->jobs; i++) {
        const struct fab_job_figures *job = &query->report.jobs[i];
        printf("%5" PRIu64 " %8" PRIu64 " %6u %6u %7u %6u %6u %6u %15" PRIu64 " %15" PRIu64
               "  %s\n",
               job->serial, job->seconds, job->ranks, job->links, job->streams, job->slots,
               job->quota, job->holds, job->bytes_in, job->bytes_out, job->name);
    }
}

static void set_number(json_t *object, const char *key, uint64_t value)
{
    tool_json_set(object, key, json_integer((json_int_t)value));
}

static json_t *job_as_json(const struct fab_job_figures *job)
{
    json_t *object = json_object();
    set_number(object, "job", job->serial);
    tool_json_set(object, "name", tool_json_text(job->name));
    set_number(object, "seconds", job->seconds);
    set_number(object, "ranks", job->ranks);
    set_number(object, "links", job->links);
    set_number(object, "streams", job->streams);
    set_number(object, "slots", job->slots);
    set_number(object, "quota", job->quota);
    set_number(object, "holds", job->holds);
    set_number(object, "bytes_in", job->bytes_in);
    set_number(object, "bytes_out", job->bytes_out);
    return object;
}

static void print_json(const struct query *query)
{
    const struct fab_aggregator_figures *totals = &query->report.totals;
    json_t *object = json_object(), *jobs = json_array();
    set_number(object, "seconds", totals->seconds);
    set_number(object, "slots", totals->slots);
    set_number(object, "slots_used", totals->slots_used);
    set_number(object, "jobs_now", totals->job_count);
    set_number(object, "jobs_served", totals->jobs_served);
    set_number(object, "bytes_in", totals->bytes_in);
    set_number(object, "bytes_out", totals->bytes_out);
    set_number(object, "streams_refused", totals->streams_refused);
    set_number(object, "links_dropped", totals->links_dropped);
    for (size_t i = 0; i < query->jobs; i++)
        tool_json_append(jobs, job_as_json(&query->report.jobs[i]));
    tool_json_set(object, "jobs", jobs);
    tool_json_print(object);
}

static fab_status ask(struct fab_net *net, const struct fab_settings *settings, struct query *query)
{
    struct fab_header header = fab_offload_header(FAB_UP_QUERY, 0, 0, 0);
    fab_outsiders_accept(net, settings->aggregator_key, hear, NULL);
    FAB_TRY(fab_tether_open(&query->tether, net, NULL, query));
    fab_peer_post(query->tether.peer, &header, NULL);
    return fab_tether_await(&query->tether, &query->answered,
                            fab_tether_patience(net, settings->timeout));
}

fab_status agg_status(const struct agg_options *options, const char *aggregator)
{
    struct query query = {0};
    struct fab_net net;
    FAB_TRY(fab_aggregator_address_parse(aggregator, &query.tether.address));
    FAB_TRY(fab_aggregator_address_resolve(&query.tether.address));
    FAB_TRY(fab_net_open_alone(&net, &options->settings, 0, 0));
    fab_lock(&net.lock);
    fab_status status = ask(&net, &options->settings, &query);
    fab_unlock(&net.lock);

    char error[FAB_SENTENCE_MAX];
    snprintf(error, sizeof error, "%s", fab_last_error());
    fab_net_close(&net);
    if (status != FAB_OK)
        return fab_fail(status, "%s", error);
    (options->json ? print_json : print_text)(&query);
    return FAB_OK;
}
