/* The job as a whole: joining it, agreeing on numbers, and failing with one message. */
#ifndef FAB_TOOLS_BENCH_JOB_H
#define FAB_TOOLS_BENCH_JOB_H

#include "base/status.h"

enum { BENCH_EXIT_FAILURE = 1, BENCH_EXIT_USAGE = 2 };

struct bench_job {
    fab_comm *world;
    int rank; /* before joining, as the launcher's variables say */
    int ranks;
    int hosts;
    int neighbours; /* ranks on this host, this one included */
};

extern struct bench_job bench_job;

void bench_job_guess_rank(void);
void bench_job_join(const fab_config *config);

/* Prints the message and exits. Where every rank fails alike, only rank 0's is seen. */
_Noreturn void bench_fail(int exit_status, const char *format, ...) FAB_PRINTF(2, 3);

static inline void bench_require(fab_status status)
{
    if (__builtin_expect(status != FAB_OK, 0))
        bench_fail(BENCH_EXIT_FAILURE, "%s", fab_last_error());
}

/* Zeroed memory, or the job fails. */
void *bench_allocate(size_t count, size_t size);

/* Every rank calls these. */
void bench_job_synchronize(void);
int64_t bench_job_reduce(int64_t value, fab_op op);
double bench_job_largest(double value);

#endif
