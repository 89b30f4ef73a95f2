/* Ring: every member talks only to its two neighbours.
 *
 * In a reduce-scatter each segment goes once round the ring, gathering contributions, and ends at
 * its owner. In an allgather it goes round from its owner. An allreduce is one and then the other.
 * Broadcast and reduce use the ring as a chain, with the slices following each other along it.
 *
 * It sends the fewest bytes possible, and in host order it crosses each host's link once. Segments
 * start at different members, so it cannot keep the rank tree's order.
 *
 *   allgather, reduce-scatter   (n-1) a + (n-1)/n m b
 *   allreduce                   twice that
 *   broadcast, reduce           (n-1) (a + chunk b) + (m - chunk) b */
#include "coll/algorithms/algorithms.h"
#include "coll/slicing.h"

/* Where `work` has no place for each segment, rounds take turns at its rows. */
static struct fab_area work_in_round(struct fab_area work, int round)
{
    return work.packed ? fab_rows(work, round, 1) : work;
}

/* In round r, partial segment me-1-r leaves and me-2-r arrives. */
static void reduce_around(const struct fab_task *task, struct fab_area work)
{
    int me = task->me, last = task->size - 2;
    struct fab_walk next = fab_member(task, me + 1), previous = fab_member(task, me - 1);

    /* The first round sends the input and the last writes the output, so they stand apart. */
    for (int round = 0, rounds; round <= last; round += rounds) {
        rounds = round == 0 || round == last ? 1 : last - 1;
        struct fab_area from = round == 0 ? task->in : work_in_round(work, round - 1);
        struct fab_area into = round == last ? task->out : work_in_round(work, round);
        struct fab_move receive =
            fab_from(previous, fab_each_segment(task, me - 2 - round, -1), into);
        fab_add_rounds(task, rounds, fab_to(next, fab_each_segment(task, me - 1 - round, -1), from),
                       fab_reducing(receive, task->in, false));
    }
}

static void gather_around(const struct fab_task *task)
{
    int me = task->me;
    fab_add_rounds(
        task, task->size - 1,
        fab_to(fab_member(task, me + 1), fab_each_segment(task, me, -1), task->out),
        fab_from(fab_member(task, me - 1), fab_each_segment(task, me - 1, -1), task->out));
}

static void build_reduce_scatter(const struct fab_task *task)
{
    reduce_around(task, fab_scratch_rows(task, 2));
}

static void build_allgather(const struct fab_task *task)
{
    fab_add_pass_through(task, fab_segments(task, task->me, 1));
    gather_around(task);
}

static void build_allreduce(const struct fab_task *task)
{
    reduce_around(task, task->out);
    gather_around(task);
}

static void build_broadcast(const struct fab_task *task)
{
    struct fab_span all = fab_all_segments(task);
    struct fab_walk next = fab_member(task, task->me + 1);
    if (task->me != task->root)
        fab_add_receive(task, 1, fab_from(fab_member(task, task->me - 1), all, task->out));
    if (next.first != task->root)
        fab_add_send(task, 1, fab_to(next, all, task->out));
}

static void build_reduce(const struct fab_task *task)
{
    struct fab_span all = fab_all_segments(task);
    struct fab_walk previous = fab_member(task, task->me - 1);
    bool first = previous.first == task->root;
    if (!first)
        fab_add_receive(task, 1, fab_reducing(fab_from(previous, all, task->out), task->in, false));
    if (task->me != task->root)
        fab_add_send(task, 1,
                     fab_to(fab_member(task, task->me + 1), all, first ? task->in : task->out));
}

static fab_cost cost_around(const struct fab_problem *problem)
{
    uint64_t laps = problem->collective == FAB_ALLREDUCE ? 2 : 1;
    uint64_t rounds = laps * (fab_problem_members(problem) - 1);
    return fab_cost_on_links(
        problem,
        (struct fab_effort){rounds, rounds, rounds * fab_cost_share_bytes(problem),
                            .neighbourly = true, .one_way = fab_problem_members(problem) > 2});
}

static fab_cost cost_along(const struct fab_problem *problem)
{
    uint64_t links = fab_problem_members(problem) - 1, bytes = fab_cost_total_bytes(problem);
    uint64_t chunk = fab_min(bytes, FAB_CHUNK_BYTES);
    return fab_cost_on_links(
        problem, (struct fab_effort){links, links, links * chunk + bytes - chunk, 1, links,
                                     fab_cost_mean_in_tree(problem, bytes), .neighbourly = true});
}

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_allreduce, cost_around, .segments = fab_problem_members,
     .chunk = fab_chunk_for_rounds},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost_around, .traits = FAB_TAKES_UNEVEN},
    {FAB_ALLGATHER, build_allgather, cost_around, FAB_TAKES_UNEVEN, .chunk = fab_chunk_for_rounds},
    {FAB_BROADCAST, build_broadcast, .cost = cost_along},
    {FAB_REDUCE, build_reduce, .cost = cost_along},
};

const struct fab_algorithm fab_ring = {"ring", methods, FAB_LENGTH(methods)};
