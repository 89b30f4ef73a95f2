#include "tools/info/journals.h"

#include "base/clock.h"
#include "base/integer.h"
#include "launcher/notice.h"
#include "runtime/engine/journal.h"
#include "tools/common/command.h"
#include "tools/info/problems.h"
#include "tools/info/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_BYTES_MAX (64 * FAB_MIB)

#define TEXT_OF(field) tool_json_text(info_format("%.*s", (int)sizeof(field), field).text)

struct process {
    long pid, own_pid; /* the second is in its own namespace */
    bool stopped;
};

static struct process read_process(const char *folder, long pid)
{
    struct process process = {pid, pid, false};
    FILE *file = fopen(info_path(folder, "status").text, "re");
    for (char line[256]; file && fgets(line, sizeof line, file);) {
        if (strncmp(line, "State:\t", strlen("State:\t")) == 0)
            process.stopped = strstr(line, "stop") != NULL;
        if (strncmp(line, "NSpid:\t", strlen("NSpid:\t")) == 0)
            process.own_pid = strtol(strrchr(line, '\t'), NULL, 10);
    }
    if (file)
        fclose(file);
    return process;
}

/* ---- A rank ---- */

static json_t *describe_call(const struct fab_journal_entry *entry)
{
    return json_pack("{s:s, s:s, s:s, s:o}", "name", fab_journal_name(entry).text, "arguments",
                     fab_journal_arguments(entry).text, "comm", fab_journal_comm(entry).text,
                     "number",
                     fab_journal_is_collective(entry) ? json_integer(entry->number) : json_null());
}

static int64_t count_running(const struct fab_journal *journal)
{
    return (int64_t)(journal->written - journal->finished);
}

static bool is_waiting(const struct fab_journal *journal)
{
    const struct fab_journal_wait *wait = &journal->wait;
    return count_running(journal) > 0 && wait->written == journal->written &&
           wait->finished == journal->finished &&
           (double)fab_clock_real() - (double)wait->seen_at < (double)wait->valid_for;
}

static void add_wait(json_t *rank, const struct fab_journal *journal)
{
    const struct fab_journal_wait *wait = &journal->wait;
    json_t *awaited = json_array();
    for (int i = 0; i < wait->blocker_count && i < FAB_JOURNAL_BLOCKERS; i++) {
        bool known = wait->blockers[i] < 0 || wait->blockers[i] >= journal->size;
        for (int before = 0; before < i; before++)
            known |= wait->blockers[before] == wait->blockers[i];
        if (!known)
            tool_json_append(awaited, json_integer(wait->blockers[i]));
    }
    tool_json_merge(rank,
                    json_pack("{s:o, s:f, s:o}", "call", describe_call(&wait->entry), "seconds",
                              (double)wait->waited / FAB_SECOND, "waits_for", awaited));
}

static void add_calls(json_t *rank, const struct fab_journal *journal, size_t calls)
{
    json_t *recent = json_array(), *latest = json_object();
    for (size_t age = fab_min(journal->written, FAB_JOURNAL_ENTRIES); age > 0; age--) {
        const struct fab_journal_entry *entry =
            &journal->ring[(journal->written - age) % FAB_JOURNAL_ENTRIES];
        if (fab_journal_is_collective(entry))
            tool_json_set(latest, fab_journal_comm(entry).text, json_integer(entry->number));
        if (age <= calls)
            tool_json_append(recent, describe_call(entry));
        if (age == 1)
            tool_json_set(rank, "call", describe_call(entry));
    }
    tool_json_merge(rank, json_pack("{s:o, s:o}", "latest", latest, "recent", recent));
}

/* fabrun's name for the run is unique. Other launchers' need not be. */
static json_t *name_job(const struct fab_journal *journal)
{
    struct info_text run = info_format("%.*s", (int)sizeof journal->run, journal->run);
    bool fabruns = strlen(run.text) == 16 && strspn(run.text, "0123456789abcdef") == 16;
    return fabruns ? json_string(run.text) : json_sprintf("%016" PRIx64, journal->job);
}

static void add_rank(json_t *ranks, const char *data, size_t bytes, struct process process,
                     int calls)
{
    const struct fab_journal *journal = (const void *)data;
    /* A forked child holds its parent's journal. */
    if (bytes < sizeof *journal || journal->version != FAB_JOURNAL_VERSION ||
        journal->pid != process.own_pid)
        return;
    bool waiting = !process.stopped && is_waiting(journal);
    const char *state = process.stopped              ? "stopped"
                        : !journal->joined           ? "starting"
                        : waiting                    ? "waiting"
                        : count_running(journal) > 0 ? "busy"
                                                     : "computing";
    json_t *hosts = json_array();
    for (size_t at = sizeof *journal; at + sizeof journal->host <= bytes;
         at += sizeof journal->host)
        tool_json_append(
            hosts, tool_json_text(info_format("%.*s", (int)sizeof journal->host, data + at).text));
    json_t *rank = json_pack(
        "{s:o, s:o, s:i, s:o, s:i, s:o, s:I, s:s, s:I, s:n, s:o}", "job", name_job(journal),
        "world", json_sprintf("%016" PRIx64, journal->job), "size", journal->size, "hosts", hosts,
        "rank", journal->rank, "host", TEXT_OF(journal->host), "pid", (json_int_t)process.own_pid,
        "state", state, "unfinished", (json_int_t)count_running(journal), "call", "failure",
        *journal->failure ? TEXT_OF(journal->failure) : json_null());
    add_calls(rank, journal, calls);
    if (waiting)
        add_wait(rank, journal);
    tool_json_append(ranks, rank);
}

/* ---- A daemon ---- */

static void add_notice(json_t *notices, const char *data, size_t bytes)
{
    json_t *words = json_array(), *rsh = json_array();
    for (const char *at = data; at < data + bytes; at += strlen(at) + 1)
        tool_json_append(words, json_string_nocheck(at));
    if (json_array_size(words) > 3 && strcmp(data, FAB_NOTICE_VERSION) == 0) {
        json_t *notice = json_pack("{s:O, s:O, s:O}", "job", json_array_get(words, 1), "rsh", rsh,
                                   "logins", words);
        long count = strtol(json_string_value(json_array_get(words, 2)), NULL, 10);
        for (long i = -3; i < count && json_array_size(words) > 0; i++) {
            if (i >= 0)
                json_array_append(rsh, json_array_get(words, 0));
            json_array_remove(words, 0);
        }
        tool_json_append(notices, notice);
    }
    json_decref(words);
    json_decref(rsh);
}

/* ---- Finding them ---- */

/* Another user's notice would have us run a command of their choice, so even root takes only its
 * own. The result ends in a null. */
static char *read_own_file(int folder, const char *name, size_t *bytes)
{
    struct stat facts;
    char *data = NULL;
    int fd = openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_uid == geteuid() &&
        (size_t)facts.st_size <= FILE_BYTES_MAX) {
        data = tool_allocate(facts.st_size + 1, 1);
        ssize_t got = read(fd, data, facts.st_size);
        *bytes = got > 0 ? got : 0;
    }
    close(fd);
    return data;
}

static void search_process(const char *folder, long pid, int calls, json_t *ranks, json_t *notices)
{
    struct stat facts;
    DIR *descriptors = stat(folder, &facts) == 0 && facts.st_uid == geteuid()
                           ? opendir(info_path(folder, "fd").text)
                           : NULL;
    if (!descriptors)
        return;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        char target[64] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) < 0)
            continue;
        bool journal = strcmp(target, "/memfd:" FAB_JOURNAL_NAME " (deleted)") == 0;
        bool notice = strcmp(target, "/memfd:" FAB_NOTICE_NAME " (deleted)") == 0;
        size_t bytes = 0;
        char *data =
            journal || notice ? read_own_file(dirfd(descriptors), entry->d_name, &bytes) : NULL;
        if (data && journal)
            add_rank(ranks, data, bytes, read_process(folder, pid), calls);
        if (data && notice)
            add_notice(notices, data, bytes);
        free(data);
    }
    closedir(descriptors);
}

void info_journals_read(int calls, json_t *ranks, json_t *notices)
{
    json_t *names = info_list("/proc", ""), *name;
    size_t index;
    json_array_foreach (names, index, name) {
        long pid = strtol(json_string_value(name), NULL, 10);
        if (pid > 0)
            search_process(info_path("/proc", json_string_value(name)).text, pid, calls, ranks,
                           notices);
    }
    json_decref(names);
}
