/* How the library's own choice of algorithm compares with the best one that can be forced.
 *
 *     fabrun ... choice BYTES...
 *
 * BYTES is the vector of an AllReduce, or else a block. The algorithms take turns within one job,
 * so that they meet the same machine. A cell gives the choice, its closest rival, and the rival's
 * time over the choice's. */
#include "tests/bench/work.h"

#include <string.h>

enum { ROUNDS = 21, PAGE_FLOATS = 4096 / sizeof(float) };

#define BATCH_SECONDS 0.005
#define HOPELESS      3 /* times the choice's time, at a first look */

/* False if the algorithm lacks the collective, and so gives way to the choice. */
static bool applies(const struct work *work, const char *algorithm)
{
    for (int warming = 0; warming < 4; warming++)
        call(work, algorithm);
    return strcmp(fab_comm_last_algorithm(world), algorithm) == 0;
}

static void race(const struct work *work, char *cell, size_t room)
{
    call(work, NULL);
    const char *choice = fab_comm_last_algorithm(world), *closest = NULL;
    applies(work, choice);
    int calls = 2 + (int)(BATCH_SECONDS / time_call(work, choice, 2));
    double least = HOPELESS;
    const char *rival;
    for (int index = 0; (rival = fab_algorithm_name(index)); index++) {
        if (strcmp(rival, choice) == 0 || !applies(work, rival))
            continue;
        double ratios[ROUNDS];
        int rounds = 0;
        do {
            ratios[rounds] = time_call(work, rival, calls) / time_call(work, choice, calls);
        } while (++rounds < ROUNDS && (rounds < 2 || ratios[0] < HOPELESS || ratios[1] < HOPELESS));
        double ratio = median(ratios, rounds);
        if (!closest || ratio < least) {
            closest = rival;
            least = ratio;
        }
    }
    snprintf(cell, room, "%s; %s %.2f", choice, closest ? closest : "none", least);
}

int main(int argc, char **argv)
{
    check(fab_init(NULL, &world));
    bool prints = fab_comm_rank(world) == 0;
    if (prints)
        puts("| Bytes | AllReduce | AllGather | AlltoAll |\n|--:|---|---|---|");
    for (int i = 1; i < argc; i++) {
        size_t count = strtoul(argv[i], NULL, 10) / sizeof(float);
        /* Whole pages apart, as two long buffers from malloc() are. */
        size_t room = (count * fab_comm_size(world) / PAGE_FLOATS + 1) * PAGE_FLOATS;
        float *buffers = malloc(2 * room * sizeof *buffers);
        if (!buffers) {
            fprintf(stderr, "there is no memory for blocks of %s bytes\n", argv[i]);
            return 1;
        }
        explicit_bzero(buffers, 2 * room * sizeof *buffers);
        char cells[COLLECTIVES][64];
        for (enum collective collective = 0; collective < COLLECTIVES; collective++)
            race(&(struct work){collective, count, buffers, buffers + room}, cells[collective],
                 sizeof cells[collective]);
        if (prints)
            printf("| %s | %s | %s | %s |\n", argv[i], cells[0], cells[1], cells[2]);
        fflush(stdout);
        free(buffers);
    }
    check(fab_finalize(world));
    return 0;
}
