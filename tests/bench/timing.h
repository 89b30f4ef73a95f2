/* What the benchmarks on fabcoll's own interface share. */
#ifndef FAB_TESTS_BENCH_TIMING_H
#define FAB_TESTS_BENCH_TIMING_H

#include "fabcoll.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void check(fab_status status)
{
    if (status == FAB_OK)
        return;
    fprintf(stderr, "%s\n", fab_last_error());
    exit(1);
}

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* It sorts them. */
static inline double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

#endif
