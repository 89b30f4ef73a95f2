/* Adapters with odd limits, or with something missing, and the rules on queues. */
#include "tests/fake/job.h"

#define EACH_DEVICE(device, job)                                                                   \
    EACH_HOST (host, job)                                                                          \
        for (struct fake_device * (device) = host->devices;                                        \
             (device) < host->devices + host->device_count; (device)++)

SCENARIO(inline_limits_are_found)
{
    static const uint32_t limits[][2] = {{0, 48}, {64, 101}, {216, 828}};
    for (size_t i = 0; i < FAB_LENGTH(limits); i++) {
        struct job *job = job_create(2, ROCE, 1);
        EACH_DEVICE (device, job)
            device->inline_max = limits[i][host->index];
        job_finish(job, "", exercise_on_verbs);
    }
}

SCENARIO(a_shared_receive_queue_is_optional)
{
    struct job *job = job_create(3, ROCE, 2);
    EACH_DEVICE (device, job)
        if (host->index > 0)
            device->facts.max_srq = 0;
    job_finish(job, "", exercise_on_verbs);
}

SCENARIO(short_queues_never_overflow)
{
    for (int shared = 0; shared < 2; shared++) {
        struct job *job = job_create(4, ROCE, 1);
        job->fabric->jitter = 100 * FAB_MICROSECOND;
        EACH_DEVICE (device, job) {
            device->facts.max_qp_wr = 4;
            device->facts.max_sge = 1;
            device->facts.max_cqe = 127;
            device->facts.max_srq = shared;
            device->facts.max_srq_wr = 3;
        }
        job_finish(job, "", exercise_on_verbs);
    }
}

SCENARIO(messages_keep_under_max_msg_sz)
{
    struct job *job = job_create(2, ROCE, 1);
    port_of(job, 0, 0)->facts.max_msg_sz = 2048;
    port_of(job, 1, 0)->facts.max_msg_sz = 16384;
    job_finish(job, "", exercise_on_verbs);
}

SCENARIO(write_with_immediate_is_not_needed)
{
    struct job *job = job_create(2, ROCE, 1);
    EACH_DEVICE (device, job)
        device->lacks_write_with_imm = true;
    job_finish(job, "", exercise_on_verbs);
}

SCENARIO(ece_is_agreed_where_both_have_it)
{
    static const uint32_t options[] = {0x7, 0xd, 0};
    struct job *job = job_create(3, ROCE, 1);
    EACH_DEVICE (device, job)
        device->ece = options[host->index];
    job_run(job, "", exercise_on_verbs);
    fab_list_each (node, &job->fabric->flows) {
        const struct fake_flow *flow = FAKE_FLOW(node);
        REQUIRE(flow->ece == (flow->from->device->ece & flow->to->device->ece));
    }
    job_close(job);
}

SCENARIO(pairs_may_overtake_each_other)
{
    for (int seed = 0; seed < (thorough ? 50 : 2); seed++) {
        struct job *job = job_create(3 + seed % 3, ROCE, 2);
        job->fabric->seed = seed;
        job->fabric->jitter = 500 * FAB_MICROSECOND;
        job_finish(job, "queue_pairs=3", exercise_on_verbs);
    }
}

static uint64_t not_ready_naks(struct fake_fabric *fabric)
{
    FAKE_LOCK(fabric);
    return fabric->not_ready_naks;
}

/* Far more short messages than there are receives, while their receiver computes. */
static void flood(struct rank *rank)
{
    enum { MESSAGES = 2000 };
    sum(rank, rank->plain, 4);
    if (rank->index == 1)
        AWAIT(not_ready_naks(rank->job->fabric) > 8);
    for (int tag = 0; tag < MESSAGES; tag++) {
        fab_envelope envelope = {.tag = tag};
        REQUIRE_OK(rank->index == 0
                       ? fab_send(rank->world, NULL, 0, FAB_U8, 1, tag, NULL)
                       : fab_recv(rank->world, NULL, 0, FAB_U8, 0, FAB_ANY_TAG, &envelope, NULL));
        REQUIRE(envelope.tag == tag);
    }
}

SCENARIO(a_busy_receiver_is_waited_for)
{
    job_finish(job_create(2, ROCE, 1), "", flood);
    REQUIRE(!was_logged("warning"));
}

/* Host 1 cannot use verbs. All agree on TCP, or if that is not allowed all say why. */
static void require_fall_back(void (*spoil)(struct fake_host *host), const char *why)
{
    for (int allowed = 0; allowed < 2; allowed++) {
        struct job *job = job_create(2, ROCE, 1);
        spoil(&job->fabric->hosts[1]);
        job->refusal = allowed ? NULL : why;
        job_finish(job, allowed ? "transport=verbs,tcp" : "", exercise_on_tcp);
    }
    REQUIRE(was_logged("fall back to TCP: host1 cannot use verbs") && was_logged(why));
}

#define FALLS_BACK(name, why, change)                                                              \
    static void spoil_##name(struct fake_host *host)                                               \
    {                                                                                              \
        (change);                                                                                  \
    }                                                                                              \
    SCENARIO(name)                                                                                 \
    {                                                                                              \
        require_fall_back(spoil_##name, why);                                                      \
    }

FALLS_BACK(no_device_means_tcp, "no RDMA device", host->device_count = 0)
FALLS_BACK(no_rc_means_tcp, "fake0:1 cannot create a reliable", host->devices->lacks_rc = true)
FALLS_BACK(iwarp_means_tcp, "fake0 is neither",
           host->devices->verbs.transport_type = IBV_TRANSPORT_IWARP)
FALLS_BACK(a_port_that_is_down_means_tcp, "fake0:1 is \"down\"",
           fake_cut(host->devices->ports, FAKE_DOWN))
FALLS_BACK(too_little_memlock_is_named, "(ulimit -l) for all ports is 64 KiB",
           host->memlock = 64 * FAB_KIB)

/* Debian's and systemd's usual limit holds one rail, but not all of them. */
SCENARIO(a_usual_memlock_is_enough)
{
    struct job *job = job_create(3, ROCE, 4);
    EACH_HOST (host, job)
        host->memlock = 8 * FAB_MIB;
    job_finish(job, "", exercise_on_verbs);
}

SCENARIO(fork_is_prepared_for_only_where_needed)
{
    struct job *job = job_create(2, ROCE, 1);
    job->fabric->hosts[1].fork_status = IBV_FORK_UNNEEDED;
    job_run(job, "", exercise_on_verbs);
    REQUIRE(job->fabric->hosts[0].fork_status == IBV_FORK_ENABLED);
    job_close(job);
}
