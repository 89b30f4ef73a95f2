/* What writes the journal, and the trace if there is one. A call pays only for the three inline
 * functions, which read no clock unless the job is traced. */
#ifndef FAB_RUNTIME_ENGINE_RECORDER_H
#define FAB_RUNTIME_ENGINE_RECORDER_H

#include "runtime/engine/journal.h"

/* tests/bench/recording.sh makes it a variable, to time the hooks. */
#ifndef FAB_RECORDS
#define FAB_RECORDS 1
#endif

struct fab_engine;

struct fab_recorder {
    struct fab_journal *journal;
    struct fab_trace *trace;     /* NULL unless FABCOLL_TRACE is set */
    struct fab_tracing *tracing; /* likewise; it belongs to api/tracing.c */
    int fd;                      /* -1 if the journal is in private memory */
    int64_t waiting_since, next_look;
    bool dumped;
};

/* Before the ranks meet, and after. These three are called without the lock. */
fab_status fab_recorder_open(struct fab_recorder *recorder, const struct fab_boot *boot);
void fab_recorder_join(struct fab_engine *engine);
void fab_recorder_close(struct fab_recorder *recorder);

/* Notes what the calling thread waits for. */
void fab_recorder_look(struct fab_engine *engine, int64_t now);

/* A request has failed with its communicator. The first time, this tells of the recent calls. */
void fab_recorder_dump(fab_comm *comm);

/* The job has gone on, so the next failure is news again. */
void fab_recorder_recover(struct fab_recorder *recorder);

/* Each kind of request must call this or fab_recorder_note() when it starts. */
void fab_recorder_note_other(const fab_request *request);

void fab_recorder_trace_begin(fab_request *request) __attribute__((cold));
void fab_recorder_trace_end(const fab_request *request) __attribute__((cold));

/* Field by field: GCC builds a whole entry on the stack first. */
static inline void fab_recorder_note(struct fab_recorder *recorder,
                                     const struct fab_signature *signature, uint64_t comm,
                                     int64_t number)
{
    if (!FAB_RECORDS)
        return;
    struct fab_journal *journal = recorder->journal;
    struct fab_journal_entry *entry = journal->ring + journal->written++ % FAB_JOURNAL_ENTRIES;
    entry->signature = *signature;
    entry->comm = comm;
    entry->number = number;
}

static inline void fab_recorder_begin(struct fab_recorder *recorder, fab_request *request)
{
    if (FAB_RECORDS && recorder->trace)
        fab_recorder_trace_begin(request);
}

static inline void fab_recorder_count_end(struct fab_recorder *recorder)
{
    recorder->journal->finished += FAB_RECORDS;
}

static inline void fab_recorder_end(struct fab_recorder *recorder, const fab_request *request)
{
    fab_recorder_count_end(recorder);
    if (FAB_RECORDS && recorder->trace)
        fab_recorder_trace_end(request);
}

#endif
