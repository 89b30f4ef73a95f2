#include "tests/fake/job.h"

struct job *job_create(int hosts, int link_layer, int rails)
{
    struct job *job = calloc(1, sizeof *job);
    REQUIRE(job);
    job->fabric = fake_fabric_create(hosts);
    job->size = hosts;
    EACH_HOST (host, job)
        for (int rail = 0; rail < rails; rail++)
            fake_add_device(host, link_layer, rail);
    return job;
}

void meet(struct rank *rank)
{
    pthread_barrier_wait(&rank->job->barrier);
}

static int allgather(const void *mine, void *all, size_t bytes, void *context)
{
    struct rank *rank = context;
    rank->contribution = mine;
    meet(rank);
    for (int other = 0; other < rank->job->size; other++)
        memcpy((char *)all + other * bytes, rank->job->ranks[other].contribution, bytes);
    meet(rank);
    return 0;
}

bool all_say(struct rank *rank, bool mine)
{
    bool all[FAKE_HOSTS_MAX];
    allgather(&mine, all, sizeof mine, rank);
    return !memchr(all, false, rank->job->size);
}

static fab_status join(struct rank *rank)
{
    fab_config *config;
    char settings[256], *rest;
    REQUIRE_OK(fab_config_create(&config));
    REQUIRE_OK(fab_config_set_bootstrap(config, rank->index, rank->job->size, allgather, rank));
    const char *own = rank->index == 0 ? rank->job->first_ranks_settings : NULL;
    snprintf(settings, sizeof settings, "transport=verbs timeout=40 %s %s", rank->job->settings,
             own ? own : "");
    for (char *key = strtok_r(settings, "=", &rest); key; key = strtok_r(NULL, " =", &rest))
        REQUIRE_OK(fab_config_set(config, key, strtok_r(NULL, " ", &rest)));
    fab_status status = fab_init(config, &rank->world);
    fab_config_free(config);
    return status;
}

static void *run_rank(void *argument)
{
    struct rank *rank = argument;
    fake_enter(rank->host);
    if (rank->job->refusal) {
        REQUIRE(join(rank) != FAB_OK);
        REQUIRE_WORDS(fab_last_error(), rank->job->refusal);
        return NULL;
    }
    fab_mem *memory;
    REQUIRE_OK(join(rank));
    REQUIRE_OK(fab_mem_alloc(rank->world, BUFFER_BYTES, &memory));
    rank->registered = fab_mem_address(memory);
    rank->plain = malloc(BUFFER_BYTES);
    REQUIRE(rank->plain);
    rank->job->body(rank);
    REQUIRE_OK(fab_finalize(rank->world));
    free(rank->plain);
    return NULL;
}

void job_run(struct job *job, const char *settings, void (*body)(struct rank *rank))
{
    job->settings = settings;
    job->body = body;
    REQUIRE(pthread_barrier_init(&job->barrier, NULL, job->size) == 0);
    for (int index = 0; index < job->size; index++) {
        struct rank *rank = &job->ranks[index];
        struct fake_host *host = &job->fabric->hosts[index * job->fabric->host_count / job->size];
        *rank = (struct rank){.job = job, .index = index, .host = host};
        REQUIRE(pthread_create(&rank->thread, NULL, run_rank, rank) == 0);
    }
    for (int index = 0; index < job->size; index++)
        pthread_join(job->ranks[index].thread, NULL);
    pthread_barrier_destroy(&job->barrier);
}

void job_close(struct job *job)
{
    close_fabric(job->fabric);
    free(job);
}

void job_finish(struct job *job, const char *settings, void (*body)(struct rank *rank))
{
    job_run(job, settings, body);
    job_close(job);
}

uint64_t bytes_sent(const struct fake_port *port)
{
    FAKE_LOCK(port->device->host->fabric);
    return port->bytes;
}

int flows_from(const struct fake_port *port)
{
    FAKE_LOCK(port->device->host->fabric);
    int count = 0;
    fab_list_each (node, &locked->flows)
        count += FAKE_FLOW(node)->from == port && FAKE_FLOW(node)->open && FAKE_FLOW(node)->bytes;
    return count;
}

void watch(struct rank *rank, const void *buffer, bool sealed)
{
    FAKE_LOCK(rank->job->fabric);
    rank->host->watch = (struct fake_watch){buffer, BUFFER_BYTES, .sealed = sealed};
}

void set_traps(struct fake_fabric *fabric, struct fake_trap first, struct fake_trap second)
{
    FAKE_LOCK(fabric);
    fabric->traps[0] = first;
    fabric->traps[1] = second;
}
