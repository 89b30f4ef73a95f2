#include "launcher/allocation.h"

#include "base/hostlist.h"
#include "base/integer.h"
#include "base/text.h"
#include "launcher/hostfile.h"

#include <stdlib.h>
#include <string.h>

/* Walks Slurm's task counts, such as "8(x3),7", alongside its hosts. */
struct slurm_walk {
    struct fab_hosts *hosts;
    const char *variable; /* NULL if there are no counts */
    char *rest;
    int slots;
    uint64_t repeats;
};

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

static const char *value_of(const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
    return value ? value : "";
}

static fab_status take_count(struct slurm_walk *walk)
{
    if (!walk->rest)
        return fab_fail(FAB_ERR_SETTING, "it has more hosts than %s has counts", walk->variable);
    char *repeats = strsep(&walk->rest, ",");
    if (fab_hosts_parse_slots(fab_text_trim(strsep(&repeats, "(")), &walk->slots) != FAB_OK)
        return fab_fail(FAB_ERR_SETTING, "in %s, %s", walk->variable, fab_last_error());
    walk->repeats = 1;
    if (!repeats)
        return FAB_OK;
    char *after = repeats;
    repeats = fab_text_trim(strsep(&after, ")"));
    if (!after || *fab_text_trim(after) || (*repeats != 'x' && *repeats != 'X') ||
        !fab_text_to_count(fab_text_trim(repeats + 1), FAB_HOSTLIST_MAX, &walk->repeats) ||
        walk->repeats == 0)
        return fab_fail(FAB_ERR_SETTING, "%s is \"%.80s\", but must read like 8(x3),7",
                        walk->variable, value_of(walk->variable));
    return FAB_OK;
}

static fab_status add_slurm_host(const char *name, void *context)
{
    struct slurm_walk *walk = context;
    if (walk->variable) {
        if (walk->repeats == 0)
            FAB_TRY(take_count(walk));
        walk->repeats--;
    }
    return fab_hosts_add(walk->hosts, name, (struct fab_host_traits){.slots = walk->slots});
}

static fab_status read_slurm(struct fab_hosts *hosts, const char *list)
{
    const char *variable = is_set("SLURM_TASKS_PER_NODE")      ? "SLURM_TASKS_PER_NODE"
                           : is_set("SLURM_JOB_CPUS_PER_NODE") ? "SLURM_JOB_CPUS_PER_NODE"
                                                               : NULL;
    char *counts = fab_copy(value_of(variable));
    struct slurm_walk walk = {.hosts = hosts, .variable = variable, .rest = counts};
    fab_status status = fab_hostlist_expand(list, add_slurm_host, &walk);
    if (status == FAB_OK && variable && (walk.rest || walk.repeats > 0))
        status = fab_fail(FAB_ERR_SETTING, "it has fewer hosts than %s has counts", variable);
    free(counts);
    return status;
}

/* A line for each slot, and no more slots than lines. */
static fab_status read_pbs(struct fab_hosts *hosts, const char *path)
{
    FAB_TRY(fab_hostfile_read(hosts, path));
    for (int i = 0; i < hosts->count; i++)
        hosts->items[i]->uncounted = 0;
    return FAB_OK;
}

static fab_status add_lsf_pairs(struct fab_hosts *hosts, char *pairs)
{
    char *rest = NULL;
    for (char *name; (name = strtok_r(pairs, " \t\r\n", &rest)); pairs = NULL) {
        const char *count = strtok_r(NULL, " \t\r\n", &rest);
        struct fab_host_traits traits = {0};
        if (!count)
            return fab_fail(FAB_ERR_SETTING, "%.100s has no count", name);
        FAB_TRY(fab_hosts_parse_slots(count, &traits.slots));
        FAB_TRY(fab_hosts_add(hosts, name, traits));
    }
    return FAB_OK;
}

static fab_status read_lsf(struct fab_hosts *hosts, const char *pairs)
{
    char *copy = fab_copy(pairs);
    fab_status status = add_lsf_pairs(hosts, copy);
    free(copy);
    return status;
}

fab_status fab_allocation_read(struct fab_hosts *hosts)
{
    static const struct {
        const char *variable;
        fab_status (*read)(struct fab_hosts *hosts, const char *value);
    } schedulers[] = {{"SLURM_JOB_NODELIST", read_slurm},
                      {"SLURM_NODELIST", read_slurm},
                      {"PBS_NODEFILE", read_pbs},
                      {"LSB_MCPU_HOSTS", read_lsf}};
    for (size_t i = 0; i < FAB_LENGTH(schedulers); i++) {
        const char *variable = schedulers[i].variable;
        if (!is_set(variable))
            continue;
        if (schedulers[i].read(hosts, value_of(variable)) != FAB_OK)
            return fab_fail(FAB_ERR_SETTING, "%s: %s", variable, fab_last_error());
        break;
    }
    return FAB_OK;
}
