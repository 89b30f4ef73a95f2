/* Double binary tree (Sanders, Speck and Traeff): even slices take one binary tree and odd slices
 * another, in which the first one's leaves are the inner nodes. So every member sends and receives
 * about as much as in a ring, yet the depth is logarithmic. For middling vectors on many members.
 *
 * Nodes are numbered from 1 in order, which makes the odd ones leaves; the second tree is the
 * first moved along by one member. A root stands above trees made of the other members.
 *
 *   broadcast, reduce   log n (a + 2 chunk b) + m b
 *   allreduce           twice that */
#include "coll/algorithms/algorithms.h"

#define CHUNK_BYTES (32 * FAB_KIB)

/* Members, or -1 for none. */
struct family {
    int parent;
    int children[2];
    int child_count;
};

struct tree {
    int nodes, first_member, shift;
};

static int member_at(const struct fab_task *task, const struct tree *tree, int node)
{
    return (tree->first_member + fab_wrap(node - 1 - tree->shift, tree->nodes)) % task->size;
}

static int parent_of(int node, int nodes)
{
    do {
        int height = node & -node;
        node = (node - height) | 2 * height;
    } while (node > nodes);
    return node;
}

static struct family family_of(const struct fab_task *task)
{
    bool rooted = fab_collectives[task->problem->collective].rooted;
    struct tree tree = {task->size - rooted, rooted ? task->root + 1 : 0, task->variant};
    int top = 1 << fab_log2_floor(tree.nodes);
    if (rooted && task->me == task->root)
        return (struct family){-1, {member_at(task, &tree, top), -1}, 1};

    int node = (fab_wrap(task->me - tree.first_member, task->size) + tree.shift) % tree.nodes + 1;
    struct family family = {rooted ? task->root : -1, {-1, -1}, 0};
    if (node != top)
        family.parent = member_at(task, &tree, parent_of(node, tree.nodes));

    int reach = (node & -node) / 2;
    if (reach > 0)
        family.children[family.child_count++] = member_at(task, &tree, node - reach);
    while (reach > 0 && node + reach > tree.nodes)
        reach /= 2;
    if (reach > 0)
        family.children[family.child_count++] = member_at(task, &tree, node + reach);
    return family;
}

static void build_reduce(const struct fab_task *task)
{
    struct family family = family_of(task);
    struct fab_span all = fab_all_segments(task);
    struct fab_area sum = task->in;
    for (int i = 0; i < family.child_count; i++, sum = task->out) {
        struct fab_move receive = fab_from(fab_member(task, family.children[i]), all, task->out);
        fab_add_receive(task, 1, fab_reducing(receive, sum, true));
    }
    if (family.parent >= 0)
        fab_add_send(task, 1, fab_to(fab_member(task, family.parent), all, sum));
}

static void build_broadcast(const struct fab_task *task)
{
    struct family family = family_of(task);
    struct fab_span all = fab_all_segments(task);
    struct fab_walk children =
        fab_members(task, family.children[0], family.children[1] - family.children[0]);
    if (family.parent >= 0)
        fab_add_receive(task, 1, fab_from(fab_member(task, family.parent), all, task->out));
    fab_add_send(task, family.child_count, fab_to(children, all, task->out));
}

static void build_allreduce(const struct fab_task *task)
{
    build_reduce(task);
    build_broadcast(task);
}

static size_t chunk(const struct fab_problem *problem, int blocks)
{
    (void)problem, (void)blocks;
    return CHUNK_BYTES;
}

static fab_cost cost(const struct fab_problem *problem)
{
    uint64_t passes = problem->collective == FAB_ALLREDUCE ? 2 : 1;
    uint64_t depth = fab_log2_floor(fab_problem_members(problem)) + (passes == 1);
    uint64_t bytes = fab_cost_total_bytes(problem), slices = fab_divide_up(bytes + 1, CHUNK_BYTES);
    uint64_t path = bytes + 2 * depth * fab_min(bytes, CHUNK_BYTES);
    return fab_cost_on_links(
        problem, (struct fab_effort){passes * depth, passes * (2 * depth + slices), passes * path,
                                     passes, passes * slices, passes * bytes, false});
}

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_allreduce, cost, FAB_ALTERNATES, .chunk = chunk},
    {FAB_BROADCAST, build_broadcast, cost, FAB_ALTERNATES, .chunk = chunk},
    {FAB_REDUCE, build_reduce, cost, FAB_ALTERNATES, .chunk = chunk},
};

const struct fab_algorithm fab_tree = {"tree", methods, FAB_LENGTH(methods)};
