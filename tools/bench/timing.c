#include "tools/bench/timing.h"

#include "base/clock.h"
#include "base/integer.h"
#include "tools/bench/job.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SAMPLES = 100000 };

const int bench_percentiles[BENCH_PERCENTILES] = {50, 95, 99};

static double seconds_since(int64_t start)
{
    return (double)(fab_clock_now() - start) / FAB_SECOND;
}

void bench_trace_route(struct bench_trial *trial, struct bench_route *route)
{
    *route = (struct bench_route){0};
    bench_trial_repeat(trial, 1);
    if (trial->what.collective->listen)
        return;
    snprintf(route->algorithm, sizeof route->algorithm, "%s",
             fab_comm_last_algorithm(bench_job.world));
    uint64_t hash = 0;
    for (const char *letter = route->algorithm; *letter; letter++)
        hash = fab_hash(hash, *letter);

    /* If the hashes differ, some bit is set in both of their unions. */
    uint64_t seen[] = {fab_comm_last_transports(bench_job.world), hash, ~hash};
    bench_require(
        fab_allreduce(bench_job.world, seen, seen, FAB_LENGTH(seen), FAB_U64, FAB_BOR, NULL));
    route->transports = (unsigned)seen[0];
    if (seen[1] & seen[2])
        snprintf(route->algorithm, sizeof route->algorithm, "mixed");
}

double bench_time_mean(struct bench_trial *trial, size_t calls)
{
    bench_job_synchronize();
    int64_t start = fab_clock_now();
    bench_trial_repeat(trial, calls);
    return bench_job_largest(seconds_since(start) / (double)calls);
}

size_t bench_calls_within(struct bench_trial *trial, double seconds)
{
    for (size_t calls = 1;; calls *= 4) {
        double mean = bench_time_mean(trial, calls);
        if (mean > 0 && mean * (double)calls >= seconds / 8)
            return (size_t)fmax(1, seconds / mean);
    }
}

static int ascending(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

void bench_time_percentiles(struct bench_trial *trial, size_t calls,
                            double seconds[BENCH_PERCENTILES])
{
    calls = fab_min(calls, MOST_SAMPLES);
    int64_t *samples = bench_allocate(calls, sizeof *samples);
    for (size_t i = 0; i < calls; i++)
        samples[i] = -1; /* so that no page fault lands in a sample */

    bench_job_synchronize();
    int64_t before = fab_clock_now();
    for (size_t i = 0; i < calls; i++) {
        bench_trial_repeat(trial, 1);
        int64_t after = fab_clock_now();
        samples[i] = after - before;
        before = after;
    }

    qsort(samples, calls, sizeof *samples, ascending);
    for (int i = 0; i < BENCH_PERCENTILES; i++) {
        int64_t sample = samples[fab_divide_up(calls * bench_percentiles[i], 100) - 1];
        seconds[i] = bench_job_largest((double)sample / FAB_SECOND);
    }
    free(samples);
}

/* A fixed amount of work. Watching the clock instead would count the time that a progress thread
 * takes from this core as computing. */
static void compute(size_t steps)
{
    uint64_t state = steps;
    for (size_t step = 0; step < steps; step++)
        state = fab_hash(state, step);
    __asm__ volatile("" : : "r"(state) : "memory");
}

static double time_computing(size_t steps, size_t times)
{
    int64_t start = fab_clock_now();
    for (size_t i = 0; i < times; i++)
        compute(steps);
    return seconds_since(start) / (double)times;
}

double bench_time_overlap(struct bench_trial *trial, size_t calls, double mean)
{
    enum { PROBE_STEPS = 100000 };
    double probe = fmin(time_computing(PROBE_STEPS, 1), time_computing(PROBE_STEPS, 1));
    size_t steps = (size_t)(PROBE_STEPS * mean / probe) + 1;
    bench_job_synchronize();
    double alone = bench_job_largest(time_computing(steps, calls));

    bench_job_synchronize();
    int64_t start = fab_clock_now();
    for (size_t call = 0; call < calls; call++) {
        bench_trial_start(trial);
        compute(steps);
        bench_trial_finish(trial);
    }
    double together = bench_job_largest(seconds_since(start) / (double)calls);
    return fmin(1, fmax(0, 1 - (together - alone) / mean));
}
