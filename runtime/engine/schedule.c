#include "runtime/engine/schedule.h"

#include "coll/algorithms/algorithms.h"
#include "coll/build.h"
#include "coll/choose.h"
#include "runtime/engine/comm.h"
#include "runtime/engine/signature.h"

#include <stdlib.h>

/* The scratch of all slices in flight. A slice alone never needs more. */
#define CALL_SCRATCH_BYTES (FAB_SCRATCH_COPIES * FAB_SLICE_BYTES)

/* From here on, most of an input has left even a large cache by the time that it is read. */
#define UNCACHED_BYTES (24 * FAB_MIB)

_Static_assert((int)FAB_RANKS_MAX <= FAB_AVERAGE_RANKS_MAX, "any job may take an average");

static int choose_window(const struct fab_schedule *schedule)
{
    const struct fab_shape *shape = &schedule->shape;
    /* Here a slice's result may land on the input of earlier slices. */
    if (shape->collective == FAB_REDUCE_SCATTER && shape->uneven && shape->in_place)
        return 1;
    size_t window = schedule->slicing.window;
    if (schedule->lane_scratch > 0)
        window = fab_clamp(CALL_SCRATCH_BYTES / schedule->lane_scratch, 1, window);
    return (int)fab_min(window, schedule->slicing.slices);
}

/* A loan saves a copy. But its owner must take the lines back before it can write there again,
 * which between two caches costs more than that. Where there are blocks, it also takes a second
 * meeting. */
static size_t least_loan(const struct fab_problem *problem)
{
    if (!problem->machine.one_cache)
        return UNCACHED_BYTES;
    return fab_collective_is_vector(problem->collective) ? FAB_LENT_BYTES_LEAST : 32 * FAB_KIB;
}

_Static_assert(FAB_LENT_BYTES_LEAST > sizeof(struct fab_short_bank), "a loan lies over short data");

static fab_status plan_loans(struct fab_schedule *schedule, const struct fab_method *method,
                             const struct fab_problem *problem, int rank)
{
    const struct fab_shape *shape = &schedule->shape;
    enum fab_offer most = fab_method_borrows(method, problem, shape->in_place);
    if (most == FAB_LENDS_NOTHING || problem->bytes < least_loan(problem))
        return FAB_OK;
    schedule->loan_bytes =
        problem->bytes * (fab_collectives[shape->collective].blocks_in ? problem->layout->size : 1);
    for (int variant = FAB_LENT; variant <= (int)fab_variant_for(most); variant++)
        FAB_TRY(fab_plan_build(&schedule->plans[variant], method, problem, rank, shape->in_place,
                               variant));
    return FAB_OK;
}

static fab_status plan(struct fab_schedule *schedule, const struct fab_method *method,
                       const struct fab_problem *problem, int rank)
{
    const struct fab_shape *shape = &schedule->shape;
    struct fab_plan *plans = schedule->plans;
    FAB_TRY(fab_plan_build(&plans[FAB_USUAL], method, problem, rank, shape->in_place, FAB_USUAL));
    schedule->unit_bytes =
        plans->staged ? schedule->reduction.partial_bytes : schedule->element_bytes;
    schedule->slicing = fab_slicing_for(method, problem, plans, shape->in_place, shape->count,
                                        schedule->unit_bytes);
    schedule->alternates = (method->traits & FAB_ALTERNATES) && schedule->slicing.slices > 1;
    if (schedule->alternates)
        FAB_TRY(fab_plan_build(&plans[FAB_ODD], method, problem, rank, shape->in_place, FAB_ODD));

    size_t slot_bytes = schedule->slicing.chunk * schedule->unit_bytes;
    schedule->uses_board = plans->uses_board;
    schedule->board_bytes = slot_bytes * (method->traits & FAB_POSTS_ONE ? 1 : plans->blocks);
    schedule->lane_scratch = fab_round_up(
        slot_bytes * fab_max(plans[0].scratch_slots, plans[1].scratch_slots), FAB_CACHE_LINE);
    schedule->streams =
        (method->traits & FAB_ON_ONE_HOST) && fab_output_is_streamed(problem, shape->in_place);
    schedule->window = choose_window(schedule);
    return FAB_OK;
}

static fab_status find_aggregators(fab_comm *comm, struct fab_aggregation *aggregation)
{
    if (!comm->offload)
        FAB_TRY(fab_offload_group_open(comm->engine->offload, comm->id, &comm->layout,
                                       comm->members, comm->rank, &comm->offload));
    *aggregation = fab_offload_group_describe(comm->offload);
    return FAB_OK;
}

static fab_status work_out(struct fab_schedule *schedule, fab_comm *comm)
{
    const struct fab_shape *shape = &schedule->shape;
    const struct fab_engine *engine = comm->engine;
    const struct fab_reduction *reduction = &schedule->reduction;
    schedule->element_bytes = fab_dtype_size(shape->dtype);
    schedule->is_vector = fab_collective_is_vector(shape->collective);
    if (fab_collectives[shape->collective].reduces)
        FAB_TRY(fab_reduction_init(&schedule->reduction, shape->dtype, shape->op, comm->size,
                                   shape->reproducible));

    struct fab_problem problem = {
        .collective = shape->collective,
        /* An ordered reduction must take hosts in rank order, whatever the fabric. */
        .layout = comm->seated.size && !reduction->ordered ? &comm->seated : &comm->layout,
        .machine = engine->net.roster.machine,
        .bytes = shape->mean_count * schedule->element_bytes,
        .root = shape->root,
        .uneven = shape->uneven,
        .ordered = reduction->ordered,
        .staged = reduction->staged,
    };
    bool built_in = !reduction->custom && (unsigned)shape->dtype < FAB_DTYPE_COUNT;
    if (engine->offload && built_in && !shape->on_hosts)
        FAB_TRY(find_aggregators(comm, &problem.aggregation));
    struct fab_choice choice =
        fab_choose(&problem, shape->preferred ? shape->preferred
                                              : fab_tuning_lookup(&engine->tuning, &problem));
    schedule->algorithm_name = choice.algorithm->name;
    if (choice.algorithm == &fab_innetwork)
        schedule->fallback_name = fab_innetwork_fallback_name(&problem);
    schedule->signature = fab_signature_of(shape, reduction, choice.algorithm);
    FAB_TRY(plan(schedule, choice.method, &problem, comm->rank));
    return plan_loans(schedule, choice.method, &problem, comm->rank);
}

static fab_status create(fab_comm *comm, const struct fab_shape *shape,
                         struct fab_schedule **created)
{
    struct fab_schedule *schedule = malloc(sizeof *schedule);
    if (!schedule)
        return fab_fail_memory("a schedule");
    *schedule = (struct fab_schedule){*shape, .references = 1};
    fab_status status = work_out(schedule, comm);
    if (status == FAB_OK)
        *created = schedule;
    else
        fab_schedule_destroy(schedule);
    return status;
}

fab_status fab_schedule_find(fab_comm *comm, struct fab_shape shape, struct fab_schedule **schedule)
{
    struct fab_schedule **entries = comm->schedules.entries;
    int index = 0;
    while (index < FAB_SCHEDULES_CACHED && entries[index] &&
           !fab_shapes_equal(&entries[index]->shape, &shape))
        index++;

    if (index < FAB_SCHEDULES_CACHED && entries[index]) {
        *schedule = entries[index];
    } else {
        FAB_TRY(create(comm, &shape, schedule));
        /* The number of a user's operation may come to mean another function. */
        if ((*schedule)->reduction.custom)
            return FAB_OK;
        if (index == FAB_SCHEDULES_CACHED)
            fab_schedule_release(entries[--index]);
    }
    for (; index > 0; index--)
        entries[index] = entries[index - 1];
    entries[0] = *schedule;
    (*schedule)->references++;
    return FAB_OK;
}

void fab_schedule_destroy(struct fab_schedule *schedule)
{
    for (size_t i = 0; i < FAB_LENGTH(schedule->plans); i++)
        fab_plan_destroy(&schedule->plans[i]);
    for (size_t i = 0; i < FAB_LENGTH(schedule->routines); i++)
        free(schedule->routines[i]);
    free(schedule);
}

void fab_schedule_cache_clear(struct fab_schedule_cache *cache)
{
    for (int i = 0; i < FAB_SCHEDULES_CACHED; i++)
        fab_schedule_release(cache->entries[i]);
    *cache = (struct fab_schedule_cache){0};
}
