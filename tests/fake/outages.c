/* Rails that fail and return, ports whose addresses change, and the end when no path is left. */
#include "tests/fake/job.h"

static void sum_large(struct rank *rank)
{
    sum(rank, rank->registered, BUFFER_BYTES / 2);
}

static void await_use(struct rank *rank, int rail)
{
    const struct fake_port *port = rank->host->devices[rail].ports;
    uint64_t before = bytes_sent(port);
    REPEAT_UNTIL(rank, bytes_sent(port) > before + BUFFER_BYTES, sum_large(rank));
}

/* Does `action` on rank 1, while no call is running. */
#define BETWEEN_CALLS(rank, action)                                                                \
    (meet(rank), (rank)->index == 1 ? (action) : (void)0, meet(rank))

static void lose_each_rail_in_turn(struct rank *rank)
{
    warm_up(rank, 2, 2);
    for (int turn = 0; turn < 4; turn++) {
        struct fake_port *port = rank->host->devices[turn % 2].ports;
        BETWEEN_CALLS(rank, fake_cut(port, turn < 2 ? FAKE_DOWN : FAKE_DROPS));
        exercise_on_verbs(rank);
        BETWEEN_CALLS(rank, fake_mend(port));
        await_use(rank, turn % 2);
    }
}

SCENARIO(a_rail_is_used_again_when_it_returns)
{
    job_finish(job_create(2, ROCE, 2), HASTY, lose_each_rail_in_turn);
    REQUIRE(was_logged("warning: rank 1 on host1 is reached through fake1:1"));
    job_finish(job_create(3, INFINIBAND, 2), HASTY, lose_each_rail_in_turn);
}

static void borrow_a_rail(struct rank *rank)
{
    struct fake_port *port = port_of(rank->job, 0, 0);
    await_use(rank, 0);
    await_use(rank, 1);
    BETWEEN_CALLS(rank, fake_cut(port, FAKE_DROPS));
    exercise(rank);
    BETWEEN_CALLS(rank, fake_mend(port));
    await_use(rank, 0);
}

SCENARIO(ranks_of_one_host_borrow_each_others_rails)
{
    struct job *job = job_create(2, ROCE, 2);
    job->size = 4;
    job_finish(job, HASTY "transport=shm,verbs", borrow_a_rail);
    REQUIRE(was_logged("is reached through fake1:1"));
}

static void use_a_late_port(struct rank *rank)
{
    exercise_on_verbs(rank);
    BETWEEN_CALLS(rank, fake_mend(port_of(rank->job, 1, 0)));
    await_use(rank, 0);
}

SCENARIO(a_rail_that_is_silent_at_the_start_joins_later)
{
    struct job *job = job_create(2, ROCE, 2);
    fake_cut(port_of(job, 1, 0), FAKE_DROPS);
    job_finish(job, HASTY, use_a_late_port);
}

static void lose_the_only_rail(struct rank *rank)
{
    warm_up(rank, 1, 2);
    BETWEEN_CALLS(rank, fake_cut(rank->host->devices->ports, FAKE_DOWN));
    exercise_on_tcp(rank);
    BETWEEN_CALLS(rank, fake_mend(rank->host->devices->ports));
    await_use(rank, 0);
    REPEAT_UNTIL(rank, fab_comm_last_transports(rank->world) == FAB_TRANSPORT_VERBS,
                 sum_large(rank));
}

SCENARIO(tcp_takes_over_and_hands_back)
{
    job_finish(job_create(2, ROCE, 1), HASTY "transport=verbs,tcp", lose_the_only_rail);
    REQUIRE(was_logged("warning: falling back to TCP for rank"));
}

static void lose_every_path(struct rank *rank)
{
    const enum fake_fault *fault = rank->job->context;
    warm_up(rank, 2, 2);
    for (int rail = 0; rail < 2; rail++)
        BETWEEN_CALLS(rank, fake_cut(rank->host->devices[rail].ports, *fault));
    REQUIRE(try_sum(rank, rank->registered, BUFFER_BYTES) == FAB_ERR_PEER);
    watch(rank, rank->registered, true);
    REQUIRE_WORDS(fab_last_error(), rank->index == 1 ? "on host" : "host1");
    REQUIRE_WORDS(fab_last_error(), "fake0:1");
    meet(rank);
    for (int rail = 0; rail < 2; rail++)
        fake_mend(rank->host->devices[rail].ports);
}

SCENARIO(with_no_path_each_rank_names_host_and_port)
{
    static const enum fake_fault faults[] = {FAKE_DOWN, FAKE_DROPS, FAKE_DEAF, FAKE_HOLDS};
    for (size_t i = 0; i < FAB_LENGTH(faults); i++) {
        struct job *job = job_create(2 + i % 3, i % 2 ? INFINIBAND : ROCE, 2);
        job->context = &faults[i];
        job_finish(job, HASTY, lose_every_path);
    }
}

static void survive(struct rank *rank)
{
    void (*const *upset)(struct fake_port * port) = rank->job->context;
    warm_up(rank, 1, 2);
    for (int times = 0; times < 2; times++) {
        BETWEEN_CALLS(rank, (*upset)(rank->host->devices->ports));
        exercise_on_verbs(rank);
    }
}

/* There is one rail and no TCP, so the job goes on only if the rail is put right. */
#define SURVIVES(name, link_layer, action)                                                         \
    static void upset_##name(struct fake_port *port)                                               \
    {                                                                                              \
        (action);                                                                                  \
    }                                                                                              \
    SCENARIO(name)                                                                                 \
    {                                                                                              \
        struct job *job = job_create(2, link_layer, 1);                                            \
        job->context = &(void (*)(struct fake_port *)){upset_##name};                              \
        job_finish(job, HASTY, survive);                                                           \
    }

SURVIVES(a_new_lid_is_followed, INFINIBAND, fake_change_lid(port, port->facts.lid + 1))
SURVIVES(a_moved_pkey_is_followed, INFINIBAND, fake_swap_pkeys(port, 0, 2))
SURVIVES(a_moved_gid_is_followed, ROCE,
         port->gids[3].gid_type ? fake_move_gid(port, 3, 8) : fake_move_gid(port, 8, 3))
SURVIVES(an_overrun_completion_queue_is_replaced, ROCE, fake_overrun_completions(port->device))

static void flap(struct rank *rank)
{
    struct fake_port *port = rank->host->devices->ports;
    warm_up(rank, 1, 2);
    BETWEEN_CALLS(rank, (fake_cut(port, FAKE_DOWN), fake_mend(port)));
    REPEAT_UNTIL(rank, was_logged("reports: port active"), sum_large(rank));
    exercise_on_verbs(rank);
    REQUIRE(flows_from(port) == 2);
}

SCENARIO(a_port_error_alone_ends_no_path)
{
    job_finish(job_create(2, ROCE, 1), "log=info", flap);
    REQUIRE(!was_logged("warning"));
}

static void lose_a_device(struct rank *rank)
{
    warm_up(rank, 2, 2);
    sum_large(rank);
    BETWEEN_CALLS(rank, fake_kill(rank->host->devices));
    exercise_on_verbs(rank);
    BETWEEN_CALLS(rank, fake_revive(rank->host->devices));
    await_use(rank, 0);
}

SCENARIO(a_device_dies_and_is_reset)
{
    job_finish(job_create(2, ROCE, 2), HASTY, lose_a_device);
}
