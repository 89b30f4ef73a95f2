#include "coll/choose.h"

#include "base/status.h"
#include "coll/algorithms/algorithms.h"
#include "coll/slicing.h"

#include <strings.h>

/* The earlier row wins a tie. */
static const struct fab_algorithm *const algorithms[] = {
    &fab_direct, &fab_hierarchical, &fab_doubling, &fab_ring,     &fab_halving,
    &fab_tree,   &fab_binomial,     &fab_bruck,    &fab_pairwise, &fab_innetwork,
};

const struct fab_algorithm *fab_algorithm_at(int index)
{
    return index >= 0 && (size_t)index < FAB_LENGTH(algorithms) ? algorithms[index] : NULL;
}

int fab_algorithm_index(const struct fab_algorithm *algorithm)
{
    int index = 0;
    while (algorithms[index] != algorithm)
        index++;
    return index;
}

const char *fab_algorithm_name(int index)
{
    const struct fab_algorithm *algorithm = fab_algorithm_at(index);
    return algorithm ? algorithm->name : NULL;
}

bool fab_algorithm_find(const char *name, const char *source,
                        const struct fab_algorithm **algorithm)
{
    for (int i = 0; (*algorithm = fab_algorithm_at(i)); i++)
        if (strcasecmp(name, (*algorithm)->name) == 0)
            return true;
    if (strcasecmp(name, "auto") == 0)
        return true;

    fab_error_set("%s is \"%.100s\", but must be one of auto", source, name);
    for (size_t i = 0; i < FAB_LENGTH(algorithms); i++)
        fab_error_set("%s, %s", fab_last_error(), algorithms[i]->name);
    return false;
}

static bool has_its_ranks(const struct fab_method *method, const struct fab_problem *problem)
{
    const struct fab_layout *layout = problem->layout;
    if (!(method->traits & (FAB_ON_ONE_HOST | FAB_ON_SHARED_HOSTS)))
        return true;
    if (!problem->machine.shared_memory || problem->among_hosts || layout->most_local == 1 ||
        layout->size > FAB_BOARD_BLOCKS_MAX)
        return false;
    return (layout->hosts == 1) == ((method->traits & FAB_ON_ONE_HOST) != 0);
}

fab_cost fab_method_cost(const struct fab_method *method, const struct fab_problem *problem)
{
    unsigned needed =
        (problem->uneven ? FAB_TAKES_UNEVEN : 0) | (problem->ordered ? FAB_KEEPS_ORDER : 0);
    if (method->collective != problem->collective || (needed & ~method->traits) ||
        !has_its_ranks(method, problem))
        return FAB_COST_NEVER;
    if (!problem->staged || problem->among_hosts ||
        (method->traits & (FAB_FOLDS_ONCE | FAB_AGGREGATES)))
        return method->cost(problem);

    /* Partials are mostly twice as wide as elements, and where not they cost two more passes. */
    struct fab_problem wider = *problem;
    wider.bytes = fab_min(problem->bytes, UINT32_MAX) * 2;
    return method->cost(&wider);
}

static void consider(const struct fab_algorithm *algorithm, const struct fab_problem *problem,
                     struct fab_choice *best)
{
    for (size_t i = 0; i < algorithm->method_count; i++) {
        fab_cost cost = fab_method_cost(&algorithm->methods[i], problem);
        if (cost < best->cost)
            *best = (struct fab_choice){algorithm, &algorithm->methods[i], cost};
    }
}

struct fab_choice fab_choose(const struct fab_problem *problem,
                             const struct fab_algorithm *preferred)
{
    struct fab_choice best = {.cost = FAB_COST_NEVER};
    if (preferred)
        consider(preferred, problem, &best);
    if (!best.method)
        for (size_t i = 0; i < FAB_LENGTH(algorithms); i++)
            consider(algorithms[i], problem, &best);
    return best;
}
