/* One of the three main collectives on f32, to be called and timed. */
#ifndef FAB_TESTS_BENCH_WORK_H
#define FAB_TESTS_BENCH_WORK_H

#include "tests/bench/timing.h"

enum collective { ALLREDUCE, ALLGATHER, ALLTOALL, COLLECTIVES };

static fab_comm *world;

struct work {
    enum collective collective;
    size_t count;
    float *in, *out;
};

/* A NULL algorithm is the library's choice. */
static inline void call(const struct work *work, const char *algorithm)
{
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = algorithm;
    if (work->collective == ALLREDUCE)
        check(fab_allreduce(world, work->in, work->out, work->count, FAB_F32, FAB_SUM, &opts));
    else if (work->collective == ALLGATHER)
        check(fab_allgather(world, work->in, work->out, work->count, FAB_F32, &opts));
    else
        check(fab_alltoall(world, work->in, work->out, work->count, FAB_F32, &opts));
}

static inline double time_call(const struct work *work, const char *algorithm, int calls)
{
    call(work, algorithm);
    check(fab_barrier(world, NULL));
    double start = now();
    for (int i = 0; i < calls; i++)
        call(work, algorithm);
    double time = (now() - start) / calls;
    check(fab_allreduce(world, &time, &time, 1, FAB_F64, FAB_MAX, NULL));
    return time;
}

#endif
