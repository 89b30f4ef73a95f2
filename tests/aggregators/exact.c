/* Every type and operation through the aggregators, against the plain reference.
 *
 * Rank 0 ends with "N of M calls ran innetwork", and the same for those whose order is fixed. */
#include "tests/collectives/options.h"

#include <stdio.h>
#include <string.h>

static const enum kind aggregated[] = {ALLREDUCE, ALLREDUCE, REDUCE, BROADCAST, BARRIER};

struct tally {
    int calls, in_network;
};

static struct options options;
static fab_comm *world;
static struct tally tallies[2]; /* by whether the order is fixed */

static void run(struct trial *trial, uint64_t index)
{
    trial->algorithm = "innetwork";
    options_blame(&options, world, index, trial);
    trial_allocate(trial);
    trial_fill(trial, 0);
    trial_start(trial);
    trial_finish(trial, false);

    bool rounds = trial->op == FAB_SUM || trial->op == FAB_PROD || trial->op == FAB_AVG;
    struct tally *tally =
        &tallies[trial->reproducible && has(trial, REDUCES) && is_float(trial->dtype) && rounds];
    tally->calls++;
    tally->in_network += strcmp(fab_comm_last_algorithm(world), "innetwork") == 0;
    trial_compare(trial);
    trial_free(trial);
}

/* Case k has type k mod the types, and so on for the operation, so that all pairs come up. */
static void run_case(uint64_t index, bool reproducible)
{
    uint64_t random = options_case_seed(&options, index) + reproducible;
    fab_dtype dtype = index % DTYPE_COUNT;
    int op = (int)(index / DTYPE_COUNT % OP_COUNT);
    bool applies = op_applies(dtype, op);
    enum kind kind = aggregated[applies ? random_below(&random, 3) : 3 + random_below(&random, 2)];
    struct trial trial;
    do
        trial = trial_draw(world, random_bits(&random), kind, options.max_bytes,
                           random_below(&random, 8) == 0, false);
    while (trial.dtype != dtype || trial.reproducible != reproducible ||
           (applies && trial.op != op));
    run(&trial, index);
}

/* 256 + 1 is 256 in bf16, so the sum grows only if the ones meet it in f32. */
static void check_narrow_sum(void)
{
    int size = fab_comm_size(world);
    uint16_t value = fab_comm_rank(world) == 0 ? 0x4380 : 0x3f80;
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = "innetwork";
    SUCCEEDS(fab_allreduce(world, &value, &value, 1, FAB_BF16, FAB_SUM, &opts));
    int ones = size - 1, twos = ones / 2 + (ones % 4 == 3); /* to the nearest even */
    if (fab_comm_host_count(world) == size || fab_comm_host_count(world) == 1)
        CHECK(value == 0x4380 + twos);
}

int main(int argc, char **argv)
{
    options = options_parse(argc, argv);
    SUCCEEDS(fab_init(NULL, &world));
    for (uint64_t index = options.first; index - options.first < options.cases; index++) {
        run_case(index, false);
        if (is_float(index % DTYPE_COUNT))
            run_case(index, true);
    }
    if (tallies[0].in_network == tallies[0].calls)
        check_narrow_sum();
    bool reports = fab_comm_rank(world) == 0;
    SUCCEEDS(fab_finalize(world));
    if (reports)
        printf("%d of %d calls ran innetwork\n%d of %d ordered calls ran innetwork\n",
               tallies[0].in_network, tallies[0].calls, tallies[1].in_network, tallies[1].calls);
    return 0;
}
