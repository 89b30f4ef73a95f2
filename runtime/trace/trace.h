/* FABCOLL_TRACE: a rank's latest calls with their times, and the files that are made of them. */
#ifndef FAB_RUNTIME_TRACE_TRACE_H
#define FAB_RUNTIME_TRACE_TRACE_H

#include "runtime/engine/journal.h"

#include <limits.h>
#include <stdio.h>

struct fab_trace_event {
    struct fab_journal_entry entry;
    int64_t start, end; /* nanoseconds since the trace began */
    int32_t rank, failed;
};

/* What a rank tells of itself with its events. */
struct fab_trace_source {
    char host[FAB_HOST_NAME_BYTES];
    int64_t began; /* on its host's clock */
    uint64_t calls, kept;
};

struct fab_trace {
    char stem[PATH_MAX - 32]; /* of the files' names */
    const char *extension;
    int rank, job_size;
    struct fab_trace_source source;
    size_t capacity;
    struct fab_trace_event events[]; /* a ring */
};

/* Whether FABCOLL_TRACE asks for a trace. */
bool fab_trace_is_wanted(const char *setting);

/* The caller frees the result, even after a failure. */
fab_status fab_trace_create(const char *setting, const char *host, int rank, int size,
                            struct fab_trace **created);

/* The call ends now. */
void fab_trace_add(struct fab_trace *trace, const struct fab_journal_entry *entry, int64_t start,
                   bool failed);

/* The events of some ranks, with times on one clock. */
struct fab_timeline {
    int job_size, first_rank, ranks;
    const struct fab_trace_source *sources;
    struct fab_trace_event *events;
    size_t count;
    int64_t clock_error; /* between hosts, at most */
};

/* Proves early that the job's files can be written. */
fab_status fab_trace_try_files(const struct fab_trace *trace);

/* These only warn if they fail. The first reorders the events. */
void fab_trace_save_job(const struct fab_trace *trace, struct fab_timeline *timeline);
void fab_trace_save_own(const struct fab_trace *trace);

/* The two formats. Both reorder the events, and return false if memory runs out. */
bool fab_timeline_write_json(struct fab_timeline *timeline, FILE *file);
bool fab_timeline_write_summary(struct fab_timeline *timeline, FILE *file);

#endif
