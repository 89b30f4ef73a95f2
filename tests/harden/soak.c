/* usage: soak SECONDS [leak | threads]
 *
 * Seeded random calls of all kinds, on communicators and memory that come and go. Every result is
 * checked, and what each rank holds must not grow. With "leak" no communicator is freed, to
 * show that growth is found. With "threads" a few threads run one lap each, all at once. */
#include "runtime/engine/comm.h"
#include "runtime/engine/engine.h"
#include "tests/collectives/trial.h"
#include "tests/harden/usage.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The run is cut into laps, each of a least number of rounds, with a sample after each. */
enum { LAPS = 12, ROUNDS_LEAST = 20, TRIALS = 4, TRIAL_BYTES = 20000, RANKS_MAX = 64 };
#define BULK_WORDS (MIB / 2)

static _Thread_local fab_comm *world;

/* The stock fills up to its bound as longer bursts come, and would hide a slow leak. */
static size_t heap_less_stock(void)
{
    struct fab_net *net = &world->engine->net;
    fab_lock(&net->lock);
    size_t kib = usage_heap_kib() - net->stock.bytes / 1024;
    fab_unlock(&net->lock);
    return kib;
}

static const struct gauge {
    const char *name;
    size_t (*read)(void);
    size_t slack;
    bool of_memory; /* a sanitizer has its own, and finds leaks by itself */
} gauges[] = {
    {"descriptors", usage_descriptors, 0, false},
    {"threads", usage_threads, 0, false},
    {"mappings", usage_mappings, 0, true},
    /* A short run is still filling the cache of the latest verdicts. */
    {"KiB of heap", heap_less_stock, 128, true},
    {"KiB resident", usage_resident_kib, 8192, true},
};

static bool leaks, threaded;
static _Thread_local uint64_t rounds, calls;

/* NULL on a rank that is left out. */
static fab_comm *make_comm(uint64_t random)
{
    int rank = fab_comm_rank(world), size = fab_comm_size(world), ranks[RANKS_MAX];
    int odd_one = (int)random_below(&random, size);
    fab_comm *comm = NULL;
    /* A shrink also decides whom fab_finalize waits for, so ranks must agree on the order of all.
     */
    switch (random_below(&random, threaded ? 3 : 4)) {
    case 0:
        SUCCEEDS(fab_comm_dup(world, &comm));
        break;
    case 1:
        SUCCEEDS(fab_comm_split(world, rank == odd_one, -rank, &comm));
        break;
    case 3:
        SUCCEEDS(fab_comm_shrink(world, &comm));
        break;
    default:
        for (int i = 0; i < size - 1; i++)
            ranks[i] = (odd_one + 1 + i) % size;
        if (rank != odd_one)
            SUCCEEDS(fab_comm_subset(world, ranks, size - 1, 0, &comm));
    }
    return comm;
}

static void run_trials(fab_comm *comm, uint64_t random)
{
    struct trial trials[TRIALS];
    for (struct trial *trial = trials; trial < trials + TRIALS; trial++) {
        enum kind kind = random_below(&random, KIND_COUNT);
        *trial = trial_draw(comm, random_bits(&random), kind, TRIAL_BYTES, false, false);
        trial_allocate(trial);
        trial_fill(trial, 0);
        trial_start(trial);
    }
    for (struct trial *trial = trials; trial < trials + TRIALS; trial++, calls++) {
        trial_finish(trial, random_below(&random, 4) == 0);
        trial_compare(trial);
    }
    for (struct trial *trial = trials; trial < trials + TRIALS; trial++) {
        for (int round = 1; trial->mode == PERSISTENT && round < 3; round++, calls++) {
            trial_fill(trial, round);
            trial_start(trial);
            trial_finish(trial, false);
            trial_compare(trial);
        }
        trial_free(trial);
    }
}

/* An AlltoAll from one allocation to another, and then an AllReduce in place. */
static void use_allocated_memory(fab_comm *comm, size_t words)
{
    uint32_t rank = fab_comm_rank(comm), size = fab_comm_size(comm), salt = (uint32_t)rounds;
    size_t block = words / size + 1;
    fab_mem *memories[2];
    for (size_t i = 0; i < LENGTH(memories); i++)
        SUCCEEDS(fab_mem_alloc(comm, block * size * sizeof(uint32_t), &memories[i]));
    uint32_t *send = fab_mem_address(memories[0]), *recv = fab_mem_address(memories[1]);
    for (size_t i = 0; i < block * size; i++)
        send[i] = (i + salt) * (rank + 1);
    SUCCEEDS(fab_alltoall(comm, send, recv, block, FAB_U32, NULL));
    SUCCEEDS(fab_allreduce(comm, send, send, block * size, FAB_U32, FAB_SUM, NULL));
    calls += 2;
    for (size_t from = 0; from < size; from++) {
        for (size_t i = 0, at = from * block; i < block; i++, at++) {
            CHECK(recv[at] == (uint32_t)((rank * block + i + salt) * (from + 1)));
            CHECK(send[at] == (uint32_t)((at + salt) * (size * (size + 1) / 2)));
        }
    }
    for (size_t i = 0; i < LENGTH(memories); i++)
        SUCCEEDS(fab_mem_free(memories[i]));
}

/* One rank gives up while the others are in a call. */
static void abort_a_comm(int quitter)
{
    fab_comm *comm;
    SUCCEEDS(fab_comm_dup(world, &comm));
    if (fab_comm_rank(comm) == quitter)
        SUCCEEDS(fab_comm_abort(comm));
    FAILS(fab_barrier(comm, NULL), FAB_ERR_ABORTED, "fab_comm_abort");
    SUCCEEDS(fab_comm_free(comm));
}

static void run_round(void)
{
    uint64_t seed = ++rounds, random = random_bits(&seed);
    if (!threaded)
        snprintf(failure_context, sizeof failure_context, "in round %" PRIu64, rounds);
    fab_comm *comm = make_comm(random_bits(&random));
    run_trials(world, random_bits(&random));
    if (rounds % ROUNDS_LEAST == 1)
        use_allocated_memory(world, BULK_WORDS);
    if (rounds % ROUNDS_LEAST == 2)
        abort_a_comm((int)random_below(&random, fab_comm_size(world)));
    if (!comm)
        return;
    run_trials(comm, random_bits(&random));
    use_allocated_memory(comm, BULK_WORDS >> (3 + random_below(&random, 14)));
    if (!leaks)
        SUCCEEDS(fab_comm_free(comm));
}

/* The library keeps the largest scratch memory of a few calls. Left to chance, a rare call would
 * raise that late in the run, and pass for a leak. */
static void fill_scratch_cache(void)
{
    fab_request *requests[TRIALS];
    uint16_t *halves = allocate(TRIALS * MIB, sizeof *halves);
    for (size_t i = 0; i < TRIALS; i++) {
        fab_opts opts = {sizeof opts, FAB_REPRODUCIBLE, &requests[i], .algorithm = "doubling"};
        uint16_t *own = halves + i * MIB;
        SUCCEEDS(fab_allreduce(world, own, own, MIB, FAB_BF16, FAB_SUM, &opts));
    }
    for (size_t i = 0; i < TRIALS; i++)
        SUCCEEDS(fab_wait(&requests[i]));
    free(halves);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void run_lap(double until)
{
    for (uint8_t goes_on = true; goes_on;) {
        for (int i = 0; i < ROUNDS_LEAST; i++)
            run_round();
        goes_on = seconds_now() < until;
        SUCCEEDS(fab_broadcast(world, &goes_on, 1, FAB_U8, 0, NULL));
    }
}

static void *run_own_lap(void *comm)
{
    world = comm;
    run_lap(0);
    SUCCEEDS(fab_comm_free(world));
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[3];
    for (size_t i = 0; i < LENGTH(threads); i++) {
        fab_comm *own;
        SUCCEEDS(fab_comm_dup(world, &own));
        CHECK(pthread_create(&threads[i], NULL, run_own_lap, own) == 0);
    }
    for (size_t i = 0; i < LENGTH(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* Caches fill and empty, so growth is when the last third never gets down to the first's peak. */
static bool stays_flat(const struct gauge *gauge, const size_t samples[LAPS])
{
    size_t early = 0, late = SIZE_MAX;
    for (int i = 0; i < LAPS / 3; i++) {
        early = samples[i] > early ? samples[i] : early;
        late = samples[LAPS - 1 - i] < late ? samples[LAPS - 1 - i] : late;
    }
    bool flat = late <= early + gauge->slack || (gauge->of_memory && getenv("SANITIZED"));
    printf("rank %d: %s %s:", fab_comm_rank(world), gauge->name, flat ? "flat" : "GROWING");
    for (int lap = 0; lap < LAPS; lap++)
        printf(" %zu", samples[lap]);
    putchar('\n');
    return flat;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    double seconds = argc > 1 ? strtod(argv[1], &end) : 0;
    leaks = argc == 3 && strcmp(argv[2], "leak") == 0;
    threaded = argc == 3 && strcmp(argv[2], "threads") == 0;
    if (!end || *end || argc > 2 + (leaks || threaded)) {
        fputs("usage: soak SECONDS [leak | threads]\n", stderr);
        return 2;
    }
    SUCCEEDS(fab_init(NULL, &world));
    CHECK(fab_comm_size(world) > 1 && fab_comm_size(world) <= RANKS_MAX);
    if (threaded) {
        run_threads();
        SUCCEEDS(fab_finalize(world));
        return 0;
    }

    size_t samples[LENGTH(gauges)][LAPS];
    fill_scratch_cache();
    double start = seconds_now();
    for (int lap = 0; lap < LAPS; lap++) {
        run_lap(start + seconds * (lap + 1) / LAPS);
        for (size_t i = 0; i < LENGTH(gauges); i++)
            samples[i][lap] = gauges[i].read();
    }

    bool flat = true;
    for (size_t i = 0; i < LENGTH(gauges); i++)
        flat &= stays_flat(&gauges[i], samples[i]);
    printf("rank %d: %" PRIu64 " rounds and %" PRIu64 " checked calls in %.0f s\n",
           fab_comm_rank(world), rounds, calls, seconds_now() - start);
    fflush(stdout);
    SUCCEEDS(fab_finalize(world));
    return !flat;
}
