/* The cases that a command line asks for. */
#ifndef FAB_TOOLS_BENCH_CASES_H
#define FAB_TOOLS_BENCH_CASES_H

#include "tools/bench/options.h"

struct bench_cases {
    struct bench_case *all; /* by collective, type, operation, then size; for the caller to free */
    size_t length;
};

/* Combinations that make no sense are left out. The job fails if none remains, or if one cannot
 * fit in memory. */
struct bench_cases bench_cases_list(const struct bench_options *options);

#endif
