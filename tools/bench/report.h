/* Results on standard output, as a table or as JSON. Only rank 0 prints. */
#ifndef FAB_TOOLS_BENCH_REPORT_H
#define FAB_TOOLS_BENCH_REPORT_H

#include "tools/bench/options.h"
#include "tools/bench/timing.h"

struct bench_result {
    struct bench_case what;
    struct bench_route route;
    size_t calls;
    double mean, percentiles[BENCH_PERCENTILES];
    double overlap;
    bool checked;
    int64_t wrong;
};

/* A table grows as results come. `previous` is NULL for the first. */
void bench_report_row(const struct bench_options *options, const struct bench_result *result,
                      const struct bench_result *previous);

/* JSON is printed at the end, so that a failure never leaves half a document. */
void bench_report_json(const struct bench_options *options, const struct bench_result *results,
                       size_t length);

#endif
