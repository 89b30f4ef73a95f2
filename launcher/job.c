#include "launcher/job.h"

#include "launcher/loop.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    const char *at, *end;
};

void fab_job_number_ranks(struct fab_job *job)
{
    /* Rank numbers go out in rounds: one in all, or with by_node one for each local rank. */
    int *next = fab_allocate(FAB_HOST_RANKS_MAX + 1, sizeof *next);
    int stride = job->settings.by_node != 0;
    job->size = 0;
    for (size_t host = 0; host < job->hosts.count; host++)
        for (int local = 0; local < job->host_ranks[host]; local++, job->size++)
            next[local * stride + 1]++;
    for (int round = 1; round < FAB_HOST_RANKS_MAX && next[round] > 0; round++)
        next[round] += next[round - 1];

    job->host_of_rank = fab_allocate(job->size, sizeof *job->host_of_rank);
    for (size_t host = 0; host < job->hosts.count; host++)
        for (int local = 0; local < job->host_ranks[host]; local++)
            job->host_of_rank[next[local * stride]++] = (int32_t)host;
    free(next);
}

int fab_job_remote_count(const struct fab_job *job)
{
    return (int)job->hosts.count - (job->settings.front_host != FAB_NO_HOST);
}

int fab_job_remote_host(const struct fab_job *job, int remote)
{
    return remote + (job->settings.front_host != FAB_NO_HOST && remote >= job->settings.front_host);
}

const char *fab_job_search_path(const struct fab_job *job)
{
    for (size_t i = job->environment.count; i-- > 0;)
        if (fab_starts_with(job->environment.items[i], "PATH="))
            return job->environment.items[i] + strlen("PATH=");
    return "/usr/local/bin:/usr/bin:/bin";
}

static void pack_text(struct evbuffer *packed, const char *text)
{
    fab_buffer_add(packed, text, strlen(text) + 1);
}

static void pack_strings(struct evbuffer *packed, const struct fab_strings *strings)
{
    uint32_t count = (uint32_t)strings->count;
    fab_buffer_add(packed, &count, sizeof count);
    for (size_t i = 0; i < count; i++)
        pack_text(packed, strings->items[i]);
}

void fab_job_pack(const struct fab_job *job, struct evbuffer *packed)
{
    fab_buffer_add(packed, &job->settings, sizeof job->settings);
    pack_strings(packed, &job->command);
    pack_strings(packed, &job->rsh);
    pack_strings(packed, &job->environment);
    pack_text(packed, job->directory);
    pack_text(packed, job->fabrun);
    pack_strings(packed, &job->hosts);
    pack_strings(packed, &job->logins);
    fab_buffer_add(packed, job->host_ranks, job->hosts.count * sizeof *job->host_ranks);
}

static bool take_bytes(struct reader *reader, void *value, size_t bytes)
{
    if ((size_t)(reader->end - reader->at) < bytes)
        return false;
    memcpy(value, reader->at, bytes);
    reader->at += bytes;
    return true;
}

static bool take_text(struct reader *reader, char **text)
{
    const char *end = memchr(reader->at, '\0', reader->end - reader->at);
    if (!end)
        return false;
    *text = fab_copy(reader->at);
    reader->at = end + 1;
    return true;
}

static bool take_strings(struct reader *reader, struct fab_strings *strings)
{
    uint32_t count;
    if (!take_bytes(reader, &count, sizeof count))
        return false;
    for (char *text; strings->count < count && take_text(reader, &text); free(text))
        fab_strings_add(strings, text);
    return strings->count == count;
}

static bool is_sound(const struct fab_job *job)
{
    int64_t size = 0;
    for (size_t host = 0; host < job->hosts.count; host++) {
        if (job->host_ranks[host] < 1 || job->host_ranks[host] > FAB_HOST_RANKS_MAX)
            return false;
        size += job->host_ranks[host];
    }
    const struct fab_job_settings *settings = &job->settings;
    return size > 0 && size <= FAB_JOB_RANKS_MAX && job->logins.count == job->hosts.count &&
           job->command.count > 0 && job->rsh.count > 0 && settings->fanout > 0 &&
           settings->fanout <= FAB_FANOUT_MAX && settings->front_host >= FAB_NO_HOST &&
           settings->front_host < (int)job->hosts.count && settings->bind >= FAB_BIND_AUTO &&
           settings->bind <= FAB_BIND_PACKAGE &&
           memchr(settings->secret, '\0', sizeof settings->secret) &&
           memchr(settings->run_id, '\0', sizeof settings->run_id);
}

fab_status fab_job_unpack(const void *packed, size_t bytes, struct fab_job *job)
{
    struct reader reader = {packed, (const char *)packed + bytes};
    bool whole = take_bytes(&reader, &job->settings, sizeof job->settings) &&
                 take_strings(&reader, &job->command) && take_strings(&reader, &job->rsh) &&
                 take_strings(&reader, &job->environment) && take_text(&reader, &job->directory) &&
                 take_text(&reader, &job->fabrun) && take_strings(&reader, &job->hosts) &&
                 take_strings(&reader, &job->logins);
    job->host_ranks = fab_allocate(job->hosts.count, sizeof *job->host_ranks);
    if (!whole ||
        !take_bytes(&reader, job->host_ranks, job->hosts.count * sizeof *job->host_ranks) ||
        !is_sound(job))
        return fab_fail(FAB_ERR_MISMATCH, "the job's description arrived damaged");
    fab_job_number_ranks(job);
    return FAB_OK;
}
