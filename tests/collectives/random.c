/* Seeded random calls, checked against a plain reference. Run it on any number of ranks.
 *
 * Rank 0 ends with a line for each algorithm, "algorithm NAME ran N", then "transports ..." and
 * "passed N cases". */
#include "tests/collectives/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AT_ONCE = 5, MOST_ALGORITHMS = 64 };

static struct options options;
static fab_comm *world;
static uint64_t case_index;
static unsigned algorithm_runs[MOST_ALGORITHMS], transports;
static int algorithm_count;

static struct trial *blamed(struct trial *trial)
{
    options_blame(&options, world, case_index, trial);
    return trial;
}

static void note_what_ran(const struct trial *trial)
{
    if (trial->kind == SEND_RECV || trial->size == 1 ||
        (trial->count == 0 && trial->kind != BARRIER))
        return;
    for (int i = 0; i < algorithm_count; i++)
        algorithm_runs[i] +=
            strcmp(fab_algorithm_name(i), fab_comm_last_algorithm(trial->comm)) == 0;
    transports |= fab_comm_last_transports(trial->comm);
}

/* Ranks start the trials in one order, but each waits for them in its own. */
static void run_round(struct trial **trials, int count, int round, uint64_t *random)
{
    for (int i = 0; i < count; i++) {
        trial_fill(blamed(trials[i]), round);
        trial_start(trials[i]);
    }
    for (int i = 0, first = count ? (int)random_below(random, count) : 0; i < count; i++)
        trial_finish(blamed(trials[(first + i) % count]), random_below(random, 4) == 0);
    if (count == 1)
        note_what_ran(trials[0]);
    for (int i = 0; i < count; i++)
        trial_compare(blamed(trials[i]));
}

/* A short blocking call runs as a routine when it comes again. */
static bool is_repeated(const struct trial *trial)
{
    return trial->mode == PERSISTENT || (trial->mode == BLOCKING && trial->count <= 65536);
}

static void run_together(struct trial *trials, int count, uint64_t seed)
{
    uint64_t random = seed + fab_comm_rank(world);
    for (int i = 0; i < count; i++)
        trial_allocate(&trials[i]);
    for (int round = 0; round < 2; round++) {
        struct trial *running[MOST_AT_ONCE];
        int running_count = 0;
        for (int i = 0; i < count; i++)
            if (round == 0 || is_repeated(&trials[i]))
                running[running_count++] = &trials[i];
        run_round(running, running_count, round, &random);
    }
    for (int i = 0; i < count; i++)
        trial_free(blamed(&trials[i]));
}

struct place {
    int color, key;
};

static struct place place_of(uint64_t seed, int rank)
{
    uint64_t colors = 1 + random_below(&seed, 3), random = seed + rank;
    int color = random_below(&random, 8) == 0 ? FAB_NO_COLOR : (int)random_below(&random, colors);
    return (struct place){color, (int)random_below(&random, 7) - 3};
}

static fab_comm *split(uint64_t seed)
{
    int me = fab_comm_rank(world), size = 0, rank = 0;
    struct place mine = place_of(seed, me);
    fab_comm *part = world;
    SUCCEEDS(fab_comm_split(world, mine.color, mine.key, &part));
    for (int other = 0; other < fab_comm_size(world); other++) {
        struct place theirs = place_of(seed, other);
        size += theirs.color == mine.color;
        rank += theirs.color == mine.color &&
                (theirs.key < mine.key || (theirs.key == mine.key && other < me));
    }
    if (mine.color == FAB_NO_COLOR)
        CHECK(part == NULL);
    else
        CHECK(fab_comm_size(part) == size && fab_comm_rank(part) == rank);
    return part;
}

static void run_random_case(uint64_t random)
{
    fab_comm *comms[] = {world, world, world};
    if (random_below(&random, 4) == 0)
        comms[1] = split(random_bits(&random));
    if (random_below(&random, 6) == 0 && comms[1])
        SUCCEEDS(fab_comm_dup(comms[1], &comms[2]));
    else
        comms[2] = comms[1];

    struct trial trials[MOST_AT_ONCE];
    int wanted = random_below(&random, 2) ? 1 : 2 + (int)random_below(&random, MOST_AT_ONCE - 1);
    int count = 0;
    for (int i = 0; i < wanted; i++) {
        fab_comm *comm = comms[random_below(&random, LENGTH(comms))];
        enum kind kind = random_below(&random, 6) ? random_below(&random, KIND_COUNT) : ALLREDUCE;
        uint64_t seed = random_bits(&random);
        if (comm)
            trials[count++] = trial_draw(comm, seed, kind, options.max_bytes, false, false);
    }
    run_together(trials, count, random);

    blamed(NULL);
    if (comms[2] != comms[1])
        SUCCEEDS(fab_comm_free(comms[2]));
    if (comms[1] && comms[1] != world)
        SUCCEEDS(fab_comm_free(comms[1]));
}

/* Returns false after the last case. */
static bool run_sweep_case(uint64_t seed)
{
    const size_t sizes[] = {8, options.max_bytes / 50, options.max_bytes};
    uint64_t pass = case_index / LENGTH(sizes) / KIND_COUNT;
    if (pass >= (options.every_algorithm ? (uint64_t)algorithm_count : 1))
        return false;
    struct trial trial = trial_draw(world, seed, case_index / LENGTH(sizes) % KIND_COUNT,
                                    sizes[case_index % LENGTH(sizes)], true, false);
    trial.algorithm = options.every_algorithm ? fab_algorithm_name((int)pass) : NULL;
    run_together(&trial, 1, seed);
    return true;
}

int main(int argc, char **argv)
{
    options = options_parse(argc, argv);
    while (fab_algorithm_name(algorithm_count))
        algorithm_count++;
    CHECK(algorithm_count <= MOST_ALGORITHMS);
    SUCCEEDS(fab_init(NULL, &world));

    for (case_index = options.first; case_index - options.first < options.cases; case_index++) {
        uint64_t seed = options_case_seed(&options, case_index);
        blamed(NULL);
        if (!options.sweep)
            run_random_case(seed);
        else if (!run_sweep_case(seed))
            break;
    }

    bool reports = fab_comm_rank(world) == 0;
    SUCCEEDS(fab_allreduce(world, &transports, &transports, 1, FAB_U32, FAB_BOR, NULL));
    SUCCEEDS(fab_finalize(world));
    if (reports) {
        for (int i = 0; i < algorithm_count; i++)
            printf("algorithm %s ran %u\n", fab_algorithm_name(i), algorithm_runs[i]);
        printf("transports%s%s%s\n", transports & FAB_TRANSPORT_SHM ? " shm" : "",
               transports & FAB_TRANSPORT_VERBS ? " verbs" : "",
               transports & FAB_TRANSPORT_TCP ? " tcp" : "");
        printf("passed %" PRIu64 " cases\n", case_index - options.first);
    }
    return 0;
}
