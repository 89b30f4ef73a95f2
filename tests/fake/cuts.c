/* Cuts at message after message of a run of calls, each in its own job. Results must be exact, and
 * what a switch has held back must not reach a buffer once its call has returned. */
#include "tests/fake/job.h"
#include "tests/fake/sweep.h"

struct plan {
    enum fake_fault fault;
    int ranks, rails;
    bool cold;   /* the trap is set before any path is made */
    bool twice;  /* the second cut is swept instead, after a first in mid-call */
    bool tcp;    /* is allowed */
    bool modest; /* devices have no shared receive queue, or are as Soft-RoCE */
    int step;
};

static void mend_all(struct rank *rank)
{
    for (int rail = 0; rail < rank->host->device_count; rail++)
        fake_mend(rank->host->devices[rail].ports);
}

/* Each call's buffer is sealed as soon as it returns. */
static void run_calls(struct rank *rank)
{
    size_t bytes = thorough ? BUFFER_BYTES : 3 * BUFFER_BYTES / 8;
    gather_all(rank, rank->registered, bytes);
    watch(rank, rank->registered, true);
    sum(rank, rank->plain, bytes / 2);
    pass_messages(rank, rank->plain, 4096);
    watch(rank, rank->registered, false);
    sum(rank, rank->registered, bytes);
    watch(rank, rank->registered, true);
}

static void run_into_traps(struct rank *rank)
{
    const struct plan *plan = rank->job->context;
    struct fake_fabric *fabric = rank->job->fabric;
    if (!plan->cold)
        warm_up(rank, plan->rails, 2);
    struct fake_trap swept = {.spared = plan->step, .fault = plan->fault};
    struct fake_trap fixed = {.spared = 5 + plan->step % 7, .fault = plan->fault};
    if (rank->index == 0)
        set_traps(fabric, plan->twice ? fixed : swept, plan->twice ? swept : (struct fake_trap){0});
    meet(rank);
    run_calls(rank);
    meet(rank);
    {
        FAKE_LOCK(fabric);
        for (int i = 0; i < FAKE_TRAPS_MAX; i++)
            if (!fabric->traps[i].sprung)
                fabric->traps[i].fault = FAKE_SOUND;
    }
    meet(rank);
    mend_all(rank);
    meet(rank);
    sum(rank, rank->plain, 4096);
    pass_messages(rank, rank->plain, 4096);
}

static bool cut_at(int step, const void *context)
{
    struct plan plan = *(const struct plan *)context;
    plan.step = step;
    struct job *job = job_create(plan.ranks ? plan.ranks : 2, ROCE, plan.rails);
    job->context = &plan;
    job->fabric->seed = step;
    job->fabric->jitter = step % 2 * 100 * FAB_MICROSECOND;
    for (int rail = 0; plan.modest && rail < plan.rails; rail++) {
        job->fabric->hosts[0].devices[rail].facts.max_srq = 0;
        job->fabric->hosts[1].devices[rail].soft = true;
    }
    job_run(job, plan.tcp ? HASTY "algo=ring transport=verbs,tcp" : HASTY "algo=ring",
            run_into_traps);
    bool sprung = job->fabric->traps[plan.twice].sprung;
    job_close(job);
    return sprung;
}

/* The calls have more fragments than this, whatever else goes with them. */
enum { MESSAGES_LEAST = 30 };

#define SWEEP(name, stride, ...)                                                                   \
    SCENARIO(name)                                                                                 \
    {                                                                                              \
        REQUIRE(sweep(cut_at, &(struct plan){__VA_ARGS__}, stride) >= MESSAGES_LEAST);             \
    }

SWEEP(a_port_falls_silent_at_every_message, 1, FAKE_DROPS, .rails = 2)
SWEEP(acks_are_lost_from_every_message, 1, FAKE_LOSES_ACKS, .rails = 2)
SWEEP(a_switch_holds_back_from_every_message, 1, FAKE_HOLDS, .rails = 2)
SWEEP(the_only_rail_gives_up_at_every_message, 1, FAKE_GIVES_UP, .rails = 1)
SWEEP(recovery_gives_up_at_every_message, 1, FAKE_GIVES_UP, .rails = 1, .twice = true)

SWEEP(a_port_goes_down, 5, FAKE_DOWN, .rails = 2)
SWEEP(a_port_goes_deaf, 5, FAKE_DEAF, .rails = 2)
SWEEP(a_ring_of_three_is_cut, 13, FAKE_DROPS, .ranks = 3, .rails = 2)
SWEEP(modest_devices_are_cut, 5, FAKE_HOLDS, .rails = 2, .modest = true)
SWEEP(new_paths_are_cut, 3, FAKE_DROPS, .rails = 2, .cold = true)
SWEEP(tcp_takes_over_in_mid_call, 3, FAKE_HOLDS, .rails = 1, .tcp = true)
SWEEP(a_second_rail_is_cut_in_recovery, 5, FAKE_HOLDS, .rails = 3, .twice = true)
SWEEP(the_last_rail_is_cut_in_recovery, 5, FAKE_DEAF, .rails = 2, .twice = true, .tcp = true)
