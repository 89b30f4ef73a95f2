/* Over verbs too, all ranks get one cause, and the survivors go on. */
#include "tests/fake/job.h"

#include <stdio.h>
#include <string.h>

enum { RANKS = 4 };

static char causes[RANKS][512];

static void go_on(struct rank *rank, int left_out)
{
    fab_comm *survivors;
    snprintf(causes[rank->index], sizeof *causes, "%s", fab_last_error());
    if (rank->index == left_out) {
        REQUIRE(fab_comm_shrink(rank->world, &survivors) == FAB_ERR_PEER);
    } else {
        REQUIRE_OK(fab_comm_shrink(rank->world, &survivors));
        rank->registered[0] = 1U << rank->index;
        REQUIRE_OK(fab_allreduce(survivors, rank->registered, rank->registered,
                                 BUFFER_BYTES / sizeof(uint32_t), FAB_U32, FAB_BOR, NULL));
        REQUIRE(rank->registered[0] == (((1U << RANKS) - 1) & ~(1U << left_out)));
    }
    meet(rank);
    REQUIRE(rank->index == left_out || strcmp(causes[rank->index], causes[left_out == 0]) == 0);
}

static void lose_a_host(struct rank *rank)
{
    int victim = *(const int *)rank->job->context;
    char words[48];
    warm_up(rank, 1, 2);
    meet(rank);
    if (rank->index == victim)
        fake_cut(rank->host->devices->ports, victim % 2 ? FAKE_DOWN : FAKE_DROPS);
    meet(rank);
    REQUIRE(try_sum(rank, rank->registered, BUFFER_BYTES) == FAB_ERR_PEER);
    snprintf(words, sizeof words, "rank %d on host%d was lost", victim, victim);
    REQUIRE_WORDS(fab_last_error(), words);
    go_on(rank, victim);
    if (rank->index == victim)
        fake_mend(rank->host->devices->ports);
}

SCENARIO(survivors_go_on_without_a_host_that_is_cut_off)
{
    for (int victim = 0; victim < 2; victim++) {
        struct job *job = job_create(RANKS, victim ? INFINIBAND : ROCE, 1);
        job->context = &victim;
        job_finish(job, "path_timeout=0.25", lose_a_host);
    }
}

static void disagree(struct rank *rank)
{
    warm_up(rank, 1, 2);
    REQUIRE(try_sum(rank, rank->registered, rank->index == 2 ? 4000 : BUFFER_BYTES) ==
            FAB_ERR_MISMATCH);
    REQUIRE_WORDS(fab_last_error(), "rank 2 on host2 called allreduce with count 1000 but most");
    go_on(rank, RANKS);
}

SCENARIO(all_go_on_after_a_mismatch)
{
    job_finish(job_create(RANKS, ROCE, 1), "", disagree);
}
