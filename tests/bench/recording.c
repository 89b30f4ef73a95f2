/* Times an 8-byte AllReduce with the recorder's hooks switched on and off, in batches so short that
 * the machine is the same for both. recording.sh builds the library in which that switch works. */
#include "fabcoll.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAIRS = 4001, CALLS = 1000 };

int recording = 1;

static void check(fab_status status)
{
    if (status == FAB_OK)
        return;
    fprintf(stderr, "%s\n", fab_last_error());
    exit(1);
}

static double time_call(fab_comm *world, int records)
{
    struct timespec start, end;
    float in[2] = {1, 2}, out[2];
    recording = records;
    check(fab_barrier(world, NULL));
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int call = 0; call < CALLS; call++)
        check(fab_allreduce(world, in, out, 2, FAB_F32, FAB_SUM, NULL));
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
           CALLS;
}

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median(double *values)
{
    qsort(values, PAIRS, sizeof *values, ascending);
    return values[PAIRS / 2];
}

int main(void)
{
    static double bare[PAIRS], added[PAIRS];
    fab_comm *world;
    check(fab_init(NULL, &world));
    for (int pair = 0; pair < PAIRS; pair++) {
        double times[2];
        times[pair % 2] = time_call(world, pair % 2);
        times[1 - pair % 2] = time_call(world, 1 - pair % 2);
        bare[pair] = times[0];
        added[pair] = times[1] / times[0] - 1;
    }
    if (fab_comm_rank(world) == 0)
        printf("%.0f ns without, %+.2f%% with\n", median(bare), 100 * median(added));
    recording = 1;
    check(fab_finalize(world));
    return 0;
}
