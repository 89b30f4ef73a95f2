#include "tools/agg/quota.h"

#include "tools/agg/stream.h"

uint32_t agg_quota(const struct agg_server *server)
{
    return server->pool.slots / (uint32_t)fab_max(server->active_jobs, 1);
}

uint32_t agg_quota_window(const struct agg_job *job)
{
    return (uint32_t)fab_clamp(agg_quota(job->server) / fab_max(job->demand, 1), 1,
                               FAB_STREAM_WINDOW_MAX);
}

static bool all_keep_a_stream(struct agg_server *server, uint32_t quota)
{
    fab_list_each (node, &server->jobs) {
        struct fab_list *streams = &agg_job_at(node)->streams, *oldest = streams->next;
        while (oldest != streams && *agg_stream_at(oldest)->dismissal)
            oldest = oldest->next;
        if (oldest != streams && agg_stream_at(oldest)->shape.children > quota)
            return false;
    }
    return true;
}

static void trim(struct agg_job *job, uint32_t quota)
{
    for (struct fab_list *node = job->streams.previous; job->demand > quota;
         node = node->previous) {
        fab_error_set("the aggregator on %s needs the slots for another job",
                      job->server->net.card.host);
        agg_stream_dismiss(agg_stream_at(node));
    }
}

fab_status agg_quota_admit(struct agg_job *job, uint32_t children)
{
    struct agg_server *server = job->server;
    int jobs = server->active_jobs + (job->demand == 0);
    uint32_t quota = server->pool.slots / jobs;
    if (job->demand + children > quota || !all_keep_a_stream(server, quota)) {
        server->figures.streams_refused++;
        return fab_fail(FAB_ERR_MEMORY,
                        "the aggregator on %s is full: it has %u slots, this job needs %u, and "
                        "other jobs number %d",
                        server->net.card.host, server->pool.slots, job->demand + children,
                        jobs - 1);
    }
    fab_list_each (node, &server->jobs)
        trim(agg_job_at(node), quota);
    server->active_jobs = jobs;
    job->demand += children;
    return FAB_OK;
}

void agg_quota_release(struct agg_job *job, uint32_t children)
{
    job->demand -= children;
    job->server->active_jobs -= job->demand == 0;
}

static struct agg_stream *find_greediest(struct agg_server *server)
{
    struct agg_job *job = agg_job_at(server->jobs.next);
    fab_list_each (node, &server->jobs)
        if (agg_job_at(node)->figures.slots > job->figures.slots)
            job = agg_job_at(node);
    struct agg_stream *stream = agg_stream_at(job->streams.next);
    fab_list_each (node, &job->streams)
        if (agg_stream_at(node)->slots > stream->slots)
            stream = agg_stream_at(node);
    return stream;
}

void agg_quota_reclaim(struct agg_server *server)
{
    if (server->pool.used < server->pool.slots)
        return;
    struct agg_stream *stream = find_greediest(server);
    agg_stream_hold(stream, stream->folded);
    if (server->pool.used < server->pool.slots)
        return;
    fab_error_set("the aggregator on %s needs the slots of results that a rank does not take",
                  server->net.card.host);
    agg_stream_abandon(stream);
}
