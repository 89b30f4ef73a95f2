/* Binomial tree: a member's children are 1, 2, 4, ... places after it, up to its distance from its
 * own parent. It sends the fewest messages in all, which suits short data and crowded cores.
 *
 * With member 0 on top it is the rank tree itself, so an ordered reduce goes there first.
 *
 *   broadcast, reduce   log n (a + m b)
 *   allreduce, barrier  twice that
 *   gather, scatter     log n a + (n-1)/n m b */
#include "coll/algorithms/algorithms.h"

struct node {
    bool top;
    int reach;   /* the parent is this far back; children are nearer than this ahead */
    int members; /* in the subtree, from this member on */
};

static struct node node_under(const struct fab_task *task, int top)
{
    int place = fab_wrap(task->me - top, task->size);
    int reach = place ? place & -place : 1 << fab_log2_ceil(task->size);
    return (struct node){place == 0, reach, (int)fab_min(reach, task->size - place)};
}

static void reduce_to(const struct fab_task *task, int top)
{
    struct node node = node_under(task, top);
    struct fab_span all = fab_all_segments(task);
    struct fab_area sum = task->in;
    for (int child = 1; child < node.members; child *= 2, sum = task->out) {
        struct fab_move receive = fab_from(fab_member(task, task->me + child), all, task->out);
        bool barrier = task->problem->collective == FAB_BARRIER;
        fab_add_receive(task, 1, barrier ? receive : fab_reducing(receive, sum, true));
    }
    if (!node.top)
        fab_add_send(task, 1, fab_to(fab_member(task, task->me - node.reach), all, sum));
}

static void build_broadcast(const struct fab_task *task)
{
    struct node node = node_under(task, task->root);
    struct fab_span all = fab_all_segments(task);
    if (!node.top)
        fab_add_receive(task, 1, fab_from(fab_member(task, task->me - node.reach), all, task->out));
    for (int child = node.reach / 2; child > 0; child /= 2)
        if (child < node.members)
            fab_add_send(task, 1, fab_to(fab_member(task, task->me + child), all, task->out));
}

static void build_reduce(const struct fab_task *task)
{
    int top = task->problem->ordered ? 0 : task->root;
    struct fab_span all = fab_all_segments(task);
    reduce_to(task, top);
    if (top != task->root && task->me == top)
        fab_add_send(task, 1, fab_to(fab_member(task, task->root), all, task->out));
    if (top != task->root && task->me == task->root)
        fab_add_receive(task, 1, fab_from(fab_member(task, top), all, task->out));
}

/* The root of a collective that has none is member 0. */
static void build_allreduce(const struct fab_task *task)
{
    reduce_to(task, task->root);
    build_broadcast(task);
}

static struct fab_span subtree(const struct fab_task *task, struct node node, int child)
{
    return fab_segments(task, task->me + child, (int)fab_min(child, node.members - child));
}

static void build_gather(const struct fab_task *task)
{
    struct node node = node_under(task, task->root);
    struct fab_span own = fab_segments(task, task->me, 1);
    struct fab_area held = node.top ? task->out : task->in;
    if (node.top) {
        fab_add_pass_through(task, own);
    } else if (node.members > 1) {
        held = fab_scratch(task, task->me, node.members);
        fab_add_move(task, 1, fab_local(own, task->in, held));
    }
    for (int child = 1; child < node.members; child *= 2)
        fab_add_receive(
            task, 1,
            fab_from(fab_member(task, task->me + child), subtree(task, node, child), held));
    if (!node.top)
        fab_add_send(task, 1,
                     fab_to(fab_member(task, task->me - node.reach),
                            fab_segments(task, task->me, node.members), held));
}

static void build_scatter(const struct fab_task *task)
{
    struct node node = node_under(task, task->root);
    struct fab_span own = fab_segments(task, task->me, 1);
    struct fab_area held = task->in;
    if (!node.top) {
        held = node.members > 1 ? fab_scratch(task, task->me, node.members) : task->out;
        fab_add_receive(task, 1,
                        fab_from(fab_member(task, task->me - node.reach),
                                 fab_segments(task, task->me, node.members), held));
    }
    for (int child = node.reach / 2; child > 0; child /= 2)
        if (child < node.members)
            fab_add_send(
                task, 1,
                fab_to(fab_member(task, task->me + child), subtree(task, node, child), held));
    if (node.top)
        fab_add_pass_through(task, own);
    else if (node.members > 1)
        fab_add_move(task, 1, fab_local(own, held, task->out));
}

static fab_cost cost_vector(const struct fab_problem *problem)
{
    uint64_t passes = fab_collectives[problem->collective].rooted ? 1 : 2;
    uint64_t members = fab_problem_members(problem), bytes = fab_cost_total_bytes(problem);
    uint64_t at_top = passes * fab_cost_depth(problem);
    struct fab_effort effort = {
        .hops = passes * fab_log2_floor(members),
        .messages = at_top,
        .bytes = at_top * bytes,
        .mean_hops = passes,
        .all_messages = passes * (members - 1),
        .mean_bytes = fab_cost_mean_in_tree(problem, passes * bytes),
        .port_bytes = fab_cost_depth(problem) * bytes,
        .neighbourly = true,
    };
    return fab_cost_on_links(problem, effort);
}

static fab_cost cost_blocks(const struct fab_problem *problem)
{
    uint64_t hops = fab_cost_depth(problem), total = fab_cost_total_bytes(problem);
    return fab_cost_on_links(
        problem, (struct fab_effort){hops, hops, total + total / 8, 1,
                                     2 * (uint64_t)(fab_problem_members(problem) - 1),
                                     hops * fab_cost_share_bytes(problem), .neighbourly = true});
}

static const struct fab_method methods[] = {
    {FAB_BROADCAST, build_broadcast, .cost = cost_vector},
    {FAB_REDUCE, build_reduce, cost_vector, .traits = FAB_KEEPS_ORDER},
    {FAB_ALLREDUCE, build_allreduce, cost_vector, .traits = FAB_KEEPS_ORDER},
    {FAB_BARRIER, build_allreduce, .cost = cost_vector},
    {FAB_GATHER, build_gather, cost_blocks, .traits = FAB_HOLDS_ALL},
    {FAB_SCATTER, build_scatter, cost_blocks, .traits = FAB_HOLDS_ALL},
};

const struct fab_algorithm fab_binomial = {"binomial", methods, FAB_LENGTH(methods)};
