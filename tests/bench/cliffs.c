/* Finds sizes that are much slower than their neighbours, which no table of round sizes shows.
 *
 *     fabrun ... cliffs LEAST MOST SIZES
 *
 * It draws that many sizes between the two numbers of bytes, evenly in the logarithm, and times
 * each by turns with one that is a little longer. It prints the pairs whose times differ by more
 * than 30%. */
#include "tests/bench/work.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 9 };

#define BATCH_SECONDS 0.0005
#define LONGER        1.04
#define CLIFF         1.3

static bool exceeds(double ratio, double limit)
{
    return ratio > limit || ratio < 1 / limit;
}

/* The longer one's time over the shorter one's. It stops once they seem alike. */
static double step_between(const struct work *shorter, const struct work *longer)
{
    int calls = 1 + (int)(BATCH_SECONDS / time_call(longer, NULL, 1));
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ratios[round] = time_call(longer, NULL, calls) / time_call(shorter, NULL, calls);
        if (!exceeds(ratios[round], sqrt(CLIFF)))
            return ratios[round];
    }
    return median(ratios, ROUNDS);
}

static float *allocate(size_t count)
{
    float *buffer = malloc(count * sizeof *buffer);
    if (!buffer) {
        fprintf(stderr, "there is no memory for %zu floats\n", count);
        exit(1);
    }
    explicit_bzero(buffer, count * sizeof *buffer);
    return buffer;
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"AllReduce", "AllGather", "AlltoAll"};
    double least = argc == 4 ? strtod(argv[1], NULL) / sizeof(float) : 0;
    double most = argc == 4 ? strtod(argv[2], NULL) / sizeof(float) : 0;
    int sizes = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
    if (!(least >= 1 && most >= least && most <= 1e9) || sizes < 1) {
        fputs("usage: cliffs LEAST MOST SIZES, with 4 <= LEAST <= MOST <= 4e9\n", stderr);
        return 2;
    }
    check(fab_init(NULL, &world));
    bool prints = fab_comm_rank(world) == 0;
    size_t room = (size_t)(most * LONGER + 1) * fab_comm_size(world);
    float *in = allocate(room), *out = allocate(room);
    int cliffs = 0;
    srand48(1); /* every rank must draw alike */
    for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
        for (int i = 0; i < sizes; i++) {
            double count = least * pow(most / least, (i + drand48()) / sizes);
            struct work shorter = {collective, (size_t)count, in, out};
            struct work longer = {collective, (size_t)(count * LONGER), in, out};
            double step = step_between(&shorter, &longer);
            cliffs += exceeds(step, CLIFF);
            if (prints && exceeds(step, CLIFF))
                printf("%s: %zu B take %.2f times as long as %zu B\n", names[collective],
                       longer.count * sizeof(float), step, shorter.count * sizeof(float));
        }
    }
    if (prints)
        printf("%d cliffs among %d pairs\n", cliffs, COLLECTIVES * sizes);
    free(in);
    free(out);
    check(fab_finalize(world));
    return 0;
}
