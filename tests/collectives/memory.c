/* Memory beyond the user's buffers must not grow with the message. */
#include "tests/collectives/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { LIMIT_MIB = 64 };

/* Every call is in place, since that is what tempts a library to copy the whole message. */
enum call {
    ALLREDUCE,
    REPRODUCIBLE_AVERAGE,
    REDUCE,
    SCAN,
    REDUCE_SCATTER,
    BROADCAST,
    ALLGATHER,
    GATHER,
    SCATTER,
    ALLTOALL,
    CALL_COUNT
};

static const char *const call_names[CALL_COUNT] = {"allreduce",      "reproducible bf16 average",
                                                   "reduce",         "scan",
                                                   "reduce_scatter", "broadcast",
                                                   "allgather",      "gather",
                                                   "scatter",        "alltoall"};

static fab_status make_call(enum call call, float *data, size_t count, fab_opts opts)
{
    size_t block = count / size;
    float *mine = data + rank * block;
    switch (call) {
    case ALLREDUCE:
        return fab_allreduce(world, data, data, count, FAB_F32, FAB_SUM, &opts);
    case REPRODUCIBLE_AVERAGE:
        opts.flags = FAB_REPRODUCIBLE;
        return fab_allreduce(world, data, data, 2 * count, FAB_BF16, FAB_AVG, &opts);
    case REDUCE:
        return fab_reduce(world, data, data, count, FAB_F32, FAB_SUM, 0, &opts);
    case SCAN:
        return fab_scan(world, data, data, count, FAB_F32, FAB_SUM, &opts);
    case REDUCE_SCATTER:
        return fab_reduce_scatter(world, data, data, block, FAB_F32, FAB_SUM, &opts);
    case BROADCAST:
        return fab_broadcast(world, data, count, FAB_F32, 0, &opts);
    case ALLGATHER:
        return fab_allgather(world, mine, data, block, FAB_F32, &opts);
    case GATHER:
        return fab_gather(world, mine, data, block, FAB_F32, 0, &opts);
    case SCATTER:
        return fab_scatter(world, data, mine, block, FAB_F32, 0, &opts);
    default:
        return fab_alltoall(world, data, data, block, FAB_F32, &opts);
    }
}

/* With an algorithm's name as the argument, only that one is measured.
 * The peak is the process's own so far: code, libraries, shared memory and earlier calls count. */
static void measure(size_t mebibytes, enum call call_count)
{
    size_t count = mebibytes * MIB / sizeof(float);
    float *data = allocate(count, sizeof *data);
    explicit_bzero(data, count * sizeof *data);
    for (enum call call = 0; call < call_count; call++)
        EACH_ALGORITHM (opts) {
            if (*argument && !(opts.algorithm && strcmp(opts.algorithm, argument) == 0))
                continue;
            SUCCEEDS(make_call(call, data, size, opts));
            if (opts.algorithm && strcmp(opts.algorithm, fab_comm_last_algorithm(world)) != 0)
                continue;
            SUCCEEDS(make_call(call, data, count, opts));

            const char *algorithm = opts.algorithm ? fab_comm_last_algorithm(world) : "auto";
            struct rusage usage;
            CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
            double beyond = (double)usage.ru_maxrss / 1024 - (double)mebibytes;
            SUCCEEDS(fab_allreduce(world, &beyond, &beyond, 1, FAB_F64, FAB_MAX, NULL));
            if (rank == 0)
                printf("%s of %zu MiB, %s: peak RSS is the buffer and %.1f MiB\n", call_names[call],
                       mebibytes, algorithm, beyond);
            CHECK(beyond > 0 && beyond < LIMIT_MIB);
        }
    free(data);
}

static void memory_at_100_mib(void)
{
    measure(100, CALL_COUNT);
}

static void memory_at_1_gib(void)
{
    measure(1024, ALLREDUCE + 1);
}

const struct scenario memory_scenarios[] = {
    SCENARIO(memory_at_100_mib),
    SCENARIO(memory_at_1_gib),
    {0},
};
