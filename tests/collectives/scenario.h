/* Scenarios: fixed uses of the public interface, each run by all ranks of one job. */
#ifndef FAB_TESTS_COLLECTIVES_SCENARIO_H
#define FAB_TESTS_COLLECTIVES_SCENARIO_H

#include "tests/collectives/check.h"

struct scenario {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define SCENARIO(function) {#function, function}
/* clang-format on */

/* Each list ends with a null name. */
extern const struct scenario argument_scenarios[], concurrency_scenarios[], fault_scenarios[],
    loan_scenarios[], memory_scenarios[], message_scenarios[], pull_scenarios[],
    recovery_scenarios[], reported_scenarios[], routine_scenarios[], subset_scenarios[];

extern fab_comm *world;
extern int rank, size;
extern const char *argument; /* the word after the scenario's name, or "" */
extern bool world_is_broken; /* set it, and fab_finalize() need only return */

fab_opts non_blocking(fab_request **request);

/* Runs the body with `opts` forcing each algorithm in turn, and last with none forced. */
#define EACH_ALGORITHM(opts)                                                                       \
    for (fab_opts(opts) = {.size = sizeof(opts), .algorithm = fab_algorithm_name(0)}; (opts).size; \
         next_algorithm(&(opts)))
void next_algorithm(fab_opts *opts);

/* Ranks signal through files in the current folder, where a call would spoil the test. */
void announce(const char *event);
void await(const char *event);

/* The same for events that each rank has its own of. */
void announce_rank(const char *event);
void await_rank(const char *event, int of_rank);
void await_other_ranks(const char *event);

bool argument_is(const char *word);

/* Prints a failure for the script to check. The world then counts as broken. */
void report(fab_status status);

#endif
