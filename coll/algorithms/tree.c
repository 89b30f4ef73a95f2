/* Double binary tree (Sanders, Speck and Traeff): even slices take one binary tree and odd slices
 * another, in which the first one's leaves are the inner nodes. So every member sends and receives
 * about as much as in a ring, yet the depth is logarithmic. For middling vectors on many members.
 *
 * The trees follow the machine: a host's ranks form one, the tops of a leaf's hosts another, and so
 * on up, so that one edge leaves each host, leaf and pod. In each, nodes are numbered from 1 in
 * order, which makes the odd ones childless; the second tree is the first moved along by one.
 * A root stands above trees made of the other members.
 *
 *   broadcast, reduce   log n (a + 2 chunk b) + m b
 *   allreduce           twice that */
#include "coll/algorithms/algorithms.h"

#define CHUNK_BYTES (32 * FAB_KIB)

enum tier { MEMBER, HOST, LEAF, POD, EVERYONE };

/* Members. The children are listed from the nearest to the farthest. */
struct family {
    int parent; /* -1 for none */
    int children[2 * EVERYONE];
    int child_count;
};

/* Places count the members that are in the trees. A group is those of one host, leaf or pod. */
struct group {
    int first, end;
};

static bool is_rooted(const struct fab_task *task)
{
    return fab_collectives[task->problem->collective].rooted;
}

static int member_at(const struct fab_task *task, int place)
{
    return place + (is_rooted(task) && place >= task->root);
}

static uint64_t key_of(const struct fab_task *task, int place, enum tier tier)
{
    const struct fab_layout *layout = task->problem->layout;
    int member = member_at(task, place);
    int host = task->problem->among_hosts ? member : layout->host_of[layout->order[member]];
    uint64_t pod = layout->seats[host].pod;
    uint64_t keys[] = {member, host, pod << 32 | layout->seats[host].leaf, pod, 0};
    return keys[tier];
}

static struct group group_of(const struct fab_task *task, int place, enum tier tier)
{
    struct group group = {place, place + 1};
    uint64_t key = key_of(task, place, tier);
    while (group.first > 0 && key_of(task, group.first - 1, tier) == key)
        group.first--;
    while (group.end < task->size - is_rooted(task) && key_of(task, group.end, tier) == key)
        group.end++;
    return group;
}

/* The groups of `tier` that begin within `places`, which is not empty. */
static int count_groups(const struct fab_task *task, struct group places, enum tier tier)
{
    int count = 1;
    for (int place = places.first; (place = group_of(task, place, tier).end) < places.end;)
        count++;
    return count;
}

/* The member on top of the group at `node` in the tree over the `nodes` groups of `tier` in
 * `whole`. */
static int member_on_top(const struct fab_task *task, struct group whole, enum tier tier, int node,
                         int nodes)
{
    for (;; tier--) {
        struct group part = group_of(task, whole.first, tier);
        for (int skipped = fab_wrap(node - 1 - task->variant, nodes); skipped > 0; skipped--)
            part = group_of(task, part.end, tier);
        if (tier == MEMBER)
            return member_at(task, part.first);
        whole = part;
        nodes = count_groups(task, whole, tier - 1);
        node = 1 << fab_log2_floor(nodes);
    }
}

static int parent_of(int node, int nodes)
{
    do {
        int height = node & -node;
        node = (node - height) | 2 * height;
    } while (node > nodes);
    return node;
}

/* Joins the tree over groups of `tier`, being on top of our own. Returns whether we top this too.
 */
static bool join_tier(const struct fab_task *task, int place, enum tier tier, struct family *family)
{
    struct group whole = group_of(task, place, tier + 1);
    int nodes = count_groups(task, whole, tier);
    int index = count_groups(task, (struct group){whole.first, place + 1}, tier) - 1;
    int node = fab_wrap(index + task->variant, nodes) + 1, reach = (node & -node) / 2;

    if (reach > 0)
        family->children[family->child_count++] =
            member_on_top(task, whole, tier, node - reach, nodes);
    while (reach > 0 && node + reach > nodes)
        reach /= 2;
    if (reach > 0)
        family->children[family->child_count++] =
            member_on_top(task, whole, tier, node + reach, nodes);

    if (node == 1 << fab_log2_floor(nodes))
        return true;
    family->parent = member_on_top(task, whole, tier, parent_of(node, nodes), nodes);
    return false;
}

static struct family family_of(const struct fab_task *task)
{
    bool rooted = is_rooted(task);
    if (rooted && task->me == task->root)
        return (struct family){
            -1, {member_on_top(task, (struct group){0, task->size - 1}, EVERYONE, 1, 1)}, 1};

    struct family family = {.parent = rooted ? task->root : -1};
    int place = task->me - (rooted && task->me > task->root);
    for (enum tier tier = MEMBER; tier < EVERYONE && join_tier(task, place, tier, &family);)
        tier++;
    return family;
}

static void reduce_up(const struct fab_task *task, const struct family *family)
{
    struct fab_span all = fab_all_segments(task);
    struct fab_area sum = task->in;
    for (int i = 0; i < family->child_count; i++, sum = task->out) {
        struct fab_move receive = fab_from(fab_member(task, family->children[i]), all, task->out);
        fab_add_receive(task, 1, fab_reducing(receive, sum, true));
    }
    if (family->parent >= 0)
        fab_add_send(task, 1, fab_to(fab_member(task, family->parent), all, sum));
}

static void broadcast_down(const struct fab_task *task, const struct family *family)
{
    struct fab_span all = fab_all_segments(task);
    if (family->parent >= 0)
        fab_add_receive(task, 1, fab_from(fab_member(task, family->parent), all, task->out));
    for (int i = family->child_count - 1; i >= 0; i--)
        fab_add_send(task, 1, fab_to(fab_member(task, family->children[i]), all, task->out));
}

static void build(const struct fab_task *task)
{
    struct family family = family_of(task);
    if (task->problem->collective != FAB_BROADCAST)
        reduce_up(task, &family);
    if (task->problem->collective != FAB_REDUCE)
        broadcast_down(task, &family);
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
    uint64_t bytes = fab_cost_total_bytes(problem),
             slices = fab_max(fab_divide_up(bytes, CHUNK_BYTES), 1);
    struct fab_effort effort = {
        .hops = passes * depth,
        .messages = passes * (2 * depth + slices),
        .bytes = passes * (bytes + 2 * depth * fab_min(bytes, CHUNK_BYTES)),
        .mean_hops = passes,
        .all_messages = passes * slices * (fab_problem_members(problem) - 1),
        .mean_bytes = fab_cost_mean_in_tree(problem, passes * bytes),
        .serial_messages = passes * (5 * depth + 4 * slices) / 4,
        .serial_bytes = passes * bytes,
        .port_bytes = passes * bytes + fab_min(bytes, CHUNK_BYTES),
        .neighbourly = true,
    };
    return fab_cost_on_links(problem, effort);
}

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build, cost, FAB_ALTERNATES, .chunk = chunk},
    {FAB_BROADCAST, build, cost, FAB_ALTERNATES, .chunk = chunk},
    {FAB_REDUCE, build, cost, FAB_ALTERNATES, .chunk = chunk},
};

const struct fab_algorithm fab_tree = {"tree", methods, FAB_LENGTH(methods)};
