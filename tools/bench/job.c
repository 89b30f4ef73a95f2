#include "tools/bench/job.h"

#include "base/integer.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct bench_job bench_job;

void bench_job_guess_rank(void)
{
    static const char *const variables[] = {"PMIX_RANK", "RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < FAB_LENGTH(variables); i++) {
        const char *text = getenv(variables[i]);
        uint64_t rank;
        if (text && fab_text_to_count(text, INT32_MAX, &rank)) {
            bench_job.rank = (int)rank;
            return;
        }
    }
}

void bench_job_join(const fab_config *config)
{
    fab_comm *world;
    bench_require(fab_init(config, &world));
    bench_job = (struct bench_job){.world = world,
                                   .rank = fab_comm_rank(world),
                                   .ranks = fab_comm_size(world),
                                   .hosts = fab_comm_host_count(world)};
    for (int rank = 0; rank < bench_job.ranks; rank++)
        bench_job.neighbours += fab_comm_host(world, rank) == fab_comm_host(world, bench_job.rank);
}

void bench_fail(int exit_status, const char *format, ...)
{
    char message[2 * FAB_SENTENCE_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);

    /* The ranks may have no way to confer. So the others give rank 0 time to fail too, at which
     * the launcher ends them. One that is still alive after that has something of its own to say.
     */
    fflush(stdout);
    if (bench_job.rank == 0) {
        fprintf(stderr, "fabbench: %s\n", message);
    } else {
        sleep(3);
        fprintf(stderr, "fabbench: rank %d: %s\n", bench_job.rank, message);
    }
    /* The library's threads may be running, and it is too late to tidy up. */
    _exit(exit_status);
}

void *bench_allocate(size_t count, size_t size)
{
    void *memory = calloc(fab_max(count, 1), size);
    if (!memory)
        bench_fail(BENCH_EXIT_FAILURE, "there is no memory for %zu items of %zu bytes", count,
                   size);
    return memory;
}

void bench_job_synchronize(void)
{
    bench_require(fab_barrier(bench_job.world, NULL));
}

int64_t bench_job_reduce(int64_t value, fab_op op)
{
    bench_require(fab_allreduce(bench_job.world, &value, &value, 1, FAB_I64, op, NULL));
    return value;
}

double bench_job_largest(double value)
{
    bench_require(fab_allreduce(bench_job.world, &value, &value, 1, FAB_F64, FAB_MAX, NULL));
    return value;
}
