/*     scenario [--fork RANKS] NAME [ARGUMENT]
 *
 * With --fork it starts its own ranks, for scenarios in which a launcher would end the job before
 * the library had its say. A rank that is killed, or exits with 3, is then no failure. */
#include "tests/collectives/scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

fab_comm *world;
int rank, size;
const char *argument = "";
bool world_is_broken;

fab_opts non_blocking(fab_request **request)
{
    fab_opts opts = FAB_OPTS_INIT;
    opts.request = request;
    return opts;
}

void next_algorithm(fab_opts *opts)
{
    if (!opts->algorithm) {
        opts->size = 0;
        return;
    }
    int index = 0;
    while (strcmp(fab_algorithm_name(index), opts->algorithm) != 0)
        index++;
    opts->algorithm = fab_algorithm_name(index + 1);
}

void announce(const char *event)
{
    FILE *file = fopen(event, "w");
    CHECK(file && fclose(file) == 0);
}

void await(const char *event)
{
    for (int waits = 0; access(event, F_OK) != 0; waits++) {
        if (waits == 6000)
            FAIL("a minute has passed without \"%s\"", event);
        usleep(10000);
    }
}

void announce_rank(const char *event)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%d", event, rank);
    announce(name);
}

void await_rank(const char *event, int of_rank)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%d", event, of_rank);
    await(name);
}

void await_other_ranks(const char *event)
{
    for (int other = 0; other < size; other++)
        if (other != rank)
            await_rank(event, other);
}

bool argument_is(const char *word)
{
    return strcmp(argument, word) == 0;
}

void report(fab_status status)
{
    printf("rank %d got %s: %s\n", rank, fab_status_name(status), fab_last_error());
    fflush(stdout);
    world_is_broken = true;
}

static const struct scenario *find(const char *name)
{
    const struct scenario *lists[] = {argument_scenarios, concurrency_scenarios, fault_scenarios,
                                      loan_scenarios,     memory_scenarios,      message_scenarios,
                                      pull_scenarios,     recovery_scenarios,    reported_scenarios,
                                      routine_scenarios,  subset_scenarios};
    for (size_t i = 0; i < LENGTH(lists); i++)
        for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
            if (strcmp(scenario->name, name) == 0)
                return scenario;
    FAIL("there is no scenario named %s", name);
}

static int run(const struct scenario *scenario, fab_config *config)
{
    SUCCEEDS(fab_init(config, &world));
    fab_config_free(config);
    rank = fab_comm_rank(world);
    size = fab_comm_size(world);
    snprintf(failure_context, sizeof failure_context, "in %s %s, on rank %d of %d", scenario->name,
             argument, rank, size);
    scenario->run();
    if (world_is_broken)
        (void)fab_finalize(world);
    else
        SUCCEEDS(fab_finalize(world));
    return 0;
}

struct meeting {
    pthread_barrier_t barrier;
    char blocks[MIB];
};

static int allgather(const void *mine, void *all, size_t bytes, void *context)
{
    struct meeting *meeting = context;
    CHECK(size * bytes <= sizeof meeting->blocks);
    memcpy(meeting->blocks + rank * bytes, mine, bytes);
    pthread_barrier_wait(&meeting->barrier);
    memcpy(all, meeting->blocks, size * bytes);
    pthread_barrier_wait(&meeting->barrier);
    return 0;
}

/* It is not reaped, so that the other ranks can see how it ended on any kernel. */
static bool has_ended_well(pid_t child)
{
    siginfo_t end = {0};
    CHECK(waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) == 0);
    if (end.si_pid != 0)
        CHECK(end.si_code == CLD_EXITED ? end.si_status == 0 || end.si_status == 3
                                        : end.si_status == SIGKILL);
    return end.si_pid != 0;
}

static int run_forked(const struct scenario *scenario)
{
    struct meeting *meeting =
        mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(meeting != MAP_FAILED);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    CHECK(pthread_barrier_init(&meeting->barrier, &shared, size) == 0);

    pid_t children[256] = {0};
    CHECK(size > 0 && size <= (int)LENGTH(children));
    for (rank = 0; rank < size; rank++) {
        pid_t child = children[rank] = fork();
        CHECK(child >= 0);
        if (child == 0) {
            fab_config *config;
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            SUCCEEDS(fab_config_create(&config));
            SUCCEEDS(fab_config_set_bootstrap(config, rank, size, allgather, meeting));
            return run(scenario, config);
        }
    }
    for (int ended = 0; ended < size; usleep(5000)) {
        ended = 0;
        for (int i = 0; i < size; i++)
            ended += has_ended_well(children[i]);
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}

int main(int argc, char **argv)
{
    bool forks = argc > 3 && strcmp(argv[1], "--fork") == 0;
    int name_at = forks ? 3 : 1;
    CHECK(argc > name_at);
    if (argc > name_at + 1)
        argument = argv[name_at + 1];
    if (!forks)
        return run(find(argv[name_at]), NULL);
    size = (int)strtol(argv[2], NULL, 10);
    return run_forked(find(argv[name_at]));
}
