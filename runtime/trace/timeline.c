/* The timeline, in Chrome's Trace Event Format, which Perfetto opens. A rank is a process there. */
#include "runtime/trace/trace.h"

#include "base/integer.h"

#include <inttypes.h>
#include <stdlib.h>

/* Raised when a key is removed or changes its meaning, but not for a new key. */
enum { FORMAT = 1 };

static int by_rank_and_start(const void *left, const void *right)
{
    const struct fab_trace_event *a = left, *b = right;
    return a->rank != b->rank ? a->rank - b->rank : (a->start > b->start) - (a->start < b->start);
}

/* Viewers want the events of a thread to nest, so calls that overlap get a track each. */
struct tracks {
    int64_t *busy_until;
    size_t count;
};

static size_t find_track(struct tracks *tracks, const struct fab_trace_event *event)
{
    size_t track = 0;
    while (track < tracks->count && tracks->busy_until[track] > event->start)
        track++;
    tracks->count = fab_max(tracks->count, track + 1);
    tracks->busy_until[track] = event->end;
    return track;
}

/* Times are microseconds. %f would follow the program's locale. */
static void write_time(FILE *file, const char *key, int64_t nanoseconds)
{
    fprintf(file, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000, (int)(nanoseconds % 1000));
}

/* Viewers take 0 for the kernel's idle task, and a thread's number for unique across processes. */
static void write_event(FILE *file, const struct fab_trace_event *event, size_t track, int ranks)
{
    const struct fab_journal_entry *entry = &event->entry;
    struct fab_journal_text call = fab_journal_name(entry);
    fprintf(file, ",\n{\"ph\":\"X\",\"name\":\"%.*s\",\"pid\":%d,\"tid\":%zu",
            (int)strcspn(call.text, " "), call.text, event->rank + 1,
            event->rank + 1 + track * ranks);
    write_time(file, "ts", event->start);
    write_time(file, "dur", event->end - event->start);
    fprintf(file, ",\"args\":{\"rank\":%d,\"call\":\"%s\",\"arguments\":\"%s\",\"comm\":\"%s\"",
            event->rank, call.text, fab_journal_arguments(entry).text,
            fab_journal_comm(entry).text);
    if (fab_journal_is_collective(entry))
        fprintf(file, ",\"algorithm\":\"%s\"", fab_algorithm_name(entry->signature.algorithm));
    fputs(event->failed ? ",\"failed\":true}}" : "}}", file);
}

bool fab_timeline_write_json(struct fab_timeline *timeline, FILE *file)
{
    struct tracks tracks = {calloc(timeline->count + 1, sizeof *tracks.busy_until), 0};
    if (!tracks.busy_until)
        return false;
    /* Some versions of Perfetto stop reading at the first key that they do not know. */
    fputs("{\"traceEvents\":[", file);
    for (int i = 0; i < timeline->ranks; i++) {
        int rank = timeline->first_rank + i;
        fprintf(file,
                "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,"
                "\"args\":{\"name\":\"rank %d on %s\"}}",
                i > 0 ? "," : "", rank + 1, rank, timeline->sources[i].host);
    }

    qsort(timeline->events, timeline->count, sizeof *timeline->events, by_rank_and_start);
    for (size_t i = 0; i < timeline->count; i++) {
        const struct fab_trace_event *event = &timeline->events[i];
        if (i > 0 && event->rank != event[-1].rank)
            tracks.count = 0;
        write_event(file, event, find_track(&tracks, event), timeline->job_size);
    }
    fprintf(file, "\n],\"format\":%d}\n", FORMAT);
    free(tracks.busy_until);
    return true;
}
