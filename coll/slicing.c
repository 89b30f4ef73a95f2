#include "coll/slicing.h"

/* Blocks that fill whole cache lines keep two ranks from writing to one line. */
static size_t whole_lines(size_t elements, size_t unit, size_t most)
{
    return fab_min(fab_round_up(elements, fab_max(FAB_CACHE_LINE / unit, 1)), most);
}

struct fab_slicing fab_slicing_for(const struct fab_method *method,
                                   const struct fab_problem *problem, const struct fab_plan *plan,
                                   bool in_place, size_t count, size_t unit)
{
    size_t bytes = method->chunk ? method->chunk(problem, plan->blocks) : FAB_CHUNK_BYTES;
    if (fab_method_holds_all(method, plan, in_place))
        bytes = fab_min(bytes, FAB_SLICE_BYTES / plan->blocks);
    if (bytes > FAB_CACHE_LINE)
        bytes -= bytes % FAB_CACHE_LINE;
    size_t chunk = fab_max(bytes / unit, 1);

    if (!fab_collective_is_vector(problem->collective)) {
        /* Ranks with private counts differ in `count`, but only where one slice holds it all. */
        chunk = fab_clamp(count, 1, chunk);
        return (struct fab_slicing){fab_max(fab_divide_up(count, chunk), 1), chunk, chunk};
    }

    size_t slice = chunk * plan->blocks;
    uint64_t slices = fab_max(fab_divide_up(count, slice), 1);
    size_t last = fab_divide_up(count - (slices - 1) * slice, plan->blocks);
    if (plan->blocks > 1)
        last = whole_lines(last, unit, chunk);
    return (struct fab_slicing){slices, slices > 1 ? chunk : last, last};
}
