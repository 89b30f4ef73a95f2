/* Recursive doubling: at level k, groups of 2^k members swap their whole sums with the group next
 * to them. It takes the fewest rounds possible and many bytes, so it is for short vectors.
 *
 * Groups pair up exactly as in the rank tree. Where n is no power of two the last group is short,
 * and there are two remedies. Its members can each serve several partners, which keeps the order
 * but loads them. Or the surplus members can sit out as guests, at two more rounds.
 *
 *   allreduce, scan   log n (a + m b) */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/hypercube.h"
#include "coll/slicing.h"

/* The running sum. It is in flight while the next one forms, so the two cannot share a place. */
struct relay {
    struct fab_area sum, spare[2];
    bool in_output;
    int turn;
};

static struct relay relay_start(const struct fab_task *task)
{
    struct relay relay = {task->in, .in_output = task->in_place};
    for (int i = 0; i < 2; i++)
        relay.spare[i] = fab_scratch(task, 0, task->segments);
    return relay;
}

/* Moves on to the place of the next sum, and returns the place of the present one. */
static struct fab_area relay_advance(const struct fab_task *task, struct relay *relay, bool last)
{
    struct fab_area present = relay->sum;
    relay->in_output = last && !relay->in_output;
    relay->sum = relay->in_output ? task->out : relay->spare[relay->turn++ % 2];
    return present;
}

static void relay_finish(const struct fab_task *task, const struct relay *relay)
{
    if (!relay->in_output)
        fab_add_move(task, 1, fab_local(fab_all_segments(task), relay->sum, task->out));
}

/* Adds `partner`'s sum to ours, and gives it ours if `mutual`. Returns where the old sum lies. */
static struct fab_area merge(const struct fab_task *task, struct relay *relay, int partner,
                             bool mutual, bool last)
{
    struct fab_span all = fab_all_segments(task);
    struct fab_walk peer = fab_member(task, partner);
    struct fab_area old = relay_advance(task, relay, last);
    fab_add_exchange(task, 1, mutual ? fab_to(peer, all, old) : (struct fab_move){0},
                     fab_reducing(fab_from(peer, all, relay->sum), old, task->me < partner));
    return old;
}

static void build_serving(const struct fab_task *task)
{
    struct relay relay = relay_start(task);
    for (int half = 1; half < task->size; half *= 2) {
        int lower = task->me & -(2 * half), upper = lower + half, index = task->me % half;
        if (upper >= task->size)
            continue;
        int servers = (int)fab_min(task->size - upper, half);
        bool last = 2 * half >= task->size;
        if (task->me < upper) {
            merge(task, &relay, upper + index % servers, index < servers, last);
            continue;
        }
        struct fab_area old = merge(task, &relay, lower + index, true, last);
        fab_add_send(task, (half - 1 - index) / servers,
                     fab_to(fab_members(task, lower + index + servers, servers),
                            fab_all_segments(task), old));
    }
    relay_finish(task, &relay);
}

static void build_with_guests(const struct fab_task *task)
{
    struct fab_hypercube cube = fab_hypercube_for(task);
    if (cube.is_guest) {
        fab_hypercube_visit(task);
        return;
    }

    struct relay relay = relay_start(task);
    if (cube.has_guest) {
        relay_advance(task, &relay, false);
        fab_hypercube_welcome(task, relay.sum);
    }
    for (int bit = 1; bit < cube.corners; bit *= 2)
        merge(task, &relay, fab_hypercube_member(&cube, cube.corner ^ bit), true,
              2 * bit == cube.corners);
    relay_finish(task, &relay);
    if (cube.has_guest)
        fab_add_send(task, 1,
                     fab_to(fab_member(task, task->me + 1), fab_all_segments(task), task->out));
}

/* The prefix grows by each lower group's sum, nearest first: the rank tree of the ranks so far.
 * A short group's sum may be incomplete, but only sums of lower, whole groups are ever used. */
static void build_scan(const struct fab_task *task)
{
    struct fab_span all = fab_all_segments(task);
    struct fab_area sum = fab_scratch(task, 0, task->segments);
    struct fab_area theirs = fab_scratch(task, 0, task->segments);
    bool has_prefix = task->problem->collective == FAB_SCAN;

    fab_add_move(task, 1, fab_local(all, task->in, sum));
    if (has_prefix && task->me == 0)
        fab_add_lone_fold(task, all, task->in);
    else if (has_prefix)
        fab_add_pass_through(task, all);
    for (int bit = 1; bit < task->size; bit *= 2) {
        int partner = task->me ^ bit;
        if (partner >= task->size)
            continue;
        struct fab_walk peer = fab_member(task, partner);
        fab_add_exchange(task, 1, fab_to(peer, all, sum), fab_from(peer, all, theirs));
        if (2 * bit < task->size)
            fab_add_move(task, 1,
                         fab_reducing(fab_local(all, theirs, sum), sum, task->me < partner));
        if (partner > task->me)
            continue;
        struct fab_move extend = fab_local(all, theirs, task->out);
        if (!has_prefix && task->me == 1)
            fab_add_lone_fold(task, all, theirs);
        else
            fab_add_move(task, 1, has_prefix ? fab_reducing(extend, task->out, false) : extend);
        has_prefix = true;
    }
}

/* It reduces all that it receives, and a ring only half. That tells most on crowded cores. */
static fab_cost cost_of(const struct fab_problem *problem, uint64_t hops, uint64_t messages,
                        uint64_t all_messages)
{
    uint64_t bytes = fab_cost_total_bytes(problem);
    uint64_t mean = all_messages * bytes / fab_problem_members(problem);
    return fab_cost_on_links(
        problem, (struct fab_effort){hops, messages, messages * (bytes + bytes / 16),
                                     .all_messages = all_messages, .mean_bytes = mean + mean / 8});
}

static fab_cost cost_serving(const struct fab_problem *problem)
{
    int size = fab_problem_members(problem);
    uint64_t messages = 0, all_messages = 0;
    for (int half = 1; half < size; half *= 2) {
        int servers = size % (2 * half) - half;
        messages += servers > 0 ? fab_divide_up(half, servers) : 1;
        all_messages += servers > 0 ? size : size - size % (2 * half);
    }
    return cost_of(problem, fab_cost_depth(problem), messages, all_messages);
}

static fab_cost cost_with_guests(const struct fab_problem *problem)
{
    int members = fab_problem_members(problem), corners = fab_hypercube_corners(members);
    uint64_t levels = fab_log2_floor(corners), guests = members - corners;
    uint64_t rounds = levels + (guests ? 2 : 0);
    return cost_of(problem, rounds, rounds, levels * corners + 2 * guests);
}

static fab_cost cost_scan(const struct fab_problem *problem)
{
    uint64_t rounds = fab_cost_depth(problem);
    return cost_of(problem, rounds, rounds, rounds * fab_problem_members(problem));
}

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_serving, cost_serving, FAB_KEEPS_ORDER, .chunk = fab_chunk_for_rounds},
    {FAB_ALLREDUCE, build_with_guests, cost_with_guests, .chunk = fab_chunk_for_rounds},
    {FAB_SCAN, build_scan, cost_scan, .traits = FAB_KEEPS_ORDER},
    {FAB_EXSCAN, build_scan, cost_scan, .traits = FAB_KEEPS_ORDER},
};

const struct fab_algorithm fab_doubling = {"doubling", methods, FAB_LENGTH(methods)};
