/* What `fabinfo job` reads: ranks' journals, which may be torn, and a daemon's notice. They are
 * this process's own files, and no other process is looked at. */
#include "tests/fuzz/fuzz.h"

#include "base/clock.h"
#include "launcher/notice.h"
#include "runtime/engine/comm.h"
#include "runtime/engine/journal.h"
#include "tools/info/job_table.h"
#include "tools/info/journals.h"
#include "tools/info/sysfs.h"
#include "tools/info/waits.h"

#include <sys/mman.h>
#include <unistd.h>

enum { RANKS = 3 };

WRAPPER(info_list);

json_t *__wrap_info_list(const char *folder, const char *name)
{
    (void)folder, (void)name;
    return json_pack("[o]", json_sprintf("%d", getpid()));
}

static int post(const char *name, const void *data, size_t bytes)
{
    int fd = memfd_create(name, MFD_CLOEXEC);
    fuzz_require(write(fd, data, bytes) == (ssize_t)bytes);
    return fd;
}

/* Unless it is altered, each rank waits in the first barrier for the next. */
static int post_journal(int rank)
{
    struct fab_journal_entry barrier = {.comm = FAB_WORLD_ID, .number = 1};
    struct fab_journal journal = {
        FAB_JOURNAL_VERSION,
        getpid(),
        rank,
        RANKS,
        .written = 1,
        .ring = {barrier},
        .wait = {barrier, .written = 1, .valid_for = INT64_MAX, .waited = 9 * FAB_SECOND,
                 .blocker_count = 1, .blockers = {(rank + 1) % RANKS}},
        .joined = true,
        .host = "h1",
    };
    fuzz_alter(&journal, sizeof journal);
    return post(FAB_JOURNAL_NAME, &journal, sizeof journal);
}

static int post_notice(void)
{
    char notice[256];
    size_t bytes = 0;
    while (fuzz_has_more() && bytes < sizeof notice)
        notice[bytes++] = (char)fuzz_byte();
    return post(FAB_NOTICE_NAME, notice, bytes);
}

static void report(json_t *ranks)
{
    json_t *job = json_pack("{s:s, s:O}", "job", "name", "ranks", ranks);
    info_waits_explain(job, 0);
    char *text = json_dumps(job, 0);
    fuzz_require(text);
    free(text);

    size_t bytes;
    FILE *real = stdout;
    stdout = open_memstream(&text, &bytes);
    info_print_job(job);
    fclose(stdout);
    stdout = real;
    fuzz_note("%s", text);
    free(text);
    json_decref(job);
}

void fuzz_target(void)
{
    int files[RANKS + 1];
    for (int rank = 0; rank < RANKS; rank++)
        files[rank] = post_journal(rank);
    files[RANKS] = post_notice();

    json_t *ranks = json_array(), *notices = json_array(), *notice;
    size_t index;
    info_journals_read(FAB_JOURNAL_ENTRIES, ranks, notices);
    report(ranks);
    json_array_foreach (notices, index, notice)
        fuzz_note("%zu words reach %zu hosts", json_array_size(json_object_get(notice, "rsh")),
                  json_array_size(json_object_get(notice, "logins")));
    json_decref(ranks);
    json_decref(notices);
    for (size_t i = 0; i < FAB_LENGTH(files); i++)
        close(files[i]);
}

static void put_notice(const char *rsh_words)
{
    for (int rank = 0; rank < RANKS; rank++)
        fuzz_put_no_change();
    const char *words[] = {FAB_NOTICE_VERSION, "run", rsh_words, "ssh", "h1", "h2"};
    for (size_t i = 0; i < FAB_LENGTH(words); i++)
        fuzz_put_text(words[i]);
}

void fuzz_samples(void)
{
    fuzz_put_no_change();
    fuzz_sample("a deadlock", "rank 0 waits for rank 1, which waits for rank 2, which waits");

    FUZZ_PUT_CHANGE(struct fab_journal, finished, 1);
    fuzz_sample("a rank that computes", "keeps the others waiting: it is computing after barrier");

    FUZZ_PUT_CHANGE(struct fab_journal, wait.blocker_count, INT32_MAX);
    fuzz_sample("more blockers than there is room for", "for 9.0 s, on rank 1, 0\n");

    FUZZ_PUT_CHANGE(struct fab_journal, version, FAB_JOURNAL_VERSION + 1);
    fuzz_sample("a journal of a later version", "with 2 ranks");

    put_notice("1");
    fuzz_sample("a notice", "1 words reach 2 hosts");

    put_notice("99999999999999999999");
    fuzz_sample("a notice with too few words", "3 words reach 0 hosts");
}
