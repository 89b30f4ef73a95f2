#include "runtime/engine/recorder.h"

#include "runtime/engine/message.h"
#include "runtime/engine/watchdog.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/shared.h"
#include "runtime/trace/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* About so many ranks of a job print their calls after a failure, and so many calls each. */
enum { DUMPING_RANKS = 4, DUMPED_CALLS = 8 };

/* ---- The journal's memory ---- */

/* Until the ranks have met, only the launcher's variables tell jobs apart. One is a secret. */
static uint64_t provisional_job(void)
{
    static const char *const names[] = {"PMIX_NAMESPACE", "MASTER_PORT", "TORCHELASTIC_RUN_ID"};
    uint64_t hash = 0;
    for (size_t i = 0; i < FAB_LENGTH(names); i++) {
        const char *value = getenv(names[i]);
        hash = fab_hash_text(hash, value ? value : "");
    }
    return (uint32_t)hash;
}

fab_status fab_recorder_open(struct fab_recorder *recorder, const struct fab_boot *boot)
{
    void *memory = NULL;
    recorder->fd = -1;
    if (fab_shared_create_named(FAB_JOURNAL_NAME, sizeof *recorder->journal, &recorder->fd) !=
            FAB_OK ||
        fab_shared_map(recorder->fd, sizeof *recorder->journal, &memory) != FAB_OK) {
        fab_log(FAB_LOG_INFO, "fabinfo will not see this rank: %s", fab_last_error());
        fab_close(&recorder->fd);
        memory = calloc(1, sizeof *recorder->journal);
    }
    struct fab_journal *journal = recorder->journal = memory;
    if (!journal)
        return fab_fail_memory("the journal");

    const char *run = getenv("TORCHELASTIC_RUN_ID");
    snprintf(journal->run, sizeof journal->run, "%s", run ? run : "");
    gethostname(journal->host, sizeof journal->host - 1);
    journal->pid = getpid();
    journal->rank = boot->rank;
    journal->size = boot->size;
    journal->job = provisional_job();
    journal->version = FAB_JOURNAL_VERSION;
    return FAB_OK;
}

static void list_hosts(const struct fab_recorder *recorder, struct fab_net *net)
{
    const struct fab_layout *layout = &net->roster.layout;
    off_t end = sizeof *recorder->journal;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        limit.rlim_cur < end + (rlim_t)layout->hosts * FAB_HOST_NAME_BYTES)
        return;
    for (int host = 0; host < (net->rank == 0 ? layout->hosts : 1); host++) {
        struct fab_card card;
        int first = layout->order[layout->host_starts[host]];
        if (fab_boot_lookup(net->boot, first, &card, sizeof card) != FAB_OK ||
            pwrite(recorder->fd, card.host, sizeof card.host, end) != sizeof card.host)
            return;
        end += sizeof card.host;
    }
}

void fab_recorder_join(struct fab_engine *engine)
{
    struct fab_recorder *recorder = &engine->recorder;
    struct fab_net *net = &engine->net;
    fab_lock(&net->lock);
    recorder->journal->job = fab_siphash(net->roster.secret, "job", strlen("job"));
    if (recorder->fd >= 0 && net->roster.layout.hosts > 1 &&
        fab_layout_local_index(&net->roster.layout, net->rank) == 0)
        list_hosts(recorder, net);
    fab_unlock(&net->lock);
}

void fab_recorder_close(struct fab_recorder *recorder)
{
    free(recorder->tracing);
    if (!recorder->journal)
        return;
    if (recorder->fd >= 0)
        munmap(recorder->journal, sizeof *recorder->journal);
    else
        free(recorder->journal);
    fab_close(&recorder->fd);
}

/* ---- Calls ---- */

static struct fab_journal_entry entry_of(const fab_request *request)
{
    const fab_comm *comm = request->comm;
    if (request->signature)
        return (struct fab_journal_entry){*request->signature, comm->id, (int64_t)request->call};
    if (request->ops != &fab_send_ops && request->ops != &fab_receive_ops)
        return (struct fab_journal_entry){{.collective = FAB_JOURNAL_OTHER}, comm->id, 0};

    const struct fab_message *message = fab_container_of(request, struct fab_message, request);
    int rank = message->claimed ? message->envelope.rank : message->rank;
    struct fab_signature signature = {
        .count = message->bytes,
        .root = rank == FAB_ANY_RANK ? rank : comm->members[rank],
        .collective = request->ops == &fab_send_ops ? FAB_JOURNAL_SEND : FAB_JOURNAL_RECEIVE};
    return (struct fab_journal_entry){signature, comm->id,
                                      message->claimed ? message->envelope.tag : message->tag};
}

/* Programs poll with probes, which would crowd out all else, so those only count as running. */
void fab_recorder_note_other(const fab_request *request)
{
    struct fab_recorder *recorder = &request->comm->engine->recorder;
    struct fab_journal_entry entry = entry_of(request);
    if (entry.signature.collective == FAB_JOURNAL_OTHER)
        recorder->journal->finished--;
    else
        fab_recorder_note(recorder, &entry.signature, entry.comm, entry.number);
}

void fab_recorder_trace_begin(fab_request *request)
{
    request->started_at = fab_clock_now();
}

void fab_recorder_trace_end(const fab_request *request)
{
    struct fab_journal_entry entry = entry_of(request);
    if (entry.signature.collective != FAB_JOURNAL_OTHER)
        fab_trace_add(request->comm->engine->recorder.trace, &entry, request->started_at,
                      request->failed);
}

/* ---- Waits ---- */

/* A collective before a message, since receives are often posted long ahead. */
static const fab_request *find_awaited(struct fab_engine *engine)
{
    fab_list_each (node, &engine->active)
        if (fab_container_of(node, fab_request, node)->signature)
            return fab_container_of(node, fab_request, node);
    if (!fab_list_empty(&engine->active))
        return fab_container_of(engine->active.next, fab_request, node);
    fab_list_each (node, &engine->comms) {
        struct fab_list *receives = &fab_container_of(node, fab_comm, node)->receives;
        if (!fab_list_empty(receives))
            return fab_container_of(receives->previous, fab_request, node);
    }
    return NULL;
}

void fab_recorder_look(struct fab_engine *engine, int64_t now)
{
    struct fab_recorder *recorder = &engine->recorder;
    struct fab_journal *journal = recorder->journal;
    if (engine->progress_thread_runs && pthread_equal(pthread_self(), engine->progress_thread))
        return;
    int64_t period = fab_watchdog_period(engine);
    recorder->next_look = now + period / 2;
    const fab_request *request = find_awaited(engine);
    if (!request)
        return;

    struct fab_journal_wait wait = {entry_of(request), journal->written, journal->finished,
                                    fab_clock_real(), .valid_for = 2 * FAB_SECOND + 4 * period};
    if (wait.written != journal->wait.written || wait.finished != journal->wait.finished ||
        wait.seen_at - journal->wait.seen_at > wait.valid_for)
        recorder->waiting_since = now;
    wait.waited = now - recorder->waiting_since;
    struct fab_blockers blockers = {0};
    request->ops->find_blockers(request, &blockers);
    for (int i = 0; i < blockers.count && i < FAB_JOURNAL_BLOCKERS; i++)
        wait.blockers[wait.blocker_count++] = blockers.list[i].rank;
    journal->wait = wait;
}

/* ---- Failures ---- */

static void print_calls(const struct fab_journal *journal, enum fab_log_level level, size_t most)
{
    char line[2 * FAB_SENTENCE_MAX - 64] = "";
    size_t used = 0;
    for (size_t age = 1; age <= fab_min(journal->written, most) && used < sizeof line; age++) {
        const struct fab_journal_entry *entry =
            &journal->ring[(journal->written - age) % FAB_JOURNAL_ENTRIES];
        struct fab_journal_text arguments = fab_journal_arguments(entry);
        bool in_world = entry->comm == FAB_WORLD_ID, bare = !*arguments.text;
        used += snprintf(line + used, sizeof line - used, "%s%s%s%s%s%s%s", age > 1 ? "; " : "",
                         fab_journal_name(entry).text, bare ? "" : " (", arguments.text,
                         bare ? "" : ")", in_world ? "" : " on ",
                         in_world ? "" : fab_journal_comm(entry).text);
    }
    if (used > 0)
        fab_log(level, "recent calls, newest first: %s", line);
}

void fab_recorder_dump(fab_comm *comm)
{
    struct fab_recorder *recorder = &comm->engine->recorder;
    snprintf(recorder->journal->failure, sizeof recorder->journal->failure, "%s",
             comm->cause.sentence);
    if (recorder->dumped)
        return;
    recorder->dumped = true;

    /* Two at least, because one may be the rank that was lost. */
    size_t share = fab_max(2, (size_t)DUMPING_RANKS * comm->size / comm->engine->net.size);
    print_calls(recorder->journal, (size_t)comm->rank < share ? FAB_LOG_WARN : FAB_LOG_INFO,
                DUMPED_CALLS);
    if (recorder->trace)
        fab_trace_save_own(recorder->trace);
}

void fab_recorder_recover(struct fab_recorder *recorder)
{
    recorder->dumped = false;
    recorder->journal->failure[0] = '\0';
}
