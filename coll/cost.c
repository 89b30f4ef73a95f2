#include "coll/cost.h"

#include "base/integer.h"

/* Orders of magnitude are what the choice needs; `fabbench tune` replaces them by measurement. */
struct medium {
    uint64_t hop_ns, message_ns;
    uint64_t wire_ps, cpu_ps; /* for a byte */
};

static const struct medium board = {300, 25, 0, 60};
static const struct medium shm = {450, 120, 0, 300};
static const struct medium verbs = {2000, 250, 80, 250};
static const struct medium tcp = {15000, 5000, 800, 400};

/* TCP between containers on one machine. The sender's core takes a message all the way, so a hop is
 * only a turn at the core. Such interfaces claim a rate that they do not have, so only a limit
 * below it counts. */
static const struct medium tcp_in_kernel = {9000, 12000, 0, 500};
enum { VIRTUAL_MEGABITS = 10000 };

/* What else makes packets there: the kernel's cutting up a long message, each further fragment and
 * its answer, answers and credit that no data carries back, and the calls and answers of pacing. */
enum { PACKET_NS = 10000, FRAGMENT_NS = 18000, ONE_WAY_NS = 8000, PACED_NS = 50000 };
#define PACKET_BYTES   (61 * FAB_KIB)
#define FRAGMENT_BYTES (128 * FAB_KIB)

/* What a byte costs more among hosts if its sender and receiver have different cores. */
enum { CROSSING_PS = 450 };

/* What it costs to hand a core to another rank. */
enum { SWITCH_NS = 2000 };

/* No choice changes above this size or below this rate, and within them no product overflows. */
#define BYTES_MAX (UINT64_C(1) << 32)
enum { MEGABITS_LEAST = 10 };

static uint64_t or_else(uint64_t value, uint64_t fallback)
{
    return value ? value : fallback;
}

static uint64_t messages_of_all(struct fab_effort effort, uint64_t ranks)
{
    return or_else(effort.all_messages, ranks * effort.messages);
}

/* In two parts, so that a slow wire's product does not overflow. */
static fab_cost time_for(uint64_t bytes, uint64_t byte_ps)
{
    return bytes / 1000 * byte_ps + bytes % 1000 * byte_ps / 1000;
}

static struct medium at_its_rate(struct medium medium, const struct fab_problem *problem)
{
    if (problem->machine.tcp_megabits > 0 && problem->layout->hosts > 1)
        medium.wire_ps = 8000000 / fab_max(problem->machine.tcp_megabits, MEGABITS_LEAST);
    return medium;
}

static uint64_t wire_users(const struct fab_problem *problem, struct fab_effort effort)
{
    bool alone = effort.neighbourly || problem->among_hosts || problem->layout->hosts == 1;
    return alone ? 1 : problem->layout->most_local;
}

static fab_cost cost_in(const struct medium *medium, const struct fab_problem *problem,
                        struct fab_effort effort, uint64_t ranks)
{
    if (effort.paced)
        effort.all_messages = 2 * messages_of_all(effort, ranks);
    uint64_t byte_ps = fab_max(medium->cpu_ps, medium->wire_ps * wire_users(problem, effort));
    fab_cost path = effort.hops * medium->hop_ns + effort.messages * medium->message_ns +
                    time_for(effort.bytes, byte_ps);
    if (problem->machine.crowding <= 1)
        return path;

    fab_cost one_rank = or_else(effort.mean_hops, effort.hops) * SWITCH_NS +
                        messages_of_all(effort, ranks) * medium->message_ns / ranks +
                        time_for(or_else(effort.mean_bytes, effort.bytes), medium->cpu_ps);
    uint64_t idlers = problem->among_hosts ? problem->layout->most_local : 1;
    return path + one_rank * problem->machine.crowding / idlers;
}

/* Ranks are dealt to the cores in turn, so a column keeps to one only if hosts fill the rounds. */
static bool columns_cross_cores(const struct fab_problem *problem, uint64_t cores)
{
    return fab_problem_columns(problem) > 1 && problem->layout->most_local % cores != 0;
}

/* The time of the busiest core. Ranks with unequal work are dealt out so that it evens out. */
static fab_cost work_in_kernel(const struct fab_problem *problem, struct fab_effort effort)
{
    const struct medium *medium = &tcp_in_kernel;
    uint64_t members = fab_problem_members(problem), columns = fab_problem_columns(problem);
    uint64_t messages = messages_of_all(effort, members);
    uint64_t waits = fab_min(members * or_else(effort.mean_hops, effort.hops), messages);
    uint64_t bytes = or_else(effort.mean_bytes, effort.bytes);
    uint64_t in_firsts = fab_min(bytes, columns * messages * FRAGMENT_BYTES / members);
    uint64_t cuts = bytes * members / fab_max(columns * messages, 1) / PACKET_BYTES;
    uint64_t message_ns = medium->message_ns + cuts * PACKET_NS +
                          (effort.one_way ? ONE_WAY_NS : 0) + (effort.paced ? PACED_NS : 0);
    uint64_t crowding = fab_max(problem->machine.crowding, 1);
    uint64_t cores = fab_divide_up(problem->layout->size, crowding);
    uint64_t byte_ps = medium->cpu_ps + (columns_cross_cores(problem, cores) ? CROSSING_PS : 0);
    fab_cost one_member = columns * (waits * medium->hop_ns + messages * message_ns) / members +
                          (bytes - in_firsts) * FRAGMENT_NS / FRAGMENT_BYTES +
                          time_for(bytes, byte_ps);

    if (problem->among_hosts || messages < members * effort.messages)
        return one_member * members / cores;
    return one_member * crowding;
}

/* The kernel's costs were fitted as ratios, and are longer than real times. A wire's is real, so it
 * is stretched to match. */
static fab_cost limit_in_kernel(const struct fab_problem *problem, struct fab_effort effort)
{
    if (problem->machine.tcp_megabits >= VIRTUAL_MEGABITS)
        return 0;
    uint64_t byte_ps = at_its_rate(tcp_in_kernel, problem).wire_ps * wire_users(problem, effort);
    return time_for(or_else(effort.port_bytes, effort.bytes), byte_ps * 7 / 4);
}

/* The cores and the wires work at once. The longest path counts besides, with both ends of each
 * message and some waiting for a core, since cores stand idle where few ranks have work. */
static fab_cost cost_in_kernel(const struct fab_problem *problem, struct fab_effort effort)
{
    const struct medium *medium = &tcp_in_kernel;
    uint64_t messages = or_else(effort.serial_messages, effort.messages);
    uint64_t bytes = or_else(effort.serial_bytes, effort.bytes) / fab_problem_columns(problem);
    return fab_max(work_in_kernel(problem, effort), limit_in_kernel(problem, effort)) +
           messages * medium->message_ns * 5 / 2 + time_for(bytes, medium->cpu_ps) * 11 / 10;
}

/* Short of all, some do if a core is more crowded than any one host could make it. */
static bool hosts_share_kernel(const struct fab_problem *problem)
{
    return problem->layout->hosts > 1 &&
           (problem->machine.one_kernel || problem->machine.crowding > problem->layout->most_local);
}

fab_cost fab_cost_on_links(const struct fab_problem *problem, struct fab_effort effort)
{
    const struct fab_layout *layout = problem->layout;
    if (layout->hosts == 1 && problem->machine.shared_memory)
        return cost_in(&shm, problem, effort, fab_problem_members(problem));
    /* An aggregator's work is no rank's, so that sum would leave it out. */
    if (!problem->machine.verbs && hosts_share_kernel(problem) && problem->aggregation.trees == 0)
        return cost_in_kernel(problem, effort);
    struct medium medium = problem->machine.verbs ? verbs : at_its_rate(tcp, problem);
    return cost_in(&medium, problem, effort, fab_problem_members(problem));
}

fab_cost fab_cost_on_board(const struct fab_problem *problem, struct fab_effort effort)
{
    /* The rows of so many ranks do not fit in the TLB. */
    if (problem->layout->most_local > 128)
        effort.messages *= 4;
    /* Waits that only some ranks have are not hidden by the others' turns at a crowded core. */
    uint64_t turns =
        problem->machine.crowding > 1 ? effort.hops - or_else(effort.mean_hops, effort.hops) : 0;
    return cost_in(&board, problem, effort, problem->layout->most_local) + turns * SWITCH_NS;
}

uint64_t fab_cost_total_bytes(const struct fab_problem *problem)
{
    uint64_t blocks = fab_collective_is_vector(problem->collective) ? 1 : problem->layout->size;
    return fab_min(fab_min(problem->bytes, BYTES_MAX) * blocks, BYTES_MAX);
}

uint64_t fab_cost_share_bytes(const struct fab_problem *problem)
{
    return fab_cost_total_bytes(problem) / fab_problem_members(problem);
}

uint64_t fab_cost_mean_in_tree(const struct fab_problem *problem, uint64_t bytes)
{
    return bytes - bytes / fab_problem_members(problem);
}

uint64_t fab_cost_depth(const struct fab_problem *problem)
{
    return fab_log2_ceil(fab_problem_members(problem));
}
