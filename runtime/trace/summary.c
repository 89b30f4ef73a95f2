/* The summary: which ranks kept the others waiting. A rank is late for a collective call by the
 * time from the median rank's start to its own. */
#include "runtime/trace/trace.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FORMAT = 1 };

struct tally {
    int rank;
    uint64_t calls, last;
    int64_t late, worst, inside;
};

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_calls(const struct fab_journal_entry *a, const struct fab_journal_entry *b)
{
    if (fab_journal_is_collective(a) != fab_journal_is_collective(b))
        return fab_journal_is_collective(a) ? -1 : 1;
    return a->comm != b->comm ? compare((int64_t)a->comm, (int64_t)b->comm)
                              : compare(a->number, b->number);
}

static int by_call_and_start(const void *left, const void *right)
{
    const struct fab_trace_event *a = left, *b = right;
    int order = compare_calls(&a->entry, &b->entry);
    return order ? order : compare(a->start, b->start);
}

static int by_lateness(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    return a->late != b->late ? compare(b->late, a->late) : a->rank - b->rank;
}

static void add_call(struct tally *tallies, const struct fab_trace_event *events, size_t ranks)
{
    int64_t median = events[(ranks - 1) / 2].start;
    for (size_t i = 0; i < ranks; i++) {
        struct tally *tally = &tallies[events[i].rank];
        int64_t late = events[i].start > median ? events[i].start - median : 0;
        tally->calls++;
        tally->last += ranks > 1 && i == ranks - 1;
        tally->late += late;
        tally->worst = late > tally->worst ? late : tally->worst;
        tally->inside += events[i].end - events[i].start;
    }
}

/* Returns the number of calls. The final barrier holds up no work, so it does not count. */
static size_t add_calls(struct tally *tallies, struct fab_timeline *timeline)
{
    struct fab_trace_event *events = timeline->events;
    size_t calls = 0, count = timeline->count;
    qsort(events, count, sizeof *events, by_call_and_start);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct fab_journal_entry *entry = &events[first].entry;
        while (end < count && compare_calls(entry, &events[end].entry) == 0)
            end++;
        if (fab_journal_is_collective(entry) && !entry->signature.finalizing) {
            add_call(tallies, events + first, end - first);
            calls++;
        }
    }
    return calls;
}

static void write_milliseconds(FILE *file, int64_t nanoseconds)
{
    fprintf(file, " %8" PRId64 ".%03d", nanoseconds / FAB_MILLISECOND,
            (int)(nanoseconds % FAB_MILLISECOND / FAB_MICROSECOND));
}

static void write_heading(const struct fab_timeline *timeline, size_t calls, FILE *file)
{
    uint64_t dropped = 0;
    for (int rank = 0; rank < timeline->ranks; rank++)
        dropped += timeline->sources[rank].calls - timeline->sources[rank].kept;
    fprintf(file, "# fabcoll-stragglers %d\n", FORMAT);
    fprintf(file, "# %d ranks, the worst straggler first, over %zu collective calls.\n",
            timeline->ranks, calls);
    if (dropped > 0)
        fprintf(file, "# The ranks' %" PRIu64 " oldest events did not fit, and are left out.\n",
                dropped);
    if (timeline->clock_error > 0)
        fprintf(file, "# The hosts' clocks were matched to within %" PRId64 " us.\n",
                timeline->clock_error / FAB_MICROSECOND + 1);
    fprintf(file, "# %4s  %-16s %12s %12s %10s %10s %12s\n", "rank", "host", "late_ms", "worst_ms",
            "came_last", "calls", "in_calls_ms");
}

bool fab_timeline_write_summary(struct fab_timeline *timeline, FILE *file)
{
    struct tally *tallies = calloc(timeline->ranks, sizeof *tallies);
    if (!tallies)
        return false;
    for (int rank = 0; rank < timeline->ranks; rank++)
        tallies[rank].rank = rank;
    write_heading(timeline, add_calls(tallies, timeline), file);

    qsort(tallies, timeline->ranks, sizeof *tallies, by_lateness);
    for (const struct tally *tally = tallies; tally < tallies + timeline->ranks; tally++) {
        fprintf(file, "%6d  %-16s", tally->rank, timeline->sources[tally->rank].host);
        write_milliseconds(file, tally->late);
        write_milliseconds(file, tally->worst);
        fprintf(file, " %10" PRIu64 " %10" PRIu64, tally->last, tally->calls);
        write_milliseconds(file, tally->inside);
        fputc('\n', file);
    }
    free(tallies);
    return true;
}
