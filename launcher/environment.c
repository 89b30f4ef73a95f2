#include "launcher/environment.h"

#include "base/integer.h"
#include "base/settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum fact {
    RANK,
    SIZE,
    LOCAL_RANK,
    LOCAL_SIZE,
    HOST,
    HOST_COUNT,
    CROSS_RANK,
    CROSS_SIZE,
    RESTARTS,
    MAX_RESTARTS,
    FACT_COUNT
};

static const struct {
    const char *name;
    enum fact fact;
} places[] = {
    /* torchrun */
    {"RANK", RANK},
    {"WORLD_SIZE", SIZE},
    {"LOCAL_RANK", LOCAL_RANK},
    {"LOCAL_WORLD_SIZE", LOCAL_SIZE},
    {"GROUP_RANK", HOST},
    {"NODE_RANK", HOST},
    {"GROUP_WORLD_SIZE", HOST_COUNT},
    {"ROLE_RANK", RANK},
    {"ROLE_WORLD_SIZE", SIZE},
    {"TORCHELASTIC_RESTART_COUNT", RESTARTS},
    {"TORCHELASTIC_MAX_RESTARTS", MAX_RESTARTS},
    /* DeepSpeed */
    {"LOCAL_SIZE", LOCAL_SIZE},
    {"CROSS_RANK", CROSS_RANK},
    {"CROSS_SIZE", CROSS_SIZE},
    /* Open MPI, whose NODE_RANK counts within a host */
    {"OMPI_COMM_WORLD_RANK", RANK},
    {"OMPI_COMM_WORLD_SIZE", SIZE},
    {"OMPI_COMM_WORLD_LOCAL_RANK", LOCAL_RANK},
    {"OMPI_COMM_WORLD_LOCAL_SIZE", LOCAL_SIZE},
    {"OMPI_COMM_WORLD_NODE_RANK", LOCAL_RANK},
    /* Hydra */
    {"PMI_RANK", RANK},
    {"PMI_SIZE", SIZE},
    {"MPI_LOCALRANKID", LOCAL_RANK},
    {"MPI_LOCALNRANKS", LOCAL_SIZE},
    /* Slurm. Only inside its jobs, because frameworks that see these expect all its others. */
    {"SLURM_PROCID", RANK},
    {"SLURM_NTASKS", SIZE},
    {"SLURM_NPROCS", SIZE},
    {"SLURM_LOCALID", LOCAL_RANK},
    {"SLURM_NODEID", HOST},
};

static bool is_slurms(const char *name)
{
    return fab_starts_with(name, "SLURM_");
}

static bool starts_with_any(const char *entry, const char *const *prefixes)
{
    while (*prefixes && !fab_starts_with(entry, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

void fab_environment_forward(struct fab_job *job)
{
    static const char *const forwarded[] = {
        "PATH=", "LD_LIBRARY_PATH=", "PYTHONPATH=", "OMP_NUM_THREADS=", FAB_SETTING_PREFIX, NULL};
    for (char **entry = environ; *entry; entry++)
        if (starts_with_any(*entry, forwarded))
            fab_strings_add(&job->environment, *entry);

    job->settings.in_slurm = getenv("SLURM_JOB_ID") != NULL;
    for (size_t i = 0; i < FAB_LENGTH(places); i++)
        job->settings.in_slurm |= is_slurms(places[i].name) && getenv(places[i].name);
}

void fab_environment_disown(void)
{
    static const char *const foreign[] = {"PMIX_",        "PMI_",          "TORCHELASTIC_",
                                          "OMPI_MCA_ess", "OMPI_MCA_orte", NULL};
    static const char *const kept[] = {"PMIX_MCA_", "PMIX_INSTALL_PREFIX=", "PMIX_PREFIX=", NULL};
    char **end = environ;
    for (char **entry = environ; *entry; entry++)
        if (!starts_with_any(*entry, foreign) || starts_with_any(*entry, kept))
            *end++ = *entry;
    *end = NULL;
}

static char **find(const struct fab_strings *variables, const char *entry)
{
    size_t length = strcspn(entry, "=") + 1;
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], entry, length) == 0)
            return &variables->items[i];
    return NULL;
}

void fab_environment_put(struct fab_strings *variables, const char *entry)
{
    char **old = find(variables, entry);
    if (old) {
        free(*old);
        *old = fab_copy(entry);
    } else {
        fab_strings_add(variables, entry);
    }
}

static void put_and_free(struct fab_strings *variables, char *entry)
{
    fab_environment_put(variables, entry);
    free(entry);
}

static void put_unless_set(struct fab_strings *variables, const char *entry)
{
    if (!find(variables, entry))
        fab_strings_add(variables, entry);
}

void fab_environment_for_host(struct fab_strings *variables, const struct fab_job *job, int host,
                              const struct fab_meeting_point *meeting)
{
    fab_strings_add_all(variables, environ);
    put_and_free(variables, fab_format("PWD=%s", job->directory));
    put_and_free(variables, fab_format("MASTER_ADDR=%.255s", meeting->address));
    put_and_free(variables, fab_format("MASTER_PORT=%d", meeting->port));
    put_and_free(variables, fab_format("TORCHELASTIC_RUN_ID=%s", job->settings.run_id));
    for (size_t i = 0; i < job->environment.count; i++)
        fab_environment_put(variables, job->environment.items[i]);

    /* As under torchrun: no rank starts a thread for every core, and Python prints as it goes. */
    if (job->host_ranks[host] > 1)
        put_unless_set(variables, "OMP_NUM_THREADS=1");
    put_unless_set(variables, "PYTHONUNBUFFERED=1");

    /* Without this, a program built on Open MPI 4 silently runs as many jobs of one rank. */
    put_unless_set(variables, "OMPI_MCA_schizo=ompi");
}

void fab_environment_add_place(struct fab_strings *variables, const struct fab_job *job, int rank,
                               int local_rank)
{
    int host = job->host_of_rank[rank];
    int facts[FACT_COUNT] = {[RANK] = rank,
                             [SIZE] = job->size,
                             [LOCAL_RANK] = local_rank,
                             [LOCAL_SIZE] = job->host_ranks[host],
                             [HOST] = host,
                             [HOST_COUNT] = (int)job->hosts.count,
                             [RESTARTS] = job->settings.restarts,
                             [MAX_RESTARTS] = job->settings.max_restarts};

    /* The cross group holds the ranks that have the same local rank. */
    for (int other = 0; other < facts[HOST_COUNT]; other++) {
        facts[CROSS_SIZE] += job->host_ranks[other] > local_rank;
        facts[CROSS_RANK] += job->host_ranks[other] > local_rank && other < host;
    }
    for (size_t i = 0; i < FAB_LENGTH(places); i++)
        if (job->settings.in_slurm || !is_slurms(places[i].name))
            put_and_free(variables, fab_format("%s=%d", places[i].name, facts[places[i].fact]));
}
