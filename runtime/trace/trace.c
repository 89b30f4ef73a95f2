#include "runtime/trace/trace.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/text.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Rank 0 holds all of them at the end, and a viewer must cope with them too. */
enum { EVENTS_IN_JOB = 1 << 20, EVENTS_LEAST = 64, EVENTS_MOST = 1 << 17 };

#define DEFAULT_STEM "fabcoll-trace"

bool fab_trace_is_wanted(const char *setting)
{
    bool wanted;
    return fab_text_to_bool(setting, &wanted) ? wanted : *setting != '\0';
}

/* The path is made absolute, because programs change their directory. */
static fab_status name_files(struct fab_trace *trace, const char *setting)
{
    static atomic_int worlds;
    bool switched_on;
    const char *path = fab_text_to_bool(setting, &switched_on) ? "." : setting;
    size_t length = strlen(path);
    struct stat facts;
    bool folder = path[length - 1] == '/' || (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode));
    bool json = !folder && length > 5 && strcmp(path + length - 5, ".json") == 0;
    trace->extension = folder || json ? ".json" : "";

    char here[PATH_MAX] = "", serial[16] = "";
    if (*path != '/' && !getcwd(here, sizeof here))
        return fab_fail_errno("FABCOLL_TRACE: cannot find the working directory");
    int world = ++worlds;
    if (world > 1)
        snprintf(serial, sizeof serial, ".%d", world);
    if (snprintf(trace->stem, sizeof trace->stem, "%s%s%.*s%s%s", here, *here ? "/" : "",
                 (int)length - (json ? 5 : 0), path, folder ? "/" DEFAULT_STEM : "",
                 serial) >= (int)sizeof trace->stem)
        return fab_fail(FAB_ERR_SETTING, "FABCOLL_TRACE: the path is too long");
    return FAB_OK;
}

fab_status fab_trace_create(const char *setting, const char *host, int rank, int size,
                            struct fab_trace **created)
{
    size_t capacity = fab_clamp(EVENTS_IN_JOB / size, EVENTS_LEAST, EVENTS_MOST);
    struct fab_trace *trace = *created =
        calloc(1, sizeof *trace + capacity * sizeof *trace->events);
    if (!trace)
        return fab_fail_memory("the trace");
    trace->rank = rank;
    trace->job_size = size;
    trace->capacity = capacity;

    /* The name goes into JSON as it is. */
    for (size_t i = 0; host[i] && i < sizeof trace->source.host - 1; i++) {
        bool plain = host[i] >= ' ' && host[i] <= '~' && host[i] != '"' && host[i] != '\\';
        trace->source.host[i] = (char)(plain ? host[i] : '?');
    }
    return name_files(trace, setting);
}

void fab_trace_add(struct fab_trace *trace, const struct fab_journal_entry *entry, int64_t start,
                   bool failed)
{
    struct fab_trace_source *source = &trace->source;
    trace->events[source->calls++ % trace->capacity] = (struct fab_trace_event){
        *entry, start - source->began, fab_clock_now() - source->began, trace->rank, failed};
    source->kept = fab_min(source->calls, trace->capacity);
}

static fab_status create(const char *path, FILE **file)
{
    *file = fopen(path, "we");
    if (!*file && errno == ENOENT) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
        mkdir(folder, 0777);
        *file = fopen(path, "we");
    }
    return *file ? FAB_OK : fab_fail_errno("FABCOLL_TRACE: cannot write %.300s", path);
}

fab_status fab_trace_try_files(const struct fab_trace *trace)
{
    char path[PATH_MAX];
    FILE *file;
    struct stat facts;
    snprintf(path, sizeof path, "%s%s", trace->stem, trace->extension);
    FAB_TRY(create(path, &file));
    fclose(file);
    /* Neither an empty file nor an earlier job's should be left, if this job fails. */
    if (lstat(path, &facts) == 0 && S_ISREG(facts.st_mode))
        unlink(path);
    return FAB_OK;
}

static void save(const struct fab_trace *trace, const char *ending, struct fab_timeline *timeline,
                 bool (*write_to)(struct fab_timeline *, FILE *))
{
    char path[PATH_MAX];
    FILE *file;
    snprintf(path, sizeof path, "%s%s", trace->stem, ending);
    if (create(path, &file) != FAB_OK) {
        fab_log(FAB_LOG_WARN, "%s", fab_last_error());
        return;
    }
    bool written = write_to(timeline, file) && !ferror(file);
    if (fclose(file) != 0 || !written)
        fab_log(FAB_LOG_WARN, "FABCOLL_TRACE: cannot write all of %s: %s", path, strerror(errno));
}

void fab_trace_save_job(const struct fab_trace *trace, struct fab_timeline *timeline)
{
    save(trace, trace->extension, timeline, fab_timeline_write_json);
    save(trace, ".summary.txt", timeline, fab_timeline_write_summary);
}

void fab_trace_save_own(const struct fab_trace *trace)
{
    char ending[32];
    size_t count = trace->source.kept;
    struct fab_timeline timeline = {trace->job_size,
                                    trace->rank,
                                    1,
                                    &trace->source,
                                    calloc(count + 1, sizeof *trace->events),
                                    count,
                                    0};
    if (!timeline.events) {
        fab_log(FAB_LOG_WARN, "FABCOLL_TRACE: there is no memory to write the trace");
        return;
    }
    memcpy(timeline.events, trace->events, count * sizeof *trace->events);
    snprintf(ending, sizeof ending, ".rank%d.json", trace->rank);
    save(trace, ending, &timeline, fab_timeline_write_json);
    free(timeline.events);
}
