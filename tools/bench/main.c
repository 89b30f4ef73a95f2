/* fabbench: times and checks collectives through the public interface. */
#include "tools/bench/cases.h"
#include "tools/bench/check.h"
#include "tools/bench/job.h"
#include "tools/bench/report.h"
#include "tools/bench/tune.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void measure(const struct bench_options *options, struct bench_result *result)
{
    struct bench_trial trial;
    bench_trial_open(&trial, &result->what);

    /* The first call and a late one can fail in different ways, so both are checked. */
    result->checked = options->check && bench_collective_has_data(result->what.collective);
    if (result->checked)
        result->wrong = bench_check(&trial, 0);

    bench_trace_route(&trial, &result->route);
    bench_trial_repeat(&trial, options->warmup);
    result->calls = options->iterations ? options->iterations
                                        : bench_calls_within(&trial, options->seconds / 2);
    result->mean = bench_time_mean(&trial, result->calls);
    bench_time_percentiles(&trial, result->calls, result->percentiles);
    if (options->overlap)
        result->overlap = bench_time_overlap(&trial, result->calls, result->mean);

    if (result->checked && result->wrong == 0)
        result->wrong = bench_check(&trial, 1);
    bench_trial_close(&trial);
}

/* Each case names its algorithm. As a setting it is also checked against the job. */
static void join(const char *algorithm)
{
    fab_config *config;
    bench_require(fab_config_create(&config));
    if (algorithm && strcmp(algorithm, "innetwork") == 0)
        bench_require(fab_config_set(config, "algo", algorithm));
    bench_job_join(config);
    fab_config_free(config);
}

/* Returns the number of wrong elements. */
static int64_t benchmark(const struct bench_options *options)
{
    join(options->shared.algorithm);
    struct bench_cases cases = bench_cases_list(options);
    struct bench_result *results = bench_allocate(cases.length, sizeof *results);
    int64_t wrong = 0;
    for (size_t i = 0; i < cases.length; i++) {
        results[i].what = cases.all[i];
        measure(options, &results[i]);
        wrong += results[i].wrong;
        if (bench_job.rank == 0 && !options->json)
            bench_report_row(options, &results[i], i > 0 ? &results[i - 1] : NULL);
    }
    if (bench_job.rank == 0 && options->json)
        bench_report_json(options, results, cases.length);
    free(results);
    free(cases.all);
    return wrong;
}

int main(int argc, char **argv)
{
    struct bench_options options;
    int64_t wrong = 0;
    bench_job_guess_rank();
    bench_options_parse(&options, argc, argv);
    if (options.tune)
        bench_tune(&options);
    else
        wrong = benchmark(&options);

    if (fflush(stdout) != 0 || ferror(stdout))
        bench_fail(BENCH_EXIT_FAILURE, "the results could not be written to standard output");
    bench_require(fab_finalize(bench_job.world));
    if (wrong > 0)
        bench_fail(BENCH_EXIT_FAILURE, "the check failed: %" PRId64 " wrong in all", wrong);
    return 0;
}
