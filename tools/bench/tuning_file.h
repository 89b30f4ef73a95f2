/* Replacing the file that FABCOLL_TUNING names. Only rank 0 makes these calls. */
#ifndef FAB_TOOLS_BENCH_TUNING_FILE_H
#define FAB_TOOLS_BENCH_TUNING_FILE_H

#include "tools/bench/collective.h"

struct bench_rule {
    const struct bench_collective *collective;
    size_t from_bytes;
    const char *algorithm;
};

/* Fails the job now, not after minutes of measuring, if the file cannot be written. */
void bench_tuning_file_probe(const char *path);

/* The rules are for this job's ranks and hosts. The file keeps those it had for other jobs and
 * collectives. A reader sees the old file or the new, never a part. */
void bench_tuning_file_write(const char *path, const struct bench_rule *rules, size_t length);

#endif
