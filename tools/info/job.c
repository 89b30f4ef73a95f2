/* fabinfo job: finds this user's jobs on this host, and follows them to their other hosts. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/shell.h"
#include "runtime/engine/journal.h"
#include "tools/common/units.h"
#include "tools/info/commands.h"
#include "tools/info/job_table.h"
#include "tools/info/journals.h"
#include "tools/info/remote.h"
#include "tools/info/waits.h"

#include <string.h>

static const char *host_list, *rsh_text, *calls_text, *timeout_text, *raw;

struct search {
    const char *wanted; /* a job's name, or NULL for all */
    json_t *rsh;        /* for hosts that no notice names */
    json_t *names;      /* as keys: the jobs that were seen on this host */
    json_t *worlds;     /* by id: each has the keys "job", "ranks" and "hosts" */
    json_t *asked, *to_ask, *silent;
};

static bool is_wanted(const struct search *search, const json_t *item)
{
    return !search->wanted || strcmp(search->wanted, tool_json_string(item, "job")) == 0;
}

static json_t *new_world(const char *name, int size)
{
    json_t *ranks = json_array();
    for (int rank = 0; rank < size; rank++)
        tool_json_append(ranks, json_pack("{s:i, s:n, s:s, s:n}", "rank", rank, "host", "state",
                                          "missing", "call"));
    return json_pack("{s:s, s:o, s:[]}", "job", name, "ranks", ranks, "hosts");
}

static void add_rank(struct search *search, json_t *rank)
{
    const char *id = tool_json_string(rank, "world");
    double size = tool_json_number(rank, "size"), number = tool_json_number(rank, "rank");
    if (number < 0 || number >= size || size > FAB_RANKS_MAX)
        return;
    if (!json_object_get(search->worlds, id))
        tool_json_set(search->worlds, id, new_world(tool_json_string(rank, "job"), (int)size));
    json_t *world = json_object_get(search->worlds, id);
    json_array_extend(json_object_get(world, "hosts"), json_object_get(rank, "hosts"));
    json_array_set(json_object_get(world, "ranks"), (size_t)number, rank);
    json_object_set(search->asked, tool_json_string(rank, "host"), json_true());
    static const char *const shared[] = {"job", "world", "size", "hosts"};
    for (size_t i = 0; i < sizeof shared / sizeof *shared; i++)
        json_object_del(rank, shared[i]);
}

static bool lacks_ranks(const json_t *world)
{
    const json_t *rank;
    size_t index;
    json_array_foreach (json_object_get(world, "ranks"), index, rank)
        if (json_is_null(json_object_get(rank, "host")))
            return true;
    return false;
}

static void plan_to_ask(struct search *search, const char *login, json_t *rsh)
{
    const char *at = login ? strrchr(login, '@') : NULL, *host = at ? at + 1 : login;
    if (!host || json_object_get(search->asked, host))
        return;
    json_object_set(search->asked, host, json_true());
    json_object_set(search->to_ask, login, rsh);
}

static fab_status plan_listed(const char *host, void *context)
{
    struct search *search = context;
    plan_to_ask(search, host, search->rsh);
    return FAB_OK;
}

static void plan_all(struct search *search, const json_t *logins, json_t *rsh)
{
    const json_t *login;
    size_t index;
    json_array_foreach (logins, index, login)
        plan_to_ask(search, json_string_value(login), rsh);
}

/* For jobs that fabrun did not start. */
static void plan_from_journals(struct search *search)
{
    const char *id;
    json_t *world;
    json_object_foreach (search->worlds, id, world)
        if (lacks_ranks(world) &&
            !json_is_true(json_object_get(search->names, tool_json_string(world, "job"))))
            plan_all(search, json_object_get(world, "hosts"), search->rsh);
}

static void search_here(struct search *search, int calls)
{
    json_t *ranks = json_array(), *notices = json_array(), *item;
    size_t index;
    info_journals_read(calls, ranks, notices);
    json_array_foreach (ranks, index, item) {
        if (is_wanted(search, item)) {
            json_object_set(search->names, tool_json_string(item, "job"), json_false());
            add_rank(search, item);
        }
    }
    json_array_foreach (notices, index, item) {
        if (is_wanted(search, item)) {
            json_object_set(search->names, tool_json_string(item, "job"), json_true());
            plan_all(search, json_object_get(item, "logins"),
                     rsh_text ? search->rsh : json_object_get(item, "rsh"));
        }
    }
    json_decref(ranks);
    json_decref(notices);
}

/* Other jobs that share those hosts are left out, unless the user named the hosts. */
static void search_elsewhere(struct search *search, int calls, int seconds)
{
    for (plan_from_journals(search); json_object_size(search->to_ask) > 0;
         plan_from_journals(search)) {
        json_t *ranks = json_array(), *rank;
        size_t index;
        info_remote_ask(search->to_ask, calls, seconds, ranks, search->silent);
        json_object_clear(search->to_ask);
        json_array_foreach (ranks, index, rank)
            if (is_wanted(search, rank) &&
                (host_list || json_object_get(search->names, tool_json_string(rank, "job"))))
                add_rank(search, rank);
        json_decref(ranks);
    }
}

static json_t *split_rsh(void)
{
    wordexp_t words;
    if (fab_shell_split("--rsh", rsh_text ? rsh_text : "ssh", &words) != FAB_OK)
        tool_refuse("%s", fab_last_error());
    json_t *rsh = json_array();
    for (size_t i = 0; i < words.we_wordc; i++)
        tool_json_append(rsh, json_string_nocheck(words.we_wordv[i]));
    wordfree(&words);
    return rsh;
}

static void print_raw(int calls)
{
    json_t *ranks = json_array(), *notices = json_array(), *rank;
    size_t index;
    info_journals_read(calls, ranks, notices);
    json_array_foreach (ranks, index, rank) {
        fputs(INFO_RAW_MARK, stdout);
        json_dumpf(rank, stdout, JSON_COMPACT);
        putchar('\n');
    }
    json_decref(ranks);
    json_decref(notices);
}

static void report(const struct search *search, double blur, bool as_json)
{
    json_t *jobs = json_array(), *item;
    const char *id;
    size_t index;
    json_object_foreach (search->worlds, id, item) {
        json_object_del(item, "hosts");
        info_waits_explain(item, blur);
        json_array_append(jobs, item);
    }
    if (as_json) {
        tool_json_print(json_pack("{s:o, s:O}", "jobs", jobs, "silent_hosts", search->silent));
        return;
    }
    json_array_foreach (jobs, index, item) {
        fputs(index > 0 ? "\n" : "", stdout);
        info_print_job(item);
    }
    json_array_foreach (search->silent, index, item)
        printf("%s gave no answer.\n", json_string_value(item));
    json_decref(jobs);
}

static void run(const struct tool_arguments *arguments)
{
    int calls = tool_parse_count("calls", calls_text, 0, FAB_JOURNAL_ENTRIES, 0);
    int seconds = tool_parse_count("timeout", timeout_text, 1, 3600, 10);
    if (raw) {
        print_raw(calls);
        return;
    }
    static struct search search;
    search = (struct search){arguments->count > 0 ? arguments->operands[0] : NULL,
                             split_rsh(),
                             json_object(),
                             json_object(),
                             json_object(),
                             json_object(),
                             json_array()};
    int64_t began = fab_clock_now();
    search_here(&search, calls);
    if (host_list && fab_hostlist_expand(host_list, plan_listed, &search) != FAB_OK)
        tool_refuse("--host: %s", fab_last_error());
    search_elsewhere(&search, calls, seconds);
    report(&search, (double)(fab_clock_now() - began) / FAB_SECOND, arguments->json);
    if (json_object_size(search.worlds) > 0)
        return;
    fflush(stdout);
    tool_fail(TOOL_EXIT_FAILURE,
              "found no such job of yours; ask on one of its hosts, or name them with --host");
}

static const struct tool_option options[] = {
    {"calls", "N", "show each rank's last N calls, up to 64", &calls_text},
    {"host", "LIST", "ask these hosts too: h1,h2 or node[01-16]", &host_list},
    {"rsh", "COMMAND", "reach hosts with this (default: as fabrun did, or ssh)", &rsh_text},
    {"timeout", "SECONDS", "give up on a silent host (default: 10)", &timeout_text},
    {"raw", NULL, "print what one fabinfo tells another", &raw},
    {0},
};

const struct tool_command info_job_command = {
    "job",
    "[JOB]",
    0,
    1,
    "Shows the call that each rank is in, and who keeps the others waiting.",
    options,
    run};
