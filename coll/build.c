#include "coll/build.h"

#include "base/status.h"

#include <stdlib.h>

static bool has_result(const struct fab_task *task)
{
    enum fab_collective collective = task->problem->collective;
    return collective == FAB_REDUCE ? task->me == task->root
                                    : collective != FAB_EXSCAN || task->me > 0;
}

static void build_method(const struct fab_task *task, const struct fab_method *method)
{
    enum fab_collective collective = task->problem->collective;
    if (task->size > 1)
        method->build(task);
    else if (collective == FAB_BARRIER || collective == FAB_BROADCAST || !has_result(task))
        return;
    else if (fab_collectives[collective].reduces)
        fab_add_lone_fold(task, fab_all_segments(task), task->in);
    else
        fab_add_pass_through(task, fab_all_segments(task));
}

/* Lets the algorithm work in scratch where the user's buffers will not do: they are too narrow for
 * partials, there is no output, or the output lies over input that is still needed. */
static void build_reduction(const struct fab_task *user, const struct fab_method *method)
{
    bool staged = user->plan->staged, scatters = user->problem->collective == FAB_REDUCE_SCATTER;
    struct fab_span all = fab_all_segments(user);
    struct fab_span result = scatters ? fab_segments(user, user->me, 1) : all;

    struct fab_task task = *user;
    if (staged) {
        task.in = fab_scratch(user, 0, user->segments);
        fab_add_step(user,
                     (struct fab_step){FAB_LOAD, 1, .move = fab_local(all, user->in, task.in)});
    }
    if (staged && !scatters) {
        task.out = task.in;
        task.in_place = true;
    } else if (staged || !has_result(user) || (scatters && user->in_place)) {
        task.out = fab_scratch(user, result.start.first, result.count);
        task.in_place = false;
    }

    build_method(&task, method);

    if (task.out.memory != FAB_OUTPUT && has_result(user))
        fab_add_step(user, (struct fab_step){staged ? FAB_STORE : FAB_MOVE, 1,
                                             .move = fab_local(result, task.out, user->out)});
}

/* The inverse of fab_plan_rank_at(). */
static int index_of(const struct fab_plan *plan, int rank)
{
    const struct fab_layout *layout = plan->layout;
    if (plan->by_column)
        return fab_layout_local_index(layout, rank) * layout->hosts + layout->host_of[rank];
    return plan->by_host ? layout->position_of[rank] : rank;
}

fab_status fab_plan_build(struct fab_plan *plan, const struct fab_method *method,
                          const struct fab_problem *problem, int rank, bool in_place, int variant)
{
    const struct fab_layout *layout = problem->layout;
    bool scans = problem->collective == FAB_SCAN || problem->collective == FAB_EXSCAN;
    *plan = (struct fab_plan){
        .layout = layout,
        /* In host order, rings and the lower levels of trees stay off the network. */
        .by_host = !layout->contiguous && !problem->ordered && !scans,
        .by_column = method->traits & FAB_BY_COLUMN,
        .host_column = -1,
        .staged = problem->staged && !(method->traits & FAB_FOLDS_ONCE),
        .blocks = fab_method_segments(method, problem),
    };
    struct fab_task task = {
        .problem = problem,
        .plan = plan,
        .rank = rank,
        .size = layout->size,
        .me = index_of(plan, rank),
        .root = index_of(plan, problem->root),
        .variant = variant,
        .segments = plan->blocks,
        .in = {FAB_INPUT, .row.modulus = 1},
        .out = {FAB_OUTPUT, .row.modulus = 1},
        .in_place = in_place,
    };

    /* Outside any staging: aggregators take elements, which are often half as long. */
    fab_add_aggregate(&task, method->traits & FAB_AGGREGATES);
    if (fab_collectives[problem->collective].reduces)
        build_reduction(&task, method);
    else
        build_method(&task, method);
    fab_end_fallback(&task, method->traits & FAB_AGGREGATES);

    if (!plan->out_of_memory)
        return FAB_OK;
    fab_plan_destroy(plan);
    return fab_fail_memory("a plan");
}

void fab_plan_destroy(struct fab_plan *plan)
{
    free(plan->steps);
    plan->steps = NULL;
}
