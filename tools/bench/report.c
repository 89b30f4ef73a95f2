#include "tools/bench/report.h"

#include "base/integer.h"
#include "tools/bench/job.h"

#include <inttypes.h>
#include <stdio.h>

/* Raised when a key is removed or changes its meaning, but not for a new key. */
enum { JSON_FORMAT = 1 };

static const char *const mode_names[] = {"blocking", "nonblocking", "persistent"};

static size_t block_bytes(const struct bench_case *what)
{
    return what->count * fab_dtype_size(what->dtype);
}

/* In GB/s, of 10^9 bytes. */
static double algorithm_bandwidth(const struct bench_result *result)
{
    double blocks = bench_collective_blocks(result->what.collective, bench_job.ranks);
    return result->mean > 0 ? blocks * (double)block_bytes(&result->what) / result->mean / 1e9 : 0;
}

static double bus_bandwidth(const struct bench_result *result)
{
    return algorithm_bandwidth(result) *
           bench_collective_bus_factor(result->what.collective, bench_job.ranks);
}

static void print_transports(unsigned transports, const char *quote, const char *separator)
{
    static const struct {
        unsigned bit;
        const char *name;
    } known[] = {
        {FAB_TRANSPORT_SHM, "shm"}, {FAB_TRANSPORT_VERBS, "verbs"}, {FAB_TRANSPORT_TCP, "tcp"}};
    const char *before = "";
    for (size_t i = 0; i < FAB_LENGTH(known); i++) {
        if (transports & known[i].bit) {
            printf("%s%s%s%s", before, quote, known[i].name, quote);
            before = separator;
        }
    }
}

/* ---- The table ---- */

static void print_heading(const struct bench_options *options, const struct bench_case *what)
{
    printf("# %s", what->collective->name);
    if (bench_collective_has_data(what->collective))
        printf(" %s", fab_dtype_name(what->dtype));
    if (bench_collective_reduces(what->collective))
        printf(" %s", fab_op_name(what->op));
    printf(", %d rank%s on %d host%s, %s%s%s\n", bench_job.ranks, bench_job.ranks == 1 ? "" : "s",
           bench_job.hosts, bench_job.hosts == 1 ? "" : "s", mode_names[what->mode],
           what->in_place ? ", in place" : "", what->reproducible ? ", reproducible" : "");

    printf("#%10s %8s %10s", "bytes", "calls", "mean_us");
    for (int i = 0; i < BENCH_PERCENTILES; i++)
        printf("     p%d_us", bench_percentiles[i]);
    printf(" %10s %10s%s%s  %-10s %s\n", "algbw_GB/s", "busbw_GB/s",
           options->overlap ? " overlap" : "", options->check ? " check" : "", "algorithm",
           "transport");
}

void bench_report_row(const struct bench_options *options, const struct bench_result *result,
                      const struct bench_result *previous)
{
    const struct bench_case *what = &result->what;
    if (!previous || previous->what.collective != what->collective ||
        previous->what.dtype != what->dtype || previous->what.op != what->op) {
        if (previous)
            putchar('\n');
        print_heading(options, what);
    }

    printf("%11zu %8zu %10.2f", block_bytes(what), result->calls, result->mean * 1e6);
    for (int i = 0; i < BENCH_PERCENTILES; i++)
        printf(" %10.2f", result->percentiles[i] * 1e6);
    printf(" %10.3f %10.3f", algorithm_bandwidth(result), bus_bandwidth(result));
    if (options->overlap)
        printf(" %6.0f%%", result->overlap * 100);
    if (options->check)
        printf(" %5s", !result->checked ? "-" : result->wrong ? "WRONG" : "ok");
    printf("  %-10s ", *result->route.algorithm ? result->route.algorithm : "-");
    print_transports(result->route.transports, "", "+");
    puts(result->route.transports ? "" : "-");
    fflush(stdout);
}

/* ---- JSON ---- */

/* Every string is a name from fabcoll's own tables, so none needs escapes. */
static void print_name(const char *key, const char *name)
{
    if (name && *name)
        printf("\"%s\": \"%s\", ", key, name);
    else
        printf("\"%s\": null, ", key);
}

static void print_result(const struct bench_options *options, const struct bench_result *result)
{
    const struct bench_case *what = &result->what;
    print_name("collective", what->collective->name);
    print_name("type",
               bench_collective_has_data(what->collective) ? fab_dtype_name(what->dtype) : NULL);
    print_name("op", bench_collective_reduces(what->collective) ? fab_op_name(what->op) : NULL);
    printf("\"bytes\": %zu, \"count\": %zu, \"calls\": %zu, \"mean_us\": %.4f, ", block_bytes(what),
           what->count, result->calls, result->mean * 1e6);
    for (int i = 0; i < BENCH_PERCENTILES; i++)
        printf("\"p%d_us\": %.3f, ", bench_percentiles[i], result->percentiles[i] * 1e6);
    printf("\"algbw_gb_per_s\": %.6g, \"busbw_gb_per_s\": %.6g, ", algorithm_bandwidth(result),
           bus_bandwidth(result));
    print_name("algorithm", result->route.algorithm);
    printf("\"transports\": [");
    print_transports(result->route.transports, "\"", ", ");

    if (options->overlap)
        printf("], \"overlap\": %.3f, ", result->overlap);
    else
        printf("], \"overlap\": null, ");
    if (result->checked)
        printf("\"wrong\": %" PRId64, result->wrong);
    else
        printf("\"wrong\": null");
}

void bench_report_json(const struct bench_options *options, const struct bench_result *results,
                       size_t length)
{
    const struct bench_case *shared = &options->shared;
    printf("{\"format\": %d, ", JSON_FORMAT);
    print_name("version", fab_version());
    printf("\"ranks\": %d, \"hosts\": %d, \"root\": %d, ", bench_job.ranks, bench_job.hosts,
           shared->root);
    print_name("mode", mode_names[shared->mode]);
    printf("\"in_place\": %s, \"reproducible\": %s, \"results\": [\n",
           shared->in_place ? "true" : "false", shared->reproducible ? "true" : "false");
    for (size_t i = 0; i < length; i++) {
        printf("  {");
        print_result(options, &results[i]);
        puts(i + 1 < length ? "}," : "}");
    }
    puts("]}");
}
