#include "tools/bench/tuning_file.h"

#include "base/integer.h"
#include "base/text.h"
#include "tools/bench/job.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char signature[] = "fabcoll-tuning 1";

struct draft {
    const char *path;
    char target[PATH_MAX]; /* the path, past any symbolic link */
    char temporary[PATH_MAX + 8];
    char *old_text, *old_rules;
    FILE *stream;
};

static _Noreturn void cannot_write(const struct draft *draft, const char *reason)
{
    if (*draft->temporary)
        unlink(draft->temporary);
    bench_fail(BENCH_EXIT_FAILURE, "cannot write the tuning file \"%.300s\": %s", draft->path,
               reason);
}

/* Reads what is there now, and returns the permissions that the new file should have. */
static mode_t read_old(struct draft *draft)
{
    struct stat old;
    if (stat(draft->target, &old) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return 0666 & ~mask;
    }
    if (!S_ISREG(old.st_mode))
        cannot_write(draft, "it is not a regular file");
    if (fab_text_read_file(draft->target, "tuning file", FAB_MIB, &draft->old_text) != FAB_OK)
        cannot_write(draft, fab_error_get());

    draft->old_rules = draft->old_text;
    const char *line;
    do
        line = fab_text_next_line(&draft->old_rules);
    while (line && !*line);
    if (line && strcasecmp(line, signature) != 0)
        cannot_write(draft, "it exists, and does not begin \"fabcoll-tuning 1\"");
    return old.st_mode & 0777;
}

static void draft_open(struct draft *draft, const char *path)
{
    *draft = (struct draft){.path = path};
    if (!*path || strlen(path) >= sizeof draft->target)
        cannot_write(draft, "its name is empty or too long");
    if (!realpath(path, draft->target))
        memcpy(draft->target, path, strlen(path) + 1);
    mode_t mode = read_old(draft);

    snprintf(draft->temporary, sizeof draft->temporary, "%s.XXXXXX", draft->target);
    int fd = mkstemp(draft->temporary);
    if (fd < 0)
        *draft->temporary = '\0';
    if (fd < 0 || fchmod(fd, mode) != 0 || !(draft->stream = fdopen(fd, "w")))
        cannot_write(draft, strerror(errno));
}

void bench_tuning_file_probe(const char *path)
{
    struct draft draft;
    draft_open(&draft, path);
    fclose(draft.stream);
    unlink(draft.temporary);
    free(draft.old_text);
}

static bool is_number(const char *text, int number)
{
    uint64_t value;
    return fab_text_to_count(text, INT32_MAX, &value) && value == (uint64_t)number;
}

static bool is_replaced(const char *line, const struct bench_rule *rules, size_t length)
{
    char collective[32], ranks[16], hosts[16];
    if (sscanf(line, "%31s %15s %15s", collective, ranks, hosts) != 3 ||
        !is_number(ranks, bench_job.ranks) || !is_number(hosts, bench_job.hosts))
        return false;
    for (size_t i = 0; i < length; i++)
        if (strcasecmp(collective, rules[i].collective->name) == 0)
            return true;
    return false;
}

void bench_tuning_file_write(const char *path, const struct bench_rule *rules, size_t length)
{
    struct draft draft;
    draft_open(&draft, path);
    fprintf(draft.stream, "%s\n# COLLECTIVE RANKS HOSTS FROM_BYTES ALGORITHM\n", signature);
    for (const char *line; draft.old_rules && (line = fab_text_next_line(&draft.old_rules));)
        if (*line && !is_replaced(line, rules, length))
            fprintf(draft.stream, "%s\n", line);
    for (size_t i = 0; i < length; i++)
        fprintf(draft.stream, "%s %d %d %zu %s\n", rules[i].collective->name, bench_job.ranks,
                bench_job.hosts, rules[i].from_bytes, rules[i].algorithm);
    free(draft.old_text);

    if (fflush(draft.stream) != 0 || ferror(draft.stream) || fsync(fileno(draft.stream)) != 0 ||
        fclose(draft.stream) != 0 || rename(draft.temporary, draft.target) != 0)
        cannot_write(&draft, strerror(errno));
}
