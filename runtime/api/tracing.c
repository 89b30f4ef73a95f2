#include "runtime/api/tracing.h"

#include "base/clock.h"
#include "runtime/engine/comm.h"
#include "runtime/trace/trace.h"

#include <stdlib.h>

enum { PINGS = 8 };

/* A host's clock read `theirs` when rank 0's read `ours`, give or take `error`. */
struct reading {
    int64_t ours, theirs, error;
};

/* Clocks drift, so they are compared at the start and at the end. */
struct fab_tracing {
    fab_comm *comm; /* the application's stray messages cannot get in */
    struct clock {
        struct reading first, last;
    } clocks[]; /* by host, on rank 0 */
};

/* The quickest round trip leaves the least doubt about when the answer was given. */
static fab_status read_clock(fab_comm *comm, int rank, struct reading *best)
{
    best->error = FAB_FOREVER;
    for (int i = 0; i < PINGS; i++) {
        int64_t asked = fab_clock_now(), theirs;
        FAB_TRY(fab_send(comm, NULL, 0, FAB_U8, rank, 0, NULL));
        FAB_TRY(fab_recv(comm, &theirs, 1, FAB_I64, rank, 0, NULL, NULL));
        int64_t half = (fab_clock_now() - asked) / 2;
        if (half < best->error)
            *best = (struct reading){asked + half, theirs, half};
    }
    return FAB_OK;
}

static fab_status tell_time(fab_comm *comm)
{
    for (int i = 0; i < PINGS; i++) {
        FAB_TRY(fab_recv(comm, NULL, 0, FAB_U8, 0, 0, NULL, NULL));
        FAB_TRY(fab_send(comm, &(int64_t){fab_clock_now()}, 1, FAB_I64, 0, 0, NULL));
    }
    return FAB_OK;
}

static fab_status compare_clocks(struct fab_tracing *tracing, bool at_end)
{
    const struct fab_layout *layout = &tracing->comm->layout;
    int rank = tracing->comm->rank;
    if (rank > 0)
        return fab_layout_local_index(layout, rank) == 0 ? tell_time(tracing->comm) : FAB_OK;
    for (int host = 1; host < layout->hosts; host++) {
        struct clock *clock = &tracing->clocks[host];
        FAB_TRY(read_clock(tracing->comm, layout->order[layout->host_starts[host]],
                           at_end ? &clock->last : &clock->first));
    }
    return FAB_OK;
}

static int64_t on_our_clock(const struct clock *clock, int64_t theirs)
{
    int64_t span = clock->last.theirs - clock->first.theirs, since = theirs - clock->first.theirs;
    int64_t drift = clock->last.ours - clock->first.ours - span;
    return clock->first.ours + since +
           (span > 0 ? (int64_t)((double)drift * (double)since / (double)span) : 0);
}

static struct fab_trace *swap_trace(struct fab_engine *engine, struct fab_trace *trace)
{
    fab_lock(&engine->net.lock);
    struct fab_trace *before = engine->recorder.trace;
    engine->recorder.trace = trace;
    fab_unlock(&engine->net.lock);
    return before;
}

static fab_status agree_to_begin(struct fab_tracing *tracing, const struct fab_trace *trace)
{
    char refusal[FAB_SENTENCE_MAX] = "";
    if (trace->rank == 0 && fab_trace_try_files(trace) != FAB_OK)
        snprintf(refusal, sizeof refusal, "%s", fab_last_error());
    FAB_TRY(compare_clocks(tracing, false));
    FAB_TRY(fab_broadcast(tracing->comm, refusal, sizeof refusal, FAB_U8, 0, NULL));
    FAB_TRY(fab_barrier(tracing->comm, NULL));
    return *refusal ? fab_fail(FAB_ERR_SETTING, "%s", refusal) : FAB_OK;
}

fab_status fab_tracing_begin(fab_comm *world)
{
    struct fab_engine *engine = world->engine;
    if (!fab_trace_is_wanted(engine->settings.trace))
        return FAB_OK;
    size_t clocks = world->rank == 0 ? world->layout.hosts : 0;
    struct fab_tracing *tracing = engine->recorder.tracing =
        calloc(1, sizeof *tracing + clocks * sizeof *tracing->clocks);
    if (!tracing)
        return fab_fail_memory("the trace");
    FAB_TRY(fab_comm_dup(world, &tracing->comm));

    struct fab_trace *trace;
    fab_status status = fab_trace_create(engine->settings.trace, engine->net.card.host, world->rank,
                                         world->size, &trace);
    if (status == FAB_OK)
        status = agree_to_begin(tracing, trace);
    if (status != FAB_OK) {
        free(trace);
        return status;
    }
    trace->source.began = fab_clock_now();
    swap_trace(engine, trace);
    return FAB_OK;
}

/* Afterwards the job's first event starts at 0. */
static void match_times(const struct fab_tracing *tracing, struct fab_timeline *timeline)
{
    const struct fab_layout *layout = &tracing->comm->layout;
    struct fab_trace_event *events = timeline->events, *end = events + timeline->count;
    int64_t origin = INT64_MAX;
    for (struct fab_trace_event *event = events; event < end; event++) {
        const struct clock *clock = &tracing->clocks[layout->host_of[event->rank]];
        int64_t began = timeline->sources[event->rank].began;
        event->start = on_our_clock(clock, began + event->start);
        event->end = on_our_clock(clock, began + event->end);
        origin = event->start < origin ? event->start : origin;
    }
    for (struct fab_trace_event *event = events; event < end; event++) {
        event->start -= origin;
        event->end -= origin;
    }
    for (const struct clock *clock = tracing->clocks; clock < tracing->clocks + layout->hosts;
         clock++)
        timeline->clock_error =
            (int64_t)fab_max(timeline->clock_error, fab_max(clock->first.error, clock->last.error));
}

/* Only rank 0 has the three arrays. */
static fab_status gather(fab_comm *comm, const struct fab_trace *trace,
                         struct fab_trace_source *sources, size_t *bytes,
                         struct fab_timeline *timeline)
{
    FAB_TRY(fab_gather(comm, &trace->source, sources, sizeof *sources, FAB_U8, 0, NULL));
    for (int rank = 0; sources && bytes && rank < comm->size; rank++) {
        bytes[rank] = sources[rank].kept * sizeof *trace->events;
        timeline->count += sources[rank].kept;
    }
    if (comm->rank == 0)
        timeline->events = calloc(timeline->count + 1, sizeof *trace->events);
    return fab_gatherv(comm, trace->events, trace->source.kept * sizeof *trace->events,
                       timeline->events, bytes, NULL, FAB_U8, 0, NULL);
}

static fab_status save_together(struct fab_tracing *tracing, const struct fab_trace *trace)
{
    fab_comm *comm = tracing->comm;
    FAB_TRY(compare_clocks(tracing, true));
    bool writes = comm->rank == 0;
    struct fab_trace_source *sources = writes ? calloc(comm->size, sizeof *sources) : NULL;
    size_t *bytes = writes ? calloc(comm->size, sizeof *bytes) : NULL;
    struct fab_timeline timeline = {comm->size, 0, comm->size, .sources = sources};

    /* Without memory the calls refuse their null buffers. */
    fab_status status = gather(comm, trace, sources, bytes, &timeline);
    if (status == FAB_OK && sources && timeline.events) {
        match_times(tracing, &timeline);
        fab_trace_save_job(trace, &timeline);
    }
    free(timeline.events);
    free(bytes);
    free(sources);
    return status == FAB_OK ? fab_barrier(comm, NULL) : status;
}

void fab_tracing_end(struct fab_engine *engine, bool together)
{
    struct fab_trace *trace = swap_trace(engine, NULL);
    if (trace && (!together || save_together(engine->recorder.tracing, trace) != FAB_OK))
        fab_trace_save_own(trace);
    free(trace);
}
