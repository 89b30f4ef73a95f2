/* Recursive halving and doubling: in each round a member gives away half of what it holds and
 * reduces the other half, until it has its own segment. An allreduce then retraces the splits. As
 * few bytes as a ring in far fewer rounds, but every member uses the network.
 *
 * While the members can be paired, partners split with each other (Rabenseifner). An allreduce
 * starts with the nearest, so the long messages stay within hosts, and for a power of two the order
 * is the rank tree's. Any other number stand in a circle, where each gives the far half to a member
 * ahead and gets the near half from one behind (Träff). So all do the same work, whatever n is.
 *
 *   reduce-scatter   ceil(log n) a + (n-1)/n m b
 *   allreduce        twice that */
#include "coll/algorithms/algorithms.h"
#include "coll/slicing.h"

struct split {
    struct fab_walk to, from;
    struct fab_span given, kept;
    struct fab_span unmatched; /* of an odd number, the segment that is kept as it is */
    bool lower;
};

struct splits {
    struct split list[32];
    int count;
};

/* Splits the `2 * half` segments from `first` on. Returns the first of those that are kept. */
static int split_with(const struct fab_task *task, int partner, int first, int half,
                      struct splits *splits)
{
    bool lower = task->me < partner;
    int kept = lower ? first : first + half, given = lower ? first + half : first;
    struct fab_walk peer = fab_member(task, partner);
    splits->list[splits->count++] = (struct split){peer, peer, fab_segments(task, given, half),
                                                   fab_segments(task, kept, half), .lower = lower};
    return kept;
}

/* The circle is of the members that are `stride` apart, which all hold the segments from `first`.
 */
static void split_in_circle(const struct fab_task *task, int stride, int first,
                            struct splits *splits)
{
    struct fab_task circle = *task;
    circle.segments = task->size / stride;
    circle.first_block += first;
    int me = task->me, own = me / stride;
    for (int held = circle.segments; held > 1; held -= held / 2) {
        int half = held / 2, skip = held - half;
        splits->list[splits->count++] = (struct split){
            .to = fab_member(task, me + skip * stride),
            .from = fab_member(task, me - skip * stride),
            .given = fab_segments(&circle, own + skip, half),
            .kept = fab_segments(&circle, own, half),
            .unmatched = fab_segments(&circle, own + half, held % 2),
        };
    }
}

static void reduce_halves(const struct fab_task *task, const struct splits *splits,
                          struct fab_area work)
{
    for (int i = 0; i < splits->count; i++) {
        const struct split *split = &splits->list[i];
        struct fab_area from = i == 0 ? task->in : work;
        struct fab_area into = i == splits->count - 1 ? task->out : work;
        fab_add_exchange(
            task, 1, fab_to(split->to, split->given, from),
            fab_reducing(fab_from(split->from, split->kept, into), from, split->lower));
        if (i == 0 && !(task->in_place && work.memory == task->out.memory))
            fab_add_move(task, 1, fab_local(split->unmatched, from, work));
    }
}

static void build_allreduce(const struct fab_task *task)
{
    struct splits splits = {.count = 0};
    int first = 0, stride = 1;
    for (int held = task->size; held % 2 == 0; held /= 2, stride *= 2)
        first = split_with(task, task->me ^ stride, first, held / 2, &splits);
    split_in_circle(task, stride, first, &splits);

    reduce_halves(task, &splits, task->out);
    for (int i = splits.count - 1; i >= 0; i--) {
        const struct split *split = &splits.list[i];
        fab_add_exchange(task, 1, fab_to(split->from, split->kept, task->out),
                         fab_from(split->to, split->given, task->out));
    }
}

/* Here a member must end with its own segment, so the farthest partner comes first. */
static void build_reduce_scatter(const struct fab_task *task)
{
    struct splits splits = {.count = 0};
    if (fab_is_power_of_two(task->size))
        for (int first = 0, half = task->size / 2; half > 0; half /= 2)
            first = split_with(task, task->me ^ half, first, half, &splits);
    else
        split_in_circle(task, 1, 0, &splits);
    reduce_halves(task, &splits, fab_scratch(task, 0, task->segments));
}

/* The first message is half a slice, and may be as long as a ring's. */
static size_t chunk(const struct fab_problem *problem, int blocks)
{
    return fab_max(fab_chunk_for_rounds(problem, blocks) / fab_max(blocks / 2, 1), FAB_CHUNK_BYTES);
}

static fab_cost cost(const struct fab_problem *problem)
{
    if (problem->ordered && !fab_is_power_of_two(fab_problem_members(problem)))
        return FAB_COST_NEVER;

    uint64_t passes = problem->collective == FAB_ALLREDUCE ? 2 : 1;
    uint64_t rounds = passes * fab_cost_depth(problem);
    uint64_t bytes = passes * (fab_cost_total_bytes(problem) - fab_cost_share_bytes(problem));

    /* Partners change in each round, so flows collide more often than a ring's. */
    return fab_cost_on_links(problem,
                             (struct fab_effort){rounds, rounds, .bytes = bytes + bytes / 32});
}

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_allreduce, cost, FAB_KEEPS_ORDER, fab_problem_members, chunk},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost, .traits = FAB_TAKES_UNEVEN | FAB_HOLDS_ALL},
};

const struct fab_algorithm fab_halving = {"halving", methods, FAB_LENGTH(methods)};
