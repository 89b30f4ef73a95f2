/* In the network: each member sends its vector once, to an aggregator, and gets the result back.
 * Ranks that share memory meet on the board first, as in the hierarchical form, and those that
 * carry a column are the members.
 *
 * The plan also holds the steps of the best host algorithm. A slice takes those if the aggregators
 * decline it, so falling back needs no second plan and no copy of the input.
 *
 * It keeps the rank tree's order where hosts and leaf aggregators hold whole subtrees.
 *
 *   2 levels a + m b load      where the busiest aggregator's links have `load` times the work of
 *                              a member's: 1 at a switch, n on a host like any other */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"
#include "coll/slicing.h"

/* It can keep this many slices in flight, so that is the size that the fall-back must be good at.
 */
enum { SLICES_IN_FLIGHT = 4 };

static struct fab_problem without_aggregators(const struct fab_problem *problem)
{
    struct fab_problem plain = *problem;
    plain.aggregation = (struct fab_aggregation){0};
    plain.machine.shared_memory =
        false; /* slices that skip the fall-back have no use for a board */
    plain.bytes = fab_min(problem->bytes, SLICES_IN_FLIGHT * FAB_AGGREGATE_BYTES);
    return plain;
}

static struct fab_choice fallback_for(const struct fab_problem *problem)
{
    struct fab_problem plain = without_aggregators(problem);
    return fab_choose(&plain, NULL);
}

static void build_fallback(const struct fab_task *task)
{
    struct fab_problem plain = without_aggregators(task->problem);
    struct fab_task inner = *task;
    inner.problem = &plain;
    fallback_for(task->problem).method->build(&inner);
}

static int segments(const struct fab_problem *problem)
{
    return fab_method_segments(fallback_for(problem).method, problem);
}

static size_t chunk(const struct fab_problem *problem, int blocks)
{
    (void)blocks;
    return FAB_AGGREGATE_BYTES / segments(problem);
}

static fab_cost cost(const struct fab_problem *problem)
{
    const struct fab_aggregation *aggregation = &problem->aggregation;
    int members = fab_problem_members(problem);
    bool by_hosts = fab_aggregates_by_host(problem->layout, &problem->machine);
    if (aggregation->trees == 0 || members < 2 || members > FAB_AGGREGATE_MEMBERS_MAX ||
        (problem->ordered && !aggregation->keeps_order) || by_hosts != problem->in_network)
        return FAB_COST_NEVER;

    uint64_t bytes = fab_cost_total_bytes(problem), levels = aggregation->levels;
    uint64_t forwarded = (2 * levels - 1) * fab_min(bytes, FAB_PIECE_BYTES);
    /* Over the network even within a host. */
    struct fab_problem remote = *problem;
    remote.machine.shared_memory = false;
    return fab_cost_on_links(
        &remote,
        (struct fab_effort){2 * levels, 1 + levels * aggregation->fan_in,
                            bytes * fab_max(aggregation->load_percent, 100) / 100 + forwarded, 2,
                            2 * (uint64_t)fab_problem_members(problem), .mean_bytes = bytes});
}

/* ---- By hosts: the hierarchical form, told to cross through the aggregators ---- */

static const struct fab_method *meeting_for(const struct fab_problem *problem,
                                            struct fab_problem *meeting)
{
    const struct fab_method *method = fab_hierarchical.methods;
    *meeting = *problem;
    meeting->in_network = true;
    while (method->collective != problem->collective)
        method++;
    return method;
}

static void build_by_hosts(const struct fab_task *task)
{
    struct fab_problem meeting;
    struct fab_task outer = *task;
    outer.problem = &meeting;
    meeting_for(task->problem, &meeting)->build(&outer);
}

static int segments_by_hosts(const struct fab_problem *problem)
{
    struct fab_problem meeting;
    return meeting_for(problem, &meeting)->segments(&meeting);
}

static size_t chunk_by_hosts(const struct fab_problem *problem, int blocks)
{
    struct fab_problem meeting;
    return meeting_for(problem, &meeting)->chunk(&meeting, blocks);
}

static fab_cost cost_by_hosts(const struct fab_problem *problem)
{
    struct fab_problem meeting;
    const struct fab_method *method = meeting_for(problem, &meeting);
    struct fab_problem crossing = meeting;
    crossing.among_hosts = true;
    return cost(&crossing) == FAB_COST_NEVER ? FAB_COST_NEVER : method->cost(&meeting);
}

const char *fab_innetwork_fallback_name(const struct fab_problem *problem)
{
    return fab_aggregates_by_host(problem->layout, &problem->machine)
               ? fab_hierarchical.name
               : fallback_for(problem).algorithm->name;
}

#define EITHER (FAB_HOLDS_ALL | FAB_ALTERNATES | FAB_KEEPS_ORDER)
#define BY_RANKS(collective)                                                                       \
    {                                                                                              \
        collective, build_fallback, cost, EITHER | FAB_AGGREGATES, segments, chunk                 \
    }
#define BY_HOSTS(collective)                                                                       \
    {                                                                                              \
        collective, build_by_hosts, cost_by_hosts, EITHER | FAB_ON_SHARED_HOSTS,                   \
            segments_by_hosts, chunk_by_hosts                                                      \
    }

static const struct fab_method methods[] = {
    BY_RANKS(FAB_ALLREDUCE), BY_RANKS(FAB_REDUCE), BY_RANKS(FAB_BROADCAST), BY_RANKS(FAB_BARRIER),
    BY_HOSTS(FAB_ALLREDUCE), BY_HOSTS(FAB_REDUCE), BY_HOSTS(FAB_BROADCAST), BY_HOSTS(FAB_BARRIER),
};

const struct fab_algorithm fab_innetwork = {"innetwork", methods, FAB_LENGTH(methods)};
