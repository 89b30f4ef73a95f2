/* One trial of the chaos run. The driver and every rank draw the same one from its seed. */
#ifndef FAB_TESTS_CHAOS_TRIAL_H
#define FAB_TESTS_CHAOS_TRIAL_H

#include "tests/collectives/check.h"

enum fault { KILL, STOP, MISMATCH, CUT, FAULTS };

/* For the last, another rank is killed first, so that there is a shrink to disturb. */
enum moment { IN_START, IN_CALL, IN_SHRINK };

enum { RANKS_MAX = 12, NOBODY = -1 };

extern const char *const fault_names[FAULTS];

struct trial {
    uint64_t seed;
    enum fault fault;
    enum moment moment;
    int hosts, ranks; /* dealt out in blocks */
    int victim, first_victim;
    int step;    /* at which the first fault is set off */
    long delay;  /* in microseconds, from then until it strikes */
    int variant; /* of the mismatch or the cut */
    bool shares_memory;
    const char *algorithm;
};

/* `faults` has a bit for each that may be drawn. */
struct trial trial_draw(uint64_t seed, int hosts, unsigned faults);

static inline int trial_host_of(const struct trial *trial, int rank)
{
    return rank / (trial->ranks / trial->hosts);
}

/* A bit for each rank that the fault takes out of the job. */
unsigned trial_casualties(const struct trial *trial);

void trial_describe(const struct trial *trial, char *text, size_t size);

/* What a rank does. It reports in lines of "RANK WORD ROUND TEXT", where a round ends with each
 * shrink. */
int trial_play(const struct trial *drawn);

#endif
