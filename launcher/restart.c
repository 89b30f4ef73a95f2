#include "launcher/restart.h"

#include "launcher/placement.h"

static void leave_out(struct fab_host *host, const char *why)
{
    host->slots = 0;
    fab_say("leaving out %s, %s", host->name, why);
}

/* One failed rank says little about its host, so at first the job does not shrink for it. */
static void suspect(const struct fab_options *options, const struct fab_hosts *hosts,
                    struct fab_host *host, int ranks)
{
    int64_t elsewhere = 0;
    for (int i = 0; i < hosts->count; i++)
        if (hosts->items[i] != host)
            elsewhere += fab_placement_slots(options, hosts->items[i]);
    host->failures++;
    if (elsewhere >= ranks)
        leave_out(host, "where the job failed");
    else if (elsewhere > 0 && host->failures > 1)
        leave_out(host, "where the job has failed twice");
}

bool fab_restart_prepare(const struct fab_options *options, const struct fab_verdict *verdict,
                         struct fab_hosts *hosts, struct fab_job *job)
{
    if (verdict->first.status == 0 || verdict->final ||
        job->settings.restarts == job->settings.max_restarts)
        return false;
    for (size_t i = 0; i < job->hosts.count; i++)
        if (verdict->lost[i])
            leave_out(fab_hosts_find(hosts, job->hosts.items[i]), "which does not answer");
    int blamed = verdict->first.host;
    if (blamed != FAB_NO_HOST && !verdict->lost[blamed])
        suspect(options, hosts, fab_hosts_find(hosts, job->hosts.items[blamed]), job->size);

    job->settings.restarts++;
    if (fab_placement_make(options, hosts, job) != FAB_OK) {
        fab_say("cannot restart: %s", fab_last_error());
        return false;
    }
    fab_say("restart %d of %d, with %d rank%s on %zu host%s", job->settings.restarts,
            job->settings.max_restarts, job->size, fab_plural(job->size), job->hosts.count,
            fab_plural((long)job->hosts.count));
    return true;
}
