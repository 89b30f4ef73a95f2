#include "tools/info/job_table.h"

#include "tools/info/problems.h"

#include <string.h>

/* In a larger job, neighbours that are alike share a row. */
enum { ROW_EACH_MAX = 32, CULPRITS_SHOWN = 16 };

static struct info_text describe_call(const json_t *call)
{
    const char *arguments = tool_json_string(call, "arguments"),
               *comm = tool_json_string(call, "comm");
    bool world = strcmp(comm, "world") == 0;
    return info_format("%s%s%s%s%s%s", tool_json_string(call, "name"), *arguments ? " (" : "",
                       arguments, *arguments ? ")" : "", world ? "" : " on ", world ? "" : comm);
}

static struct info_text describe_place(const json_t *rank)
{
    const json_t *call = json_object_get(rank, "call");
    const char *state = tool_json_string(rank, "state");
    if (strcmp(state, "missing") == 0)
        return info_format("(not started, ended, or on a host that did not answer)");
    if (strcmp(state, "starting") == 0)
        return info_format("in fab_init");
    if (!json_is_object(call))
        return info_format("before its first call");
    return info_format("%s %s", tool_json_number(rank, "unfinished") > 0 ? "in" : "after",
                       describe_call(call).text);
}

static bool is_alike(const json_t *a, const json_t *b)
{
    return json_equal(json_object_get(a, "state"), json_object_get(b, "state")) &&
           json_equal(json_object_get(a, "call"), json_object_get(b, "call")) &&
           json_array_size(json_object_get(b, "recent")) == 0;
}

static void print_row(const json_t *ranks, size_t first, size_t last)
{
    const json_t *rank = json_array_get(ranks, first), *item;
    const char *host = tool_json_string(rank, "host"),
               *last_host = tool_json_string(json_array_get(ranks, last), "host");
    bool one_host = strcmp(host, last_host) == 0;
    size_t index;
    printf(
        "  %-11s %-14s %-10s %s",
        first == last ? info_format("%zu", first).text : info_format("%zu-%zu", first, last).text,
        info_format("%s%s%s", *host ? host : "?", one_host ? "" : "..", one_host ? "" : last_host)
            .text,
        tool_json_string(rank, "state"), describe_place(rank).text);
    if (json_object_get(rank, "seconds"))
        printf(", for %.1f s", tool_json_number(rank, "seconds"));
    json_array_foreach (first == last ? json_object_get(rank, "waits_for") : NULL, index, item)
        printf("%s%lld", index ? ", " : ", on rank ", json_integer_value(item));
    putchar('\n');
    json_array_foreach (json_object_get(rank, "recent"), index, item)
        printf("%42s%s\n", "", describe_call(item).text);
}

static void print_culprits(const json_t *job)
{
    const json_t *ranks = json_object_get(job, "ranks"), *number,
                 *culprits = json_object_get(job, "culprits");
    size_t index;
    json_array_foreach (culprits, index, number) {
        if (index == CULPRITS_SHOWN) {
            printf("So do %zu more ranks.\n", json_array_size(culprits) - index);
            break;
        }
        const json_t *rank = json_array_get(ranks, json_integer_value(number));
        printf("rank %lld", json_integer_value(number));
        if (*tool_json_string(rank, "host"))
            printf(" on %s (pid %.0f)", tool_json_string(rank, "host"),
                   tool_json_number(rank, "pid"));
        printf(" keeps the others waiting: it is %s %s\n", tool_json_string(rank, "state"),
               describe_place(rank).text);
    }
}

static void print_verdict(const json_t *job)
{
    const json_t *circle = json_object_get(job, "deadlock"), *item;
    size_t index;
    json_array_foreach (json_object_get(job, "ranks"), index, item) {
        if (*tool_json_string(item, "failure")) {
            printf("A call has failed on rank %zu: %s\n", index, tool_json_string(item, "failure"));
            break;
        }
    }
    print_culprits(job);
    json_array_foreach (circle, index, item)
        printf(index ? "%lld, which waits for rank " : "A deadlock: rank %lld waits for rank ",
               json_integer_value(item));
    if (json_array_size(circle) > 0)
        printf("%lld\n", json_integer_value(json_array_get(circle, 0)));
    else if (json_array_size(json_object_get(job, "culprits")) == 0)
        puts(tool_json_number(job, "waiting") > 0
                 ? "Some ranks wait, but none stands out as the cause."
                 : "No rank keeps the others waiting.");
}

void info_print_job(const json_t *job)
{
    const json_t *ranks = json_object_get(job, "ranks");
    size_t size = json_array_size(ranks);
    printf("Job %s, with %zu rank%s\n", tool_json_string(job, "job"), size, size == 1 ? "" : "s");
    printf("  %-11s %-14s %-10s %s\n", "Rank", "Host", "State", "Call");
    for (size_t first = 0, last = 0; first < size; first = ++last) {
        while (size > ROW_EACH_MAX && last + 1 < size &&
               is_alike(json_array_get(ranks, first), json_array_get(ranks, last + 1)))
            last++;
        print_row(ranks, first, last);
    }
    print_verdict(job);
}
