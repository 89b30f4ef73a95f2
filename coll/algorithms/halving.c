/* Recursive halving and doubling (Rabenseifner): partners split what they hold, and each reduces
 * one half, until every corner of a hypercube has its own segment. An allreduce then retraces the
 * splits. As few bytes as a ring in far fewer rounds, but every member uses the network.
 *
 * The allreduce starts with the nearest partner, so the long messages stay within hosts and the
 * order is the rank tree's. Surplus members sit out as guests, which breaks that order.
 *
 *   reduce-scatter   log n a + (n-1)/n m b; a guest adds 2 a + m b
 *   allreduce        twice that */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/hypercube.h"

struct split {
    struct fab_walk peer;
    struct fab_span kept, given;
    bool lower;
};

static void reduce_half(const struct fab_task *task, const struct split *split,
                        struct fab_area from, struct fab_area into)
{
    fab_add_exchange(task, 1, fab_to(split->peer, split->given, from),
                     fab_reducing(fab_from(split->peer, split->kept, into), from, split->lower));
}

static void build_allreduce(const struct fab_task *task)
{
    struct fab_hypercube cube = fab_hypercube_for(task);
    if (cube.is_guest) {
        fab_hypercube_visit(task, fab_all_segments(task));
        return;
    }
    if (cube.has_guest)
        fab_hypercube_welcome(task, task->out);

    struct split splits[32];
    int levels = 0;
    for (int first = 0, half = cube.corners / 2; half > 0; half /= 2, levels++) {
        int partner = cube.corner ^ 1 << levels;
        bool lower = cube.corner < partner;
        int given = lower ? first + half : first;
        first = lower ? first : first + half;
        splits[levels] =
            (struct split){fab_member(task, fab_hypercube_member(&cube, partner)),
                           fab_segments(task, first, half), fab_segments(task, given, half), lower};
        reduce_half(task, &splits[levels], levels || cube.has_guest ? task->out : task->in,
                    task->out);
    }
    while (levels-- > 0) {
        const struct split *split = &splits[levels];
        fab_add_exchange(task, 1, fab_to(split->peer, split->kept, task->out),
                         fab_from(split->peer, split->given, task->out));
    }
    if (cube.has_guest)
        fab_add_send(task, 1,
                     fab_to(fab_member(task, task->me + 1), fab_all_segments(task), task->out));
}

/* The segments of all members at the `count` corners that begin with `first`. */
static struct fab_span corner_segments(const struct fab_task *task,
                                       const struct fab_hypercube *cube, int first, int count)
{
    int member = fab_hypercube_member(cube, first);
    return fab_segments(task, member, fab_hypercube_member(cube, first + count) - member);
}

/* Here a corner must end with its own members' segments, so the farthest partner comes first. */
static void build_reduce_scatter(const struct fab_task *task)
{
    struct fab_hypercube cube = fab_hypercube_for(task);
    struct fab_span own = fab_segments(task, task->me, 1);
    if (cube.is_guest) {
        fab_hypercube_visit(task, own);
        return;
    }

    struct fab_area work = fab_scratch(task, 0, task->segments);
    if (cube.has_guest)
        fab_hypercube_welcome(task, work);
    struct fab_area from = cube.has_guest ? work : task->in;
    for (int half = cube.corners / 2; half > 0; half /= 2, from = work) {
        int partner = cube.corner ^ half;
        struct split split = {fab_member(task, fab_hypercube_member(&cube, partner)),
                              corner_segments(task, &cube, cube.corner & -half, half),
                              corner_segments(task, &cube, partner & -half, half),
                              cube.corner < partner};
        reduce_half(task, &split, from, half > 1 || cube.has_guest ? work : task->out);
    }
    if (cube.has_guest) {
        fab_add_send(
            task, 1,
            fab_to(fab_member(task, task->me + 1), fab_segments(task, task->me + 1, 1), work));
        fab_add_move(task, 1, fab_local(own, work, task->out));
    }
}

static int corners(const struct fab_problem *problem)
{
    return fab_hypercube_corners(fab_problem_members(problem));
}

static fab_cost cost(const struct fab_problem *problem)
{
    uint64_t guests = fab_problem_members(problem) - corners(problem);
    if (guests && problem->ordered)
        return FAB_COST_NEVER;

    uint64_t passes = problem->collective == FAB_ALLREDUCE ? 2 : 1;
    uint64_t splits = passes * fab_log2_floor(corners(problem)), rounds = splits + (guests ? 2 : 0);
    uint64_t total = fab_cost_total_bytes(problem);
    uint64_t bytes = passes * (guests ? 2 * total : total) - passes * total / corners(problem);
    uint64_t mean = guests && passes == 1 ? bytes : fab_cost_mean_in_tree(problem, passes * total);

    /* Partners change in each round, so flows collide more often than a ring's. */
    struct fab_effort effort = {rounds, rounds, bytes + bytes / 32,
                                .all_messages = splits * corners(problem) + 2 * guests,
                                .mean_bytes = mean + mean / 32};
    return fab_cost_on_links(problem, effort);
}

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_allreduce, cost, FAB_KEEPS_ORDER, .segments = corners},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost, .traits = FAB_TAKES_UNEVEN | FAB_HOLDS_ALL},
};

const struct fab_algorithm fab_halving = {"halving", methods, FAB_LENGTH(methods)};
