/* Random faults strike and heal while random calls run. One rail, or else TCP, is always left. */
#include "tests/fake/job.h"
#include "tests/fake/sweep.h"

enum { RAILS = 3, ROUNDS = 8 };

static unsigned draw(uint64_t *state, unsigned limit)
{
    return (*state = fab_hash(*state, 1)) % limit;
}

static struct fake_trap draw_trap(uint64_t *state)
{
    int spared = (int)draw(state, 40);
    return (struct fake_trap){spared, .fault = FAKE_DOWN + draw(state, FAKE_GIVES_UP)};
}

/* The other ranks are in their calls meanwhile. */
static void upset(struct job *job, uint64_t *state)
{
    FAKE_LOCK(job->fabric);
    EACH_HOST (host, job)
        for (int rail = 0; rail < host->device_count; rail++)
            fake_mend(host->devices[rail].ports);
    struct fake_trap first = draw_trap(state);
    set_traps(job->fabric, first, draw_trap(state));

    struct fake_host *host = &job->fabric->hosts[draw(state, job->fabric->host_count)];
    struct fake_device *device = &host->devices[draw(state, host->device_count)];
    unsigned choice = draw(state, 8);
    if (choice == 0) {
        fake_overrun_completions(device);
    } else if (choice == 1) {
        fake_kill(device);
        fake_revive(device);
    } else if (choice == 2 && device->ports->facts.link_layer == INFINIBAND) {
        fake_change_lid(device->ports, device->ports->facts.lid + 1);
    }
}

static void call_amid_faults(struct rank *rank)
{
    static void (*const calls[])(struct rank *, uint32_t *, size_t) = {sum, gather_all, swap_blocks,
                                                                       pass_messages};
    uint64_t shared = *(const uint64_t *)rank->job->context, own = ~shared;
    for (int round = 0; round < ROUNDS; round++) {
        if (rank->index == 0)
            upset(rank->job, &own);
        size_t bytes = draw(&shared, 4) ? BUFFER_BYTES - 4 * draw(&shared, 100000) : 4096;
        uint32_t *buffer = draw(&shared, 3) ? rank->registered : rank->plain;
        watch(rank, rank->registered, false);
        calls[draw(&shared, FAB_LENGTH(calls))](rank, buffer, bytes);
        watch(rank, rank->registered, true);
    }
}

static bool run_seed(int seed, __attribute__((unused)) const void *context)
{
    uint64_t state = seed;
    if (seed >= (thorough ? 400 : 16))
        return false;
    bool tcp = draw(&state, 3) == 0;
    int size = 2 + (int)draw(&state, 4), link_layer = draw(&state, 2) ? ROCE : INFINIBAND;
    struct job *job = job_create(size, link_layer, tcp ? 1 + (int)draw(&state, 2) : RAILS);
    job->fabric->seed = seed;
    job->fabric->jitter = draw(&state, 2) * 300 * FAB_MICROSECOND;
    EACH_HOST (host, job) {
        host->devices->soft = draw(&state, 4) == 0;
        host->devices->facts.max_srq = draw(&state, 4) > 0;
        host->devices->inline_max = draw(&state, 2) ? 48 : 828;
    }
    char settings[128];
    unsigned pairs = 1 + draw(&state, 3);
    snprintf(settings, sizeof settings, HASTY "queue_pairs=%u progress_thread=%d %s", pairs,
             draw(&state, 4) == 0, tcp ? "transport=verbs,tcp" : "");
    job->context = &state;
    job_finish(job, settings, call_amid_faults);
    return true;
}

SCENARIO(random_faults_never_spoil_a_result)
{
    sweep(run_seed, NULL, 1);
}
