/* The command line. */
#ifndef FAB_TOOLS_BENCH_OPTIONS_H
#define FAB_TOOLS_BENCH_OPTIONS_H

#include "tools/bench/trial.h"

struct bench_options {
    bool tune;
    uint32_t collectives, dtypes, ops; /* sets, a bit for each index or value */
    struct bench_case shared;          /* what all cases have in common */
    uint64_t least_bytes, most_bytes;
    bool sizes_given;
    uint64_t factor;
    double seconds;
    uint64_t iterations, warmup; /* 0 iterations: as many as fit in `seconds` */
    bool check, overlap, json;
    const char *output;
};

/* Exits on a mistake, and after --help or --version. */
void bench_options_parse(struct bench_options *options, int argc, char **argv);

#endif
