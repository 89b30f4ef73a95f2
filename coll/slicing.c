#include "coll/slicing.h"

/* Long enough that the pause between two turns is lost in it. */
#define TURN_BYTES (64 * FAB_MIB)

/* A read through the kernel costs a system call, and pinning the pages. Shorter blocks would have
 * stayed in a core's cache through both copies, unless other ranks have the core in between. */
#define PULLED_BYTES_LEAST         (96 * FAB_KIB)
#define PULLED_BYTES_LEAST_CROWDED (64 * FAB_KIB)
#define PULLED_CHUNK_BYTES         (256 * FAB_KIB)

/* Each message of a slice is called for and answered, and fragments are short enough for copying to
 * overlap with the wire within one. But short slices share out better among rails, and among hosts
 * they let the work on the board overlap too. */
size_t fab_chunk_for_rounds(const struct fab_problem *problem, int blocks)
{
    (void)blocks;
    bool on_one_rail = problem->machine.rails <= 1 && problem->layout->hosts > 1;
    return on_one_rail && !problem->among_hosts ? 4 * FAB_CHUNK_BYTES : FAB_CHUNK_BYTES;
}

/* Blocks that fill whole cache lines keep two ranks from writing to one line. */
static size_t whole_lines(size_t elements, size_t unit, size_t most)
{
    return fab_min(fab_round_up(elements, fab_max(FAB_CACHE_LINE / unit, 1)), most);
}

static size_t elements_in(size_t bytes, size_t unit)
{
    return fab_max((bytes > FAB_CACHE_LINE ? bytes - bytes % FAB_CACHE_LINE : bytes) / unit, 1);
}

static struct fab_slicing cut(const struct fab_problem *problem, const struct fab_plan *plan,
                              size_t chunk, size_t count, size_t unit)
{
    if (!fab_collective_is_vector(problem->collective)) {
        /* Ranks with private counts differ in `count`, but only where one slice holds it all. */
        chunk = fab_clamp(count, 1, chunk);
        return (struct fab_slicing){fab_max(fab_divide_up(count, chunk), 1), chunk,
                                    .last_chunk = chunk};
    }

    size_t slice = chunk * plan->blocks;
    uint64_t slices = fab_max(fab_divide_up(count, slice), 1);
    size_t last = fab_divide_up(count - (slices - 1) * slice, plan->blocks);
    if (plan->blocks > 1)
        last = whole_lines(last, unit, chunk);
    return (struct fab_slicing){slices, slices > 1 ? chunk : last, .last_chunk = last};
}

/* Rows of the board trade the lines that they last read. A short last slice would read only some,
 * and the next one in its bank would have to claim the rest from another core. */
static struct fab_slicing cut_evenly(const struct fab_problem *problem, const struct fab_plan *plan,
                                     size_t most, size_t count, size_t unit)
{
    size_t across = fab_collective_is_vector(problem->collective) ? plan->blocks : 1;
    uint64_t slices = fab_divide_up(count, most * across);
    if (slices > 1)
        most = fab_max(whole_lines(fab_divide_up(count, slices * across), unit, most), 1);
    return cut(problem, plan, most, count, unit);
}

static int paced_window(const struct fab_problem *problem, size_t message_bytes)
{
    size_t rails = fab_max(problem->machine.rails / problem->layout->most_local, 1);
    /* With two, one slice's work on the host hides behind the other's messages. */
    return (int)fab_clamp(rails * FAB_BURST_BYTES / fab_max(message_bytes, 1), 2, FAB_WINDOW_MAX);
}

/* A pull saves posting the block, but each of its readers must pin the pages, which costs about
 * half as much. In an alltoall every block has one reader; in an allgather, all the others. */
static bool has_one_reader(const struct fab_problem *problem)
{
    return problem->collective == FAB_ALLTOALL ||
           (problem->collective == FAB_ALLGATHER && problem->layout->size == 2);
}

/* The kernel cannot write past the cache, so the longest blocks are not pulled. */
static bool is_pulled(const struct fab_method *method, const struct fab_problem *problem,
                      bool in_place)
{
    const struct fab_machine *machine = &problem->machine;
    size_t blocks = problem->layout->size;
    return has_one_reader(problem) && fab_method_borrows(method, problem, in_place) &&
           machine->pulls_pay &&
           fab_min(problem->bytes, FAB_SLICE_BYTES / blocks) >=
               (machine->crowding > 1 ? PULLED_BYTES_LEAST_CROWDED : PULLED_BYTES_LEAST) &&
           !fab_output_is_streamed(problem, in_place);
}

struct fab_slicing fab_slicing_for(const struct fab_method *method,
                                   const struct fab_problem *problem, const struct fab_plan *plan,
                                   bool in_place, size_t count, size_t unit)
{
    bool pulled = is_pulled(method, problem, in_place);
    size_t bytes = pulled          ? PULLED_CHUNK_BYTES
                   : method->chunk ? method->chunk(problem, plan->blocks)
                                   : FAB_CHUNK_BYTES;
    bool holds_all = fab_method_holds_all(method, plan, in_place);
    if (holds_all)
        bytes = fab_min(bytes, FAB_SLICE_BYTES / plan->blocks);
    bool paced = plan->fan_in > 0 && fab_bursts_are_paced(problem);
    /* Uneven turns would each last as long as their longest message. */
    bool in_turns =
        paced && !holds_all && !problem->uneven && problem->bytes > FAB_BURST_BYTES / plan->blocks;

    size_t chunk = elements_in(in_turns ? TURN_BYTES : bytes, unit);
    struct fab_slicing slicing = method->traits & FAB_ON_ONE_HOST
                                     ? cut_evenly(problem, plan, chunk, count, unit)
                                     : cut(problem, plan, chunk, count, unit);
    slicing.pulled = pulled;
    slicing.paced = paced;
    slicing.in_turns = in_turns;
    /* Within a host there is no latency to hide, and more slices would only spill the cache. */
    slicing.window = in_turns ? 1
                     : paced  ? paced_window(problem, slicing.chunk * unit)
                     : method->traits & FAB_ON_ONE_HOST ? 2
                                                        : FAB_WINDOW_MAX;
    return slicing;
}
