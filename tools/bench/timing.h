/* Timing a trial. Every rank makes these calls and gets the slowest rank's figures, in seconds. */
#ifndef FAB_TOOLS_BENCH_TIMING_H
#define FAB_TOOLS_BENCH_TIMING_H

#include "tools/bench/trial.h"

enum { BENCH_PERCENTILES = 3 };

extern const int bench_percentiles[BENCH_PERCENTILES];

/* What really carried a call. */
struct bench_route {
    char algorithm[32];  /* "mixed" if ranks differ, and empty if the library does not say */
    unsigned transports; /* FAB_TRANSPORT_*, of any rank */
};

/* Makes the call once. */
void bench_trace_route(struct bench_trial *trial, struct bench_route *route);

/* How many calls take about `seconds`: at least 1. It warms up as it finds out. */
size_t bench_calls_within(struct bench_trial *trial, double seconds);

/* The clock is read only before the first call and after the last. */
double bench_time_mean(struct bench_trial *trial, size_t calls);

/* A pass of its own, because each sample includes one reading of the clock. */
void bench_time_percentiles(struct bench_trial *trial, size_t calls,
                            double seconds[BENCH_PERCENTILES]);

/* The share, from 0 to 1, of a non-blocking call that computing for as long can hide. */
double bench_time_overlap(struct bench_trial *trial, size_t calls, double mean);

#endif
