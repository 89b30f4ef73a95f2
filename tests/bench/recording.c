/* Times an 8-byte AllReduce with the recorder's hooks switched on and off, in batches so short that
 * the machine is the same for both. recording.sh builds the library in which that switch works. */
#include "tests/bench/timing.h"

enum { PAIRS = 4001, CALLS = 1000 };

int recording = 1;

static double time_call(fab_comm *world, int records)
{
    float in[2] = {1, 2}, out[2];
    recording = records;
    check(fab_barrier(world, NULL));
    double start = now();
    for (int call = 0; call < CALLS; call++)
        check(fab_allreduce(world, in, out, 2, FAB_F32, FAB_SUM, NULL));
    return (now() - start) / CALLS;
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
        printf("%.0f ns without, %+.2f%% with\n", 1e9 * median(bare, PAIRS),
               100 * median(added, PAIRS));
    recording = 1;
    check(fab_finalize(world));
    return 0;
}
