/* The command line of the two random testers. */
#ifndef FAB_TESTS_COLLECTIVES_OPTIONS_H
#define FAB_TESTS_COLLECTIVES_OPTIONS_H

#include "tests/collectives/trial.h"

struct options {
    const char *program;
    uint64_t seed, first, cases, max_bytes;
    bool sweep, every_algorithm;
};

struct options options_parse(int argc, char **argv);

/* The seed of case `index`, which depends on no other case. */
uint64_t options_case_seed(const struct options *options, uint64_t index);

/* Makes any failure describe `trial`, which may be NULL, and say how to repeat its case. */
void options_blame(const struct options *options, fab_comm *world, uint64_t index,
                   const struct trial *trial);

#endif
