#include "tools/bench/tune.h"

#include "tools/bench/cases.h"
#include "tools/bench/job.h"
#include "tools/bench/timing.h"
#include "tools/bench/tuning_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Algorithms take turns, and each keeps its best lap, so a burst of noise favours none. */
enum { LAPS = 3 };

/* The previous size's winner stays unless it is this much slower, so that noise makes no rule. */
#define MARGIN 1.05

/* An algorithm this much slower than the best is not timed again. */
#define HOPELESS 4.0

struct entrant {
    const char *name;
    size_t calls; /* a lap; 0 if the collective does not have this algorithm */
    double best;
};

static double time_lap(const struct bench_options *options, struct bench_case what,
                       struct entrant *entrant)
{
    struct bench_trial trial;
    struct bench_route route;
    double seconds = INFINITY;
    what.algorithm = entrant->name;
    bench_trial_open(&trial, &what);
    bench_trace_route(&trial, &route);
    if (strcmp(route.algorithm, entrant->name) == 0) {
        bench_trial_repeat(&trial, options->warmup);
        if (entrant->calls == 0)
            entrant->calls = options->iterations
                                 ? options->iterations
                                 : bench_calls_within(&trial, options->seconds / (4 * LAPS));
        seconds = bench_time_mean(&trial, entrant->calls);
    }
    bench_trial_close(&trial);
    return seconds;
}

static void print_race(const struct bench_case *what, const struct entrant *entrants,
                       const char *winner)
{
    printf("%-14s %10zu  %-10s", what->collective->name, what->count * fab_dtype_size(what->dtype),
           winner ? winner : "-");
    for (; entrants->name; entrants++)
        if (entrants->calls > 0)
            printf(" %s=%.2f", entrants->name, entrants->best * 1e6);
    putchar('\n');
    fflush(stdout);
}

/* Gives NULL if no algorithm could be forced. */
static const char *race(const struct bench_options *options, const struct bench_case *what,
                        const char *holder)
{
    int count = 0;
    while (fab_algorithm_name(count))
        count++;
    struct entrant *entrants = bench_allocate(count + 1, sizeof *entrants);
    for (int i = 0; i < count; i++)
        entrants[i] = (struct entrant){.name = fab_algorithm_name(i), .best = INFINITY};

    const char *winner = NULL;
    double record = INFINITY;
    for (int lap = 0; lap < LAPS; lap++) {
        for (struct entrant *entrant = entrants; entrant->name; entrant++) {
            if (lap > 0 && (entrant->calls == 0 || entrant->best > HOPELESS * record))
                continue;
            entrant->best = fmin(entrant->best, time_lap(options, *what, entrant));
            if (entrant->best < record) {
                record = entrant->best;
                winner = entrant->name;
            }
        }
    }
    for (int i = 0; winner && i < count; i++)
        if (entrants[i].name == holder && entrants[i].best <= MARGIN * record)
            winner = holder;

    if (bench_job.rank == 0)
        print_race(what, entrants, winner);
    free(entrants);
    return winner;
}

/* A new winner takes over halfway, in ratio, between two measured sizes. Below the first size
 * nothing was measured, so the library's own choice stands, unless that size is tiny. */
static size_t first_byte_ruled(const struct bench_case *what, const struct bench_case *smaller)
{
    size_t element = fab_dtype_size(what->dtype), bytes = what->count * element;
    if (!smaller)
        return bytes <= 8 ? 0 : bytes;
    return (size_t)fmax(1, ceil(sqrt((double)bytes * (double)(smaller->count * element))));
}

static void join_untuned(void)
{
    fab_config *config;
    bench_require(fab_config_create(&config));
    bench_require(fab_config_set(config, "tuning", ""));
    bench_require(fab_config_set(config, "algo", ""));
    bench_require(fab_config_set(config, "reproducible", ""));
    bench_job_join(config);
    fab_config_free(config);
}

void bench_tune(const struct bench_options *options)
{
    const char *setting = getenv("FABCOLL_TUNING");
    const char *path = options->output       ? options->output
                       : setting && *setting ? setting
                                             : "fabcoll.tuning";
    join_untuned();
    struct bench_cases cases = bench_cases_list(options);
    if (bench_job.rank == 0) {
        bench_tuning_file_probe(path);
        printf("%-14s %10s  %-10s %s\n", "# collective", "bytes", "chosen", "mean_us");
    }

    struct bench_rule *rules = bench_allocate(cases.length, sizeof *rules), *next = rules;
    for (const struct bench_case *what = cases.all; what < cases.all + cases.length; what++) {
        bool continues = next > rules && next[-1].collective == what->collective;
        const char *holder = continues ? next[-1].algorithm : NULL;
        const char *winner = race(options, what, holder);
        if (winner && winner != holder)
            *next++ = (struct bench_rule){
                what->collective, first_byte_ruled(what, continues ? what - 1 : NULL), winner};
    }

    if (bench_job.rank == 0) {
        bench_tuning_file_write(path, rules, next - rules);
        printf("# Wrote %s. To use it, give its path in FABCOLL_TUNING.\n", path);
    }
    free(rules);
    free(cases.all);
}
