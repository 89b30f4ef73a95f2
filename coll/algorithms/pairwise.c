/* Pairwise: every block goes straight to the member that needs it.
 *
 * In turn k a member sends to the one k ahead and receives from the one k behind, so no link has
 * two senders. No turn need wait for another; on a network, slicing.h says how far they may drift.
 * To reduce, the owner of a segment collects everyone's contribution and folds them at once: as few
 * bytes as a ring, in the rank tree's order, and with one rounding. The price is a connection to
 * every member.
 *
 *   alltoall, allgather, reduce-scatter, gather, scatter   a + (n-1) messages + (n-1)/n m b
 *   allreduce, reduce                                      twice that */
#include "coll/algorithms/algorithms.h"
#include "coll/slicing.h"

static struct fab_walk ahead(const struct fab_task *task)
{
    return fab_members(task, task->me + 1, 1);
}

static struct fab_walk behind(const struct fab_task *task)
{
    return fab_members(task, task->me - 1, -1);
}

static struct fab_span own_segment(const struct fab_task *task)
{
    return fab_segments(task, task->me, 1);
}

/* Sends each member its segment of `from`. */
static struct fab_move deal(const struct fab_task *task, struct fab_area from)
{
    return fab_to(ahead(task), fab_each_segment(task, task->me + 1, 1), from);
}

/* Receives each member's segment. */
static struct fab_move collect(const struct fab_task *task)
{
    return fab_from(behind(task), fab_each_segment(task, task->me - 1, -1), task->out);
}

static void keep_own_segment(const struct fab_task *task)
{
    struct fab_move copy = fab_local(own_segment(task), task->in, task->out);
    if (!task->in_place)
        fab_add_step(task, (struct fab_step){FAB_MOVE, 1, .independent = true, .move = copy});
}

/* Of two members, each has only one sender. */
static bool has_fan_in(const struct fab_problem *problem)
{
    return fab_problem_members(problem) > 2;
}

static void note_fan_in(const struct fab_task *task)
{
    if (has_fan_in(task->problem))
        task->plan->fan_in = task->size * fab_problem_columns(task->problem);
}

static void build_alltoall(const struct fab_task *task)
{
    struct fab_area from = task->in;
    note_fan_in(task);
    if (task->in_place) {
        from = fab_scratch(task, task->me + 1, task->size - 1);
        fab_add_move(task, 1,
                     fab_local(fab_segments(task, task->me + 1, task->size - 1), task->in, from));
    }
    fab_add_exchange(task, task->size - 1, deal(task, from), collect(task));
    keep_own_segment(task);
}

static void build_allgather(const struct fab_task *task)
{
    note_fan_in(task);
    fab_add_exchange(task, task->size - 1, fab_to(ahead(task), own_segment(task), task->in),
                     collect(task));
    keep_own_segment(task);
}

static void build_gather(const struct fab_task *task)
{
    note_fan_in(task);
    if (task->me == task->root) {
        fab_add_receive(task, task->size - 1, collect(task));
        keep_own_segment(task);
    } else {
        fab_add_send(task, 1, fab_to(fab_member(task, task->root), own_segment(task), task->in));
    }
}

static void build_scatter(const struct fab_task *task)
{
    if (task->me == task->root) {
        fab_add_send(task, task->size - 1, deal(task, task->in));
        keep_own_segment(task);
    } else {
        fab_add_receive(task, 1,
                        fab_from(fab_member(task, task->root), own_segment(task), task->out));
    }
}

static void build_reduce_scatter(const struct fab_task *task)
{
    struct fab_area rows = fab_scratch_rows(task, task->size);
    note_fan_in(task);
    fab_add_exchange(task, task->size - 1, deal(task, task->in),
                     fab_from(behind(task), own_segment(task), fab_rows(rows, task->me - 1, -1)));
    fab_add_fold(task, own_segment(task), rows, task->size, task->out, FAB_NO_AREA);
}

static void build_reduction(const struct fab_task *task)
{
    struct fab_task results = *task;
    results.in = task->out;
    results.in_place = true;

    build_reduce_scatter(task);
    if (task->problem->collective == FAB_ALLREDUCE)
        build_allgather(&results);
    else
        build_gather(&results);
}

static fab_cost cost(const struct fab_problem *problem)
{
    uint64_t passes = fab_collective_is_vector(problem->collective) ? 2 : 1;
    uint64_t messages = passes * (fab_problem_members(problem) - 1);
    uint64_t share = fab_cost_share_bytes(problem);
    struct fab_effort effort = {passes, messages, .bytes = messages * share};

    /* What stays on the host costs about half. */
    if (problem->collective == FAB_ALLTOALL && !problem->among_hosts && problem->layout->hosts > 1)
        effort.bytes -= (problem->layout->fewest_local - 1) * share / 2;
    /* It sends one block over and over, from the cache. */
    if (problem->collective == FAB_ALLGATHER)
        effort.mean_bytes = effort.bytes - effort.bytes / 32;
    /* Where a ring moves as few bytes it is the safer choice: many flows get in each other's way.
     */
    effort.bytes += effort.bytes / 16;
    /* Each message then waits until the last has arrived, and for the call that follows. */
    if (has_fan_in(problem) && fab_bursts_are_paced(problem) &&
        fab_cost_total_bytes(problem) > FAB_BURST_BYTES) {
        effort.hops = 2 * messages;
        effort.paced = true;
    }
    if (problem->collective == FAB_GATHER || problem->collective == FAB_SCATTER)
        effort = (struct fab_effort){1,
                                     messages,
                                     messages * share,
                                     .mean_hops = 1,
                                     .all_messages = 2 * messages,
                                     .mean_bytes = fab_cost_mean_in_tree(problem, 2 * share),
                                     .neighbourly = true};
    return fab_cost_on_links(problem, effort);
}

/* Among hosts there is a row of scratch for each, as wide as the fullest. */
static fab_cost cost_reduce_scatter(const struct fab_problem *problem)
{
    const struct fab_layout *layout = problem->layout;
    bool lopsided = (int64_t)layout->hosts * layout->most_local >= 2 * layout->size;
    return problem->among_hosts && lopsided ? FAB_COST_NEVER : cost(problem);
}

#define FOLDS (FAB_KEEPS_ORDER | FAB_FOLDS_ONCE | FAB_HOLDS_ALL)

static const struct fab_method methods[] = {
    {FAB_ALLTOALL, build_alltoall, cost, .traits = FAB_TAKES_UNEVEN},
    {FAB_ALLGATHER, build_allgather, cost, .traits = FAB_TAKES_UNEVEN},
    {FAB_GATHER, build_gather, cost, .traits = FAB_TAKES_UNEVEN},
    {FAB_SCATTER, build_scatter, cost, .traits = FAB_TAKES_UNEVEN},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost_reduce_scatter,
     .traits = FAB_TAKES_UNEVEN | FOLDS},
    {FAB_ALLREDUCE, build_reduction, cost, FOLDS, .segments = fab_problem_members},
    {FAB_REDUCE, build_reduction, cost, FOLDS, .segments = fab_problem_members},
};

const struct fab_algorithm fab_pairwise = {"pairwise", methods, FAB_LENGTH(methods)};
