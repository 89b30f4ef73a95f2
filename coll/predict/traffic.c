#include "coll/predict/traffic.h"

#include "base/status.h"
#include "coll/build.h"

#include <stdlib.h>

static void sort_slices(struct fab_traffic *traffic, struct fab_slicing slicing, size_t count)
{
    bool vector = fab_collective_is_vector(traffic->problem.collective);
    size_t full = slicing.chunk * (vector ? traffic->plans[0]->blocks : 1);
    uint64_t before_last = slicing.slices - 1, odd = traffic->variants == 2 ? before_last / 2 : 0;
    struct fab_slice_kind kinds[] = {
        {before_last - odd, 0, slicing.chunk, full},
        {odd, 1, slicing.chunk, full},
        {1, (int)(before_last % traffic->variants), slicing.last_chunk, count - before_last * full},
    };
    for (size_t i = 0; i < FAB_LENGTH(kinds); i++)
        if (kinds[i].times > 0)
            traffic->kinds[traffic->kind_count++] = kinds[i];
    traffic->slices = before_last ? (double)count / (double)full : 1;
}

static fab_status build_plans(struct fab_traffic *traffic, int variant)
{
    int ranks = traffic->problem.layout->size;
    struct fab_plan *plans = traffic->plans[variant] = calloc(ranks, sizeof *plans);
    if (!plans)
        return fab_fail_memory("the plans");
    size_t messages = 0, steps = 0;
    for (int rank = 0; rank < ranks; rank++) {
        struct fab_plan *plan = &plans[rank];
        FAB_TRY(
            fab_plan_build(plan, traffic->choice.method, &traffic->problem, rank, false, variant));
        steps += plan->step_count;
        for (int i = 0; i < plan->step_count; i++)
            messages += plan->steps[i].send.blocks.count ? plan->steps[i].repeats : 0;
        if (messages > FAB_TRAFFIC_MESSAGES_MAX)
            return fab_fail(FAB_ERR_ARGUMENT,
                            "%s on %d ranks is past the limit of %d messages for each slice",
                            traffic->choice.algorithm->name, ranks, FAB_TRAFFIC_MESSAGES_MAX);
    }
    traffic->variants = variant + 1;
    if (variant == 0) {
        traffic->messages = messages;
        traffic->steps = steps;
    }
    return FAB_OK;
}

fab_status fab_traffic_init(struct fab_traffic *traffic, const struct fab_problem *problem,
                            const struct fab_algorithm *preferred)
{
    *traffic = (struct fab_traffic){*problem, .choice = fab_choose(problem, preferred)};
    const struct fab_method *method = traffic->choice.method;
    size_t count = problem->bytes / FAB_TRAFFIC_ELEMENT_BYTES;
    FAB_TRY(build_plans(traffic, 0));
    struct fab_slicing slicing = fab_slicing_for(method, problem, traffic->plans[0], false, count,
                                                 FAB_TRAFFIC_ELEMENT_BYTES);
    if ((method->traits & FAB_ALTERNATES) && slicing.slices > 1)
        FAB_TRY(build_plans(traffic, 1));
    traffic->slicing = slicing;
    sort_slices(traffic, slicing, count);
    return FAB_OK;
}

void fab_traffic_destroy(struct fab_traffic *traffic)
{
    for (size_t variant = 0; variant < FAB_LENGTH(traffic->plans); variant++) {
        for (int rank = 0; traffic->plans[variant] && rank < traffic->problem.layout->size; rank++)
            fab_plan_destroy(&traffic->plans[variant][rank]);
        free(traffic->plans[variant]);
    }
}

/* The elements of a vector's slice that lie before `block`. */
static size_t elements_before(const struct fab_slice_kind *kind, int block)
{
    return fab_min(block * kind->chunk, kind->length);
}

uint64_t fab_traffic_message_bytes(const struct fab_traffic *traffic,
                                   const struct fab_slice_kind *kind, int rank,
                                   const struct fab_move *move, int repeat)
{
    struct fab_range range =
        fab_span_at(&traffic->plans[kind->variant][rank], &move->blocks, repeat);
    if (!fab_collective_is_vector(traffic->problem.collective))
        return range.count * kind->length * FAB_TRAFFIC_ELEMENT_BYTES;

    int straight = (int)fab_min(range.count, range.high - range.start);
    size_t elements = elements_before(kind, range.start + straight) -
                      elements_before(kind, range.start) +
                      elements_before(kind, range.low + range.count - straight) -
                      elements_before(kind, range.low);
    return elements * FAB_TRAFFIC_ELEMENT_BYTES;
}

fab_status fab_inbox_init(struct fab_inbox *inbox, int ranks)
{
    *inbox = (struct fab_inbox){0, calloc(ranks, sizeof(int)), calloc(ranks, sizeof(double)),
                                calloc(ranks, sizeof(bool))};
    return inbox->senders && inbox->bytes && inbox->listed ? FAB_OK
                                                           : fab_fail_memory("the traffic");
}

static void add_step(struct fab_inbox *inbox, const struct fab_traffic *traffic,
                     const struct fab_slice_kind *kind, int rank, const struct fab_step *step)
{
    for (int repeat = 0; repeat < step->repeats; repeat++) {
        int sender = fab_plan_peer(&traffic->plans[kind->variant][rank], &step->receive, repeat);
        if (!inbox->listed[sender]) {
            inbox->listed[sender] = true;
            inbox->bytes[sender] = 0;
            inbox->senders[inbox->count++] = sender;
        }
        uint64_t bytes = fab_traffic_message_bytes(traffic, kind, rank, &step->receive, repeat);
        inbox->bytes[sender] += (double)kind->times * (double)bytes;
    }
}

void fab_inbox_fill(struct fab_inbox *inbox, const struct fab_traffic *traffic, int rank,
                    int variant)
{
    while (inbox->count > 0)
        inbox->listed[inbox->senders[--inbox->count]] = false;
    for (int k = 0; k < traffic->kind_count; k++) {
        const struct fab_slice_kind *kind = &traffic->kinds[k];
        const struct fab_plan *plan = &traffic->plans[kind->variant][rank];
        if (variant != FAB_ALL_VARIANTS && variant != kind->variant)
            continue;
        for (int i = 0; i < plan->step_count; i++)
            if (plan->steps[i].kind == FAB_EXCHANGE && plan->steps[i].receive.blocks.count > 0)
                add_step(inbox, traffic, kind, rank, &plan->steps[i]);
    }
}

void fab_inbox_destroy(struct fab_inbox *inbox)
{
    free(inbox->senders);
    free(inbox->bytes);
    free(inbox->listed);
}
