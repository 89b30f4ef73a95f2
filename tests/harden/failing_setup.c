/* Each allocation and system call of one rank fails in turn, from fab_init to fab_finalize. Either
 * the job gets its results, or the cause is named. No rank waits out its time, and nothing is left.
 *
 * Ranks are threads on fake hosts, and each run is a process. FABCOLL_LOG=warn lists the runs. */
#include "base/status.h"
#include "runtime/os/fork.h"
#include "tests/fake/job.h"
#include "tests/harden/faults.h"
#include "tests/harden/usage.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* Runs spend most of their time waiting. */
enum { RUNS_AT_ONCE = 32, RUN_SECONDS = 60 };
enum { RUN_STRUCK, RUN_FAILED, RUN_SPARED };
enum { RANKS_MAX = 3, WORDS = 40000 };

struct plan {
    int hosts, ranks;
    const char *settings[4][2];
    unsigned transports;
    int least_runs;
};

static const struct plan *plan;
static int victim;
static bool lasting;

static struct member {
    int rank;
    struct fake_host *host;
    pthread_t thread;
    fab_comm *world;
    fab_status status;
    char error[FAB_SENTENCE_MAX];
} members[RANKS_MAX];

/* ---- The bootstrap. As with a launcher, it fails once a rank has left. ---- */

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    const void *contributions[RANKS_MAX];
    int arrivals;
    bool deserted;
} meeting = {PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static bool meet_others(void)
{
    int goal = (meeting.arrivals++ / plan->ranks + 1) * plan->ranks;
    pthread_cond_broadcast(&meeting.changed);
    while (meeting.arrivals < goal && !meeting.deserted)
        pthread_cond_wait(&meeting.changed, &meeting.mutex);
    return meeting.arrivals >= goal;
}

static int allgather(const void *mine, void *all, size_t bytes, void *member)
{
    pthread_mutex_lock(&meeting.mutex);
    meeting.contributions[((struct member *)member)->rank] = mine;
    bool met = !meeting.deserted && meet_others();
    for (int rank = 0; met && rank < plan->ranks; rank++)
        memcpy((char *)all + rank * bytes, meeting.contributions[rank], bytes);
    met = met && meet_others();
    pthread_mutex_unlock(&meeting.mutex);
    return !met;
}

static void desert(void)
{
    pthread_mutex_lock(&meeting.mutex);
    meeting.deserted = true;
    pthread_cond_broadcast(&meeting.changed);
    pthread_mutex_unlock(&meeting.mutex);
}

/* ---- What each rank does ---- */

static fab_status configure(struct member *member, fab_config *config)
{
    FAB_TRY(fab_config_set_bootstrap(config, member->rank, plan->ranks, allgather, member));
    FAB_TRY(fab_config_set(config, "timeout", "30"));
    FAB_TRY(fab_config_set(config, "path_timeout", "0.2"));
    for (size_t i = 0; i < FAB_LENGTH(plan->settings) && plan->settings[i][0]; i++)
        FAB_TRY(fab_config_set(config, plan->settings[i][0], plan->settings[i][1]));
    return FAB_OK;
}

static fab_status join(struct member *member)
{
    fab_config *config;
    FAB_TRY(fab_config_create(&config));
    fab_status status = configure(member, config);
    if (status == FAB_OK)
        status = fab_init(config, &member->world);
    fab_config_free(config);
    return status;
}

static fab_status add_up(fab_comm *comm, uint32_t *words, size_t count, bool persistent)
{
    uint32_t size = fab_comm_size(comm);
    fab_request *request = NULL;
    fab_opts opts = {sizeof opts, FAB_PERSISTENT, .request = &request};
    for (size_t i = 0; i < count; i++)
        words[i] = i + fab_comm_rank(comm);
    FAB_TRY(fab_allreduce(comm, words, words, count, FAB_U32, FAB_SUM, persistent ? &opts : NULL));
    if (persistent)
        FAB_TRY(fab_start(request));
    FAB_TRY(fab_wait(&request));
    for (size_t i = 0; i < count; i++)
        REQUIRE(words[i] == i * size + size * (size - 1) / 2);
    return fab_request_free(request);
}

/* All have one tag, so that a message that was dropped would give its place to the next. */
static fab_status pass_on(fab_comm *comm)
{
    int rank = fab_comm_rank(comm), size = fab_comm_size(comm);
    for (int number = 0; number < 2; number++)
        FAB_TRY(fab_send(comm, &number, 1, FAB_I32, (rank + 1) % size, 0, NULL));
    for (int number = 0, got; number < 2; number++) {
        FAB_TRY(fab_recv(comm, &got, 1, FAB_I32, (rank + size - 1) % size, 0, NULL, NULL));
        REQUIRE(got == number);
    }
    return FAB_OK;
}

/* After a failure, fab_finalize frees what this has made. */
static fab_status work(fab_comm *world)
{
    static const int everyone[RANKS_MAX] = {0, 1, 2};
    fab_comm *part, *copy, *subset, *survivors;
    fab_mem *memory;
    FAB_TRY(fab_mem_alloc(world, WORDS * sizeof(uint32_t), &memory));
    uint32_t *words = fab_mem_address(memory);
    FAB_TRY(add_up(world, words, WORDS, false));
    REQUIRE(faults_struck().call || fab_comm_last_transports(world) & plan->transports);
    FAB_TRY(pass_on(world));
    FAB_TRY(fab_comm_split(world, 0, -fab_comm_rank(world), &part));
    FAB_TRY(fab_comm_dup(part, &copy));
    FAB_TRY(fab_comm_subset(copy, everyone, plan->ranks, 0, &subset));
    FAB_TRY(add_up(subset, words, WORDS, true));
    FAB_TRY(fab_comm_shrink(copy, &survivors));
    FAB_TRY(add_up(survivors, words, 1, false));
    FAB_TRY(fab_comm_free(subset));
    FAB_TRY(fab_mem_free(memory));
    return fab_barrier(world, NULL);
}

static void note(struct member *member, fab_status status)
{
    if (member->status == FAB_OK && (member->status = status) != FAB_OK)
        snprintf(member->error, sizeof member->error, "%s", fab_last_error());
}

static void *run_member(void *argument)
{
    struct member *member = argument;
    fake_enter(member->host);
    if (member->rank == victim)
        faults_arm(victim, lasting);
    note(member, join(member));
    desert();
    if (!member->world)
        return NULL;
    note(member, work(member->world));
    if (member->status != FAB_OK)
        fab_comm_abort(member->world);
    note(member, fab_finalize(member->world));
    return NULL;
}

/* ---- A run ---- */

static bool names_cause(const char *error, struct fault fault)
{
    return strstr(error, strerror(fault.error)) ||
           (fault.error == ENOMEM && strstr(error, "no memory"));
}

static const char *find_flaw(struct fault fault, size_t descriptors_before)
{
    bool failed = false, named = false;
    for (const struct member *member = members; member < members + plan->ranks; member++) {
        if (member->status == FAB_ERR_TIMEOUT)
            return "a rank waited out its time";
        failed |= member->status != FAB_OK;
        named |= fault.call && names_cause(member->error, fault);
    }
    /* A rank that cannot send can only tell its own log. */
    named |= fault.error == ENOBUFS && was_logged(strerror(fault.error));
    if (failed && !named)
        return "no rank named the cause";
    if (usage_descriptors() != descriptors_before)
        return "a descriptor was left open";
    return faults_list_leaks(stdout) > 0 ? "something leaked" : NULL;
}

static void describe_run(const char *outcome)
{
    printf("# %s, with faults on rank %d\n", outcome, victim);
    for (int rank = 0; rank < plan->ranks; rank++)
        printf("rank %d: %s %s\n", rank, fab_status_name(members[rank].status),
               members[rank].error);
    faults_describe(stdout);
    fflush(stdout);
}

static int run(void)
{
    struct timespec deadline = {time(NULL) + RUN_SECONDS, 0};
    size_t descriptors = usage_descriptors();
    struct job *job = job_create(plan->hosts, ROCE, 1);
    for (int rank = 0; rank < plan->ranks; rank++) {
        members[rank] = (struct member){rank, .host = &job->fabric->hosts[rank % plan->hosts]};
        REQUIRE(pthread_create(&members[rank].thread, NULL, run_member, &members[rank]) == 0);
    }
    for (int rank = 0; rank < plan->ranks; rank++) {
        if (pthread_timedjoin_np(members[rank].thread, NULL, &deadline) != 0) {
            describe_run("it hangs");
            return RUN_FAILED;
        }
    }
    job_close(job);

    struct fault fault = faults_struck();
    const char *flaw = find_flaw(fault, descriptors);
    if (flaw || getenv("FABCOLL_LOG"))
        describe_run(flaw ? flaw : "as it should be");
    return flaw ? RUN_FAILED : fault.call ? RUN_STRUCK : RUN_SPARED;
}

/* ---- A sweep: each series has a victim and a way to fail, and runs until one is spared ---- */

static void sweep_plan(const struct plan *swept, int *flaws)
{
    const int series_count = thorough ? 4 : 2;
    int series = 0, runs = 0, running = 0, series_of[RUNS_AT_ONCE];
    pid_t children[RUNS_AT_ONCE] = {0};
    plan = swept;
    while (series < series_count || running > 0) {
        int slot = 0, status;
        if (series < series_count && running < RUNS_AT_ONCE) {
            while (children[slot])
                slot++;
            victim = series % 2;
            lasting = series == 1 || series == 2;
            series_of[slot] = series;
            fflush(stdout);
            REQUIRE((children[slot] = fork()) >= 0);
            if (children[slot] == 0)
                _exit(run());
            running++;
            continue;
        }
        for (pid_t child = wait(&status); children[slot] != child;)
            slot++;
        children[slot] = 0;
        running--;
        if (WIFSIGNALED(status))
            printf("# a run crashed: %s\n", strsignal(WTERMSIG(status)));
        int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : RUN_FAILED;
        runs += outcome == RUN_STRUCK;
        *flaws += outcome != RUN_STRUCK && outcome != RUN_SPARED;
        series += (outcome == RUN_SPARED && series_of[slot] == series) || *flaws > 10;
    }
    printf("# %d faults with transport=%s\n", runs, plan->settings[0][1]);
    REQUIRE(runs >= plan->least_runs);
}

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "we");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* Later plans strike only the places that earlier ones did not reach, unless --thorough. */
SCENARIO(each_call_of_set_up_fails)
{
    static const struct plan plans[] = {
        {1, 2, {{"transport", "shm"}, {"progress_thread", "1"}}, FAB_TRANSPORT_SHM, 100},
        {2, 2, {{"transport", "tcp"}}, FAB_TRANSPORT_TCP, 20},
        {2, 2, {{"transport", "verbs"}}, FAB_TRANSPORT_VERBS, 10},
        {2,
         3,
         {{"transport", "shm,tcp"}, {"algo", "hierarchical"}},
         FAB_TRANSPORT_SHM | FAB_TRANSPORT_TCP,
         1},
        {2,
         2,
         {{"transport", "tcp"}, {"topology", "switches"}, {"tuning", "rules"}, {"trace", "."}},
         FAB_TRANSPORT_TCP,
         20},
    };
    char folder[] = P_tmpdir "/fabcoll-XXXXXX";
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    write_file("switches", "SwitchName=leaf Nodes=host[0-1]\n");
    write_file("rules", "fabcoll-tuning 1\nallreduce 2 2 0 ring\n");

    /* The table of sockets lasts as long as the process, so it is made before the count begins. */
    fab_fork_hold();
    fab_fork_release(1000);
    int flaws = 0;
    for (size_t i = 0; i < FAB_LENGTH(plans); i++) {
        if (i == 0 || thorough)
            faults_begin_sweep(thorough);
        sweep_plan(&plans[i], &flaws);
    }
    REQUIRE(nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS) == 0);
    REQUIRE(flaws == 0);
}
