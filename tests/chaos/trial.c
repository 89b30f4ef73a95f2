#include "tests/chaos/trial.h"

#include "base/integer.h"

#include <stdio.h>

const char *const fault_names[FAULTS] = {"kill", "stop", "mismatch", "cut"};

static int draw(uint64_t *random, int choices)
{
    *random = fab_hash(*random, 1);
    return (int)(*random % choices);
}

static const char *draw_algorithm(uint64_t *random)
{
    int count = 0;
    while (fab_algorithm_name(count))
        count++;
    const char *name = fab_algorithm_name(draw(random, count + 1));
    return name ? name : "auto";
}

static enum moment draw_moment(uint64_t *random, const struct trial *trial)
{
    static const enum moment moments[] = {IN_START, IN_CALL, IN_CALL, IN_SHRINK};
    enum moment moment = moments[draw(random, LENGTH(moments))];
    return trial->fault == MISMATCH ? IN_CALL : moment;
}

struct trial trial_draw(uint64_t seed, int hosts, unsigned faults)
{
    uint64_t random = seed;
    struct trial trial = {seed, .hosts = hosts, .first_victim = NOBODY};
    do
        trial.fault = (enum fault)draw(&random, FAULTS);
    while (!(faults >> trial.fault & 1));
    trial.moment = draw_moment(&random, &trial);
    do
        trial.ranks = hosts * (1 + draw(&random, RANKS_MAX / hosts));
    while (trial.ranks < 3);

    /* The first rank judges, leads and owns shared memory, so it is hit more often. */
    trial.victim = draw(&random, 3) == 0 ? 0 : draw(&random, trial.ranks);
    if (trial.moment == IN_SHRINK)
        trial.first_victim = (trial.victim + 1 + draw(&random, trial.ranks - 1)) % trial.ranks;
    trial.step = draw(&random, 12);
    trial.delay = 1 + draw(&random, 1 << draw(&random, trial.moment == IN_START ? 17 : 13));
    trial.variant = draw(&random, 60);
    trial.shares_memory = draw(&random, hosts > 1 ? 4 : 2) > 0;
    trial.algorithm = draw_algorithm(&random);
    return trial;
}

unsigned trial_casualties(const struct trial *trial)
{
    unsigned casualties = trial->first_victim == NOBODY ? 0 : 1U << trial->first_victim;
    for (int rank = 0; rank < trial->ranks && trial->fault != MISMATCH; rank++)
        if (trial->fault == CUT ? trial_host_of(trial, rank) == trial_host_of(trial, trial->victim)
                                : rank == trial->victim)
            casualties |= 1U << rank;
    return casualties;
}

void trial_describe(const struct trial *trial, char *text, size_t size)
{
    static const char *const moments[] = {"start-up", "a call", "a shrink"};
    snprintf(text, size, "%s rank %d of %d in %s, by %s%s", fault_names[trial->fault],
             trial->victim, trial->ranks, moments[trial->moment], trial->algorithm,
             trial->shares_memory ? "" : " without shm");
}
