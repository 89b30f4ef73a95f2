/* Ranks first fill the slots. Any more are spread over the hosts that were named without a count,
 * or with --oversubscribe over all. */
#include "launcher/placement.h"

#include "base/integer.h"
#include "launcher/allocation.h"
#include "launcher/hostfile.h"
#include "launcher/machine.h"
#include "launcher/selection.h"

#include <stdlib.h>

/* A host that can take more ranks: `weight` in a full round, and up to `limit` in all. */
struct taker {
    struct fab_host *host;
    int weight, limit;
};

fab_status fab_placement_find_hosts(const struct fab_options *options, struct fab_hosts *hosts)
{
    if (options->hosts.count > 0 && options->hostfiles.count > 0)
        return fab_fail(FAB_ERR_ARGUMENT, "give --host or --hostfile, not both; --include picks "
                                          "hosts from a hostfile");
    for (size_t i = 0; i < options->hosts.count; i++)
        if (fab_hostfile_add_entry(hosts, options->hosts.items[i]) != FAB_OK)
            return fab_fail(FAB_ERR_ARGUMENT, "--host \"%.80s\": %s", options->hosts.items[i],
                            fab_last_error());
    for (size_t i = 0; i < options->hostfiles.count; i++)
        FAB_TRY(fab_hostfile_read(hosts, options->hostfiles.items[i]));
    if (hosts->count == 0)
        FAB_TRY(fab_allocation_read(hosts));
    /* A host may call itself something that is no host name, such as "(none)". */
    if (hosts->count == 0 &&
        fab_hosts_add(hosts, fab_machine_name(), (struct fab_host_traits){0}) != FAB_OK)
        FAB_TRY(fab_hosts_add(hosts, "localhost", (struct fab_host_traits){0}));

    if (options->include)
        FAB_TRY(fab_selection_apply(hosts, options->include, true));
    if (options->exclude)
        FAB_TRY(fab_selection_apply(hosts, options->exclude, false));
    return FAB_OK;
}

int fab_placement_slots(const struct fab_options *options, const struct fab_host *host)
{
    return host->slots > 0 && options->per_host ? options->per_host : host->slots;
}

static fab_status apply_counts(const struct fab_options *options, struct fab_hosts *hosts,
                               bool restarted, int64_t *slots)
{
    int usable = 0;
    for (int i = 0; i < hosts->count; i++) {
        struct fab_host *host = hosts->items[i];
        bool wanted = !options->host_count || usable < options->host_count;
        host->slots = wanted ? fab_placement_slots(options, host) : 0;
        if (host->max_slots && host->slots > host->max_slots)
            return fab_fail(FAB_ERR_ARGUMENT, "%d ranks a host are more than max_slots=%d of %s",
                            options->per_host, host->max_slots, host->name);
        if (options->per_host)
            host->uncounted = 0;
        usable += host->slots > 0;
        *slots += host->slots;
    }
    if (usable == 0)
        return fab_fail(FAB_ERR_ARGUMENT, "no host is left to run on");
    if (usable < options->host_count && !restarted)
        return fab_fail(FAB_ERR_ARGUMENT, "--nnodes asks for %d hosts, but the job has %d",
                        options->host_count, usable);
    return FAB_OK;
}

/* Deals out `left` ranks in rounds, and returns how many found no place. A round that would run
 * short gives one rank to each host instead, which keeps the shares even. */
static int deal(struct taker *takers, int count, int left)
{
    while (left > 0 && count > 0) {
        int64_t round = 0;
        for (int i = 0; i < count; i++)
            round += takers[i].weight;
        bool full = round <= left;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            struct taker taker = takers[i];
            size_t room = fab_min(taker.limit - taker.host->ranks, left);
            int given = (int)fab_min(full ? taker.weight : 1, room);
            taker.host->ranks += given;
            left -= given;
            if (taker.host->ranks < taker.limit)
                takers[kept++] = taker;
        }
        count = kept;
    }
    return left;
}

static int place(const struct fab_options *options, struct fab_hosts *hosts, int left)
{
    struct taker *takers = fab_allocate(hosts->count, sizeof *takers);
    for (int i = 0; i < hosts->count; i++) {
        struct fab_host *host = hosts->items[i];
        takers[i] = (struct taker){host, 1, host->slots};
        if (!options->settings.by_node) {
            host->ranks = (int)fab_min(host->slots, left);
            left -= host->ranks;
        }
    }
    left = deal(takers, hosts->count, left);

    int count = 0;
    for (int i = 0; i < hosts->count; i++) {
        struct fab_host *host = hosts->items[i];
        int weight = options->oversubscribe ? host->slots : host->uncounted;
        if (host->slots > 0 && weight > 0)
            takers[count++] = (struct taker){
                host, weight, host->max_slots ? host->max_slots : FAB_HOST_RANKS_MAX};
    }
    left = deal(takers, count, left);
    free(takers);
    return left;
}

static void record(const struct fab_hosts *hosts, struct fab_job *job)
{
    fab_strings_clear(&job->hosts);
    fab_strings_clear(&job->logins);
    free(job->host_ranks);
    free(job->host_of_rank);
    job->settings.front_host = FAB_NO_HOST;
    job->host_ranks = fab_allocate(hosts->count, sizeof *job->host_ranks);
    for (int i = 0; i < hosts->count; i++) {
        const struct fab_host *host = hosts->items[i];
        if (host->ranks == 0)
            continue;
        if (host->is_local)
            job->settings.front_host = (int)job->hosts.count;
        job->host_ranks[job->hosts.count] = host->ranks;
        char *login =
            host->user ? fab_format("%s@%s", host->user, host->name) : fab_copy(host->name);
        fab_strings_add(&job->hosts, host->name);
        fab_strings_add(&job->logins, login);
        free(login);
    }
    fab_job_number_ranks(job);
}

static fab_status place_on(const struct fab_options *options, struct fab_hosts *hosts,
                           struct fab_job *job)
{
    int64_t slots = 0;
    bool restarted = job->settings.restarts > 0;
    FAB_TRY(apply_counts(options, hosts, restarted, &slots));
    if (!options->ranks && slots > FAB_JOB_RANKS_MAX)
        return fab_fail(FAB_ERR_ARGUMENT, "%lld slots are more than the limit of %d ranks",
                        (long long)slots, FAB_JOB_RANKS_MAX);
    int ranks = options->ranks ? options->ranks : (int)slots;
    int room = ranks - place(options, hosts, ranks);
    if (restarted)
        ranks = room;
    if (room == slots && room < ranks && !options->oversubscribe)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "%d ranks do not fit in the hosts' %d slot%s; --oversubscribe allows more",
                        ranks, room, fab_plural(room));
    if (room < ranks)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "%d ranks do not fit: max_slots and the limit of %d a host allow %d", ranks,
                        FAB_HOST_RANKS_MAX, room);
    record(hosts, job);
    return FAB_OK;
}

fab_status fab_placement_make(const struct fab_options *options, const struct fab_hosts *hosts,
                              struct fab_job *job)
{
    /* On a copy, which leaves the spare hosts for a restart. */
    struct fab_host *copies = fab_allocate(hosts->count, sizeof *copies);
    struct fab_hosts draft = {.items = fab_allocate(hosts->count, sizeof(struct fab_host *)),
                              .count = hosts->count};
    for (int i = 0; i < hosts->count; i++) {
        copies[i] = *hosts->items[i];
        draft.items[i] = &copies[i];
    }
    fab_status status = place_on(options, &draft, job);
    free(draft.items);
    free(copies);
    return status;
}
