/* How bulk is shared out over rails and flows. Only shares are judged, never times. */
#include "runtime/link/verbs/verbs.h"
#include "tests/fake/job.h"

#include <math.h>

#define SLOW 8e6
#define MUCH (8 * FAB_MIB)

static void sum_much(struct rank *rank)
{
    size_t bytes = *(const size_t *)rank->job->context;
    uint32_t *buffer = malloc(bytes);
    REQUIRE(buffer);
    for (size_t done = 0; done < MUCH; done += bytes)
        sum(rank, buffer, bytes);
    free(buffer);
}

/* While the machine is too busy to keep the wires full, any share is as good as another. So shares
 * are measured again and again, until one is right on both ranks. */
#define AWAIT_SHARE(rank, measure, fair, margin)                                                   \
    REPEAT_UNTIL(rank, fabs(measure(rank) - (fair)) < (margin), (void)0)

static double first_rails_share(struct rank *rank)
{
    const struct fake_port *a = rank->host->devices[0].ports, *b = rank->host->devices[1].ports;
    uint64_t before_a = bytes_sent(a), before_b = bytes_sent(b);
    sum_much(rank);
    double on_a = (double)(bytes_sent(a) - before_a), on_b = (double)(bytes_sent(b) - before_b);
    printf("# %s sent %.3f on its first rail\n", rank->host->name, on_a / (on_a + on_b));
    return on_a / (on_a + on_b);
}

static void share_between_rails(struct rank *rank)
{
    double a = rank->host->devices[0].ports->pace.bytes_per_second,
           b = rank->host->devices[1].ports->pace.bytes_per_second;
    warm_up(rank, 2, 2);
    AWAIT_SHARE(rank, first_rails_share, a / (a + b), 0.04);
}

static void run_on_rails(double a, double b, size_t call_bytes, void (*body)(struct rank *rank))
{
    struct job *job = job_create(2, ROCE, 2);
    job->context = &call_bytes;
    EACH_HOST (host, job) {
        host->devices[0].ports->pace.bytes_per_second = a * SLOW;
        host->devices[1].ports->pace.bytes_per_second = b * SLOW;
    }
    job_finish(job, "", body);
}

SCENARIO(rails_carry_in_proportion_to_their_speed)
{
    run_on_rails(2, 2, MUCH, share_between_rails);
    run_on_rails(1, 3, MUCH, share_between_rails);
    run_on_rails(3.5, 0.5, MUCH, share_between_rails);
}

static void keep_sharing(struct rank *rank)
{
    warm_up(rank, 2, 2);
    sum_much(rank);
    sum_much(rank);
    AWAIT_SHARE(rank, first_rails_share, 0.25, 0.08);
}

/* If answers wait behind bulk, each rank comes to crowd the rail that the other shuns. */
SCENARIO(traffic_both_ways_does_not_part_the_ranks)
{
    run_on_rails(1, 3, FAB_MIB, keep_sharing);
}

static void use_unlike_rails(struct rank *rank)
{
    REPEAT_UNTIL(rank, bytes_sent(rank->host->devices[0].ports) > BUFFER_BYTES / 2,
                 sum(rank, rank->plain, BUFFER_BYTES));
    REQUIRE(bytes_sent(rank->host->devices[1].ports) > BUFFER_BYTES / 2);
}

SCENARIO(a_port_that_reports_less_speed_is_used_too)
{
    struct job *job = job_create(2, ROCE, 2);
    EACH_HOST (host, job) {
        host->devices[0].ports->facts.active_width = 1;
        host->devices[0].ports->pace.bytes_per_second = SLOW;
        host->devices[1].ports->pace.bytes_per_second = 4 * SLOW;
    }
    job_finish(job, "", use_unlike_rails);
}

/* Gives the first of the port's four flows a quarter of the others' speed, and returns the bytes
 * that it has carried. */
static uint64_t congest(const struct fake_port *port)
{
    FAKE_LOCK(port->device->host->fabric);
    struct fake_flow *slow = NULL;
    fab_list_each (node, &locked->flows) {
        struct fake_flow *flow = FAKE_FLOW(node);
        if (flow->from != port || !flow->open)
            continue;
        flow->pace.bytes_per_second = slow ? SLOW : SLOW / 4;
        slow = slow ? slow : flow;
    }
    REQUIRE(slow);
    return slow->bytes;
}

static double slow_flows_share(struct rank *rank)
{
    const struct fake_port *port = rank->host->devices->ports;
    uint64_t slow_before = congest(port), before = bytes_sent(port);
    sum_much(rank);
    double share = (double)(congest(port) - slow_before) / (double)(bytes_sent(port) - before);
    printf("# %s sent %.3f on its slow flow\n", rank->host->name, share);
    return share;
}

static void share_between_flows(struct rank *rank)
{
    warm_up(rank, 1, 4);
    AWAIT_SHARE(rank, slow_flows_share, 1.0 / 13, 0.04);
}

SCENARIO(a_slow_flow_gets_less)
{
    struct job *job = job_create(2, ROCE, 1);
    job->context = &(size_t){MUCH};
    job_finish(job, "queue_pairs=4", share_between_flows);
}

static void use_eight_flows(struct rank *rank)
{
    warm_up(rank, 2, 8);
    exercise_on_verbs(rank);
    REQUIRE(flows_from(rank->host->devices->ports) == 8);
}

static uint16_t source_port(const struct fake_flow *flow)
{
    return ibv_flow_label_to_udp_sport(flow->attributes.ah_attr.grh.flow_label);
}

/* Switches hash the UDP source port, which the label gives. */
SCENARIO(each_pair_has_its_own_flow_label)
{
    struct job *job = job_create(2, ROCE, 2);
    job_run(job, "queue_pairs=8", use_eight_flows);
    fab_list_each (node, &job->fabric->flows)
        for (struct fab_list *other = node->next; other != &job->fabric->flows; other = other->next)
            REQUIRE(FAKE_FLOW(node)->from != FAKE_FLOW(other)->from || !FAKE_FLOW(node)->bytes ||
                    !FAKE_FLOW(other)->bytes ||
                    source_port(FAKE_FLOW(node)) != source_port(FAKE_FLOW(other)));
    job_close(job);
}

static int most_flows(const struct job *job)
{
    int most = 0;
    for (int host = 0; host < job->size; host++) {
        int flows = 0;
        for (int rail = 0; rail < FAB_PORTS_MAX; rail++)
            flows += flows_from(port_of(job, host, rail));
        most = (int)fab_max(most, flows);
    }
    return most;
}

static void want_too_many_paths(struct rank *rank)
{
    int peers = rank->job->size - 1;
    REPEAT_UNTIL(rank, most_flows(rank->job) > FAB_EXTRA_PATHS_MAX * 3 / 4,
                 gather_all(rank, rank->plain, 6 * 128 * FAB_KIB));
    for (int round = 0; round < 8; round++)
        gather_all(rank, rank->plain, 6 * 128 * FAB_KIB);
    REQUIRE_WITHIN(most_flows(rank->job), peers, FAB_EXTRA_PATHS_MAX + 2 * peers);
    REQUIRE(!was_logged("warning"));
}

/* Each rank could open 5 x 8 x 8 paths. A peer that has none yet always gets one. */
SCENARIO(paths_beyond_the_budget_are_not_opened)
{
    job_finish(job_create(6, ROCE, FAB_PORTS_MAX), "queue_pairs=8 algo=pairwise",
               want_too_many_paths);
}
