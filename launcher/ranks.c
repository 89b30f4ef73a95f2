#include "launcher/ranks.h"

#include "launcher/binding.h"
#include "launcher/departures.h"
#include "launcher/descendants.h"
#include "launcher/environment.h"
#include "launcher/input.h"
#include "launcher/machine.h"
#include "launcher/output.h"
#include "launcher/process.h"
#include "launcher/uplink.h"

#include <errno.h>
#include <hwloc/glibc-sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct rank {
    int number;
    struct fab_departure life;
    bool excused; /* it was still running when told to stop */
    bool stood_in_for;
};

static struct {
    const struct fab_job *job;
    const struct fab_rank_handlers *handlers;
    const char *host_name;
    int host;
    char *program;
    struct fab_strings variables;
    hwloc_topology_t topology;
    hwloc_cpuset_t *shares; /* by local rank; NULL if ranks are not bound */
    int input;              /* rank 0's */
    struct rank *ranks;
    int count, started, running;
    int stop_signal;
    bool one_failed;
    const struct rank *first_to_leave; /* with status 0 */
    int quiet_ticks;
    struct fab_watch starter;
} self;

fab_status fab_ranks_prepare(const struct fab_job *job, int host)
{
    self.job = job;
    self.host = host;
    self.host_name = job->hosts.items[host];
    self.ranks = fab_allocate(job->host_ranks[host], sizeof *self.ranks);
    for (int rank = 0; rank < job->size; rank++)
        if (job->host_of_rank[rank] == host)
            self.ranks[self.count++].number = rank;

    /* As under mpirun, the working directory is the last place to look. */
    char *search = fab_format("%s:.", fab_job_search_path(job));
    fab_status status = fab_process_find(job->command.items[0], search, &self.program);
    free(search);
    return status;
}

/* ---- Ending ---- */

void fab_ranks_signal(int number)
{
    for (int local = 0; local < self.started; local++) {
        pid_t pid = self.ranks[local].life.pid;
        if (pid && kill(-pid, number) != 0)
            kill(pid, number); /* it has left its group */
    }
}

void fab_ranks_stop(int signal_number)
{
    fab_watch_stop(&self.starter);
    if (!self.stop_signal) {
        self.stop_signal = signal_number;
        fab_server_hush();
        for (int local = 0; local < self.started; local++) {
            pid_t pid = self.ranks[local].life.pid;
            self.ranks[local].excused = pid && !fab_descendant_is_exiting(pid);
        }
    }
    fab_ranks_signal(signal_number);
    fab_ranks_signal(SIGCONT);
}

/* Failures on different hosts have no sure order. But ranks that lose a peer mostly exit with 1 or
 * abort; they do not die of SIGKILL or SIGSEGV. */
static enum fab_blame blame_for(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status) == 1 ? FAB_BLAME_LOW : FAB_BLAME_USUAL;
    int number = WTERMSIG(wait_status);
    return number == SIGABRT || number == SIGPIPE ? FAB_BLAME_USUAL : FAB_BLAME_HIGH;
}

static void report_failure(int local, int wait_status)
{
    /* On one host, libpmix fails a deserted fence without telling us. This is the only clue. */
    char after[64] = "";
    if (self.first_to_leave && fab_server_client_state(local) == FAB_CLIENT_CONNECTED)
        snprintf(after, sizeof after, ", after rank %d had exited with status 0",
                 self.first_to_leave->number);
    char *end = fab_process_describe_end(wait_status);
    struct fab_failure failure = {fab_process_exit_status(wait_status), blame_for(wait_status),
                                  WIFEXITED(wait_status) ? FAB_FAILURE_EXIT : FAB_FAILURE_SIGNAL,
                                  self.host};
    fab_uplink_lose(failure, "rank %d on %s %s%s", self.ranks[local].number, self.host_name, end,
                    after);
    free(end);
}

static void on_departure(struct fab_departure *life)
{
    const struct rank *rank = fab_container_of(life, struct rank, life);
    int status = life->wait_status;
    self.running--;
    self.quiet_ticks = 0;
    bool counts = !self.one_failed && !rank->excused &&
                  !(WIFSIGNALED(status) && WTERMSIG(status) == self.stop_signal);
    if (counts && status != 0) {
        self.one_failed = !self.job->settings.keep_going;
        fab_server_hush();
        if (self.job->settings.keep_going)
            fab_uplink_send(FAB_MESSAGE_DEATH, rank->number, status, NULL, 0);
        report_failure((int)(rank - self.ranks), status);
    } else if (counts && !self.first_to_leave) {
        self.first_to_leave = rank;
        self.handlers->first_left(rank->number);
    }
    self.handlers->ended();
}

void fab_ranks_reap(pid_t pid, int wait_status)
{
    for (int local = 0; local < self.started; local++)
        if (self.ranks[local].life.pid == pid)
            fab_departure_reaped(&self.ranks[local].life, wait_status);
}

bool fab_ranks_are_all_alive(void)
{
    for (int local = 0; local < self.count; local++)
        if (fab_departure_has_begun(&self.ranks[local].life))
            return false;
    return true;
}

bool fab_ranks_have_ended(void)
{
    return self.running == 0 && (self.started == self.count || self.stop_signal);
}

bool fab_ranks_are_idle(void)
{
    for (int local = 0; local < self.started; local++) {
        pid_t pid = self.ranks[local].life.pid;
        siginfo_t stop = {0};
        if (pid && (waitid(P_PID, pid, &stop, WSTOPPED | WNOHANG | WNOWAIT) != 0 || !stop.si_pid))
            return false;
    }
    return self.started == self.count;
}

/* A rank leads a process group, and may be a script whose child is the one that is stopped. */
enum fab_absence fab_ranks_find_absentee(int *rank)
{
    *rank = self.ranks[0].number;
    if (fab_server_is_in_fence())
        return FAB_ABSENCE_NONE;
    size_t stopped_count;
    pid_t *stopped = fab_descendants_list_stopped_groups(&stopped_count);
    enum fab_absence likeliest = FAB_ABSENCE_UNKNOWN;
    for (int local = 0; local < self.started; local++) {
        pid_t pid = self.ranks[local].life.pid;
        enum fab_absence absence = fab_server_client_state(local) == FAB_CLIENT_UNSEEN
                                       ? FAB_ABSENCE_UNSEEN
                                       : FAB_ABSENCE_UNKNOWN;
        for (size_t i = 0; i < stopped_count; i++)
            if (pid && stopped[i] == pid)
                absence = FAB_ABSENCE_STOPPED;
        if (absence > likeliest) {
            likeliest = absence;
            *rank = self.ranks[local].number;
        }
    }
    free(stopped);
    return likeliest;
}

/* ---- Starting ---- */

static fab_status start_as(int local, struct fab_process *process, pid_t *pid)
{
    struct fab_strings variables = {0}, from_server = {0};
    fab_strings_add_all(&variables, self.variables.items);
    fab_environment_add_place(&variables, self.job, self.ranks[local].number, local);
    fab_status status = fab_server_describe(self.ranks[local].number, &from_server);
    for (size_t i = 0; i < from_server.count; i++)
        fab_environment_put(&variables, from_server.items[i]);
    process->environment = variables.items;
    if (status == FAB_OK)
        status = fab_process_start(process, pid);
    process->environment = NULL;
    fab_strings_clear(&from_server);
    fab_strings_clear(&variables);
    return status;
}

static fab_status start_rank(int local)
{
    struct rank *rank = &self.ranks[local];
    int out[2], errors[2];
    FAB_TRY(fab_pipe_open(out));
    FAB_TRY(fab_pipe_open(errors));
    struct fab_process process = {
        .path = self.program,
        .arguments = self.job->command.items,
        .streams = {rank->number == 0 ? self.input : -1, out[1], errors[1]},
        .error_copy = fab_departures_descriptor()};

    fab_affinity processors;
    if (self.shares && hwloc_topology_is_thissystem(self.topology)) {
        hwloc_cpuset_to_glibc_sched_affinity(self.topology, self.shares[local], processors,
                                             sizeof processors);
        process.processors = processors;
    }
    pid_t pid = 0;
    fab_status status = start_as(local, &process, &pid);
    for (int stream = 0; stream < 3; stream++)
        if (process.streams[stream] >= 0)
            close(process.streams[stream]);
    FAB_TRY(status);
    fab_departure_expect(&rank->life, pid);
    fab_output_follow(out[0], rank->number, STDOUT_FILENO, NULL, NULL);
    fab_output_follow(errors[0], rank->number, STDERR_FILENO, fab_departure_pipe_closed,
                      &rank->life);
    self.running++;
    return FAB_OK;
}

/* One for each turn of the loop, so that a long start delays no signal, output or failure. */
static void start_next(void *unused)
{
    (void)unused;
    if (start_rank(self.started++) != FAB_OK)
        fab_uplink_fail(fab_process_status_for(errno), FAB_BLAME_HIGH, "on %s: %s", self.host_name,
                        fab_last_error());
    else if (self.started < self.count)
        fab_timer_set(&self.starter, 0, start_next);
}

static void report_bindings(void)
{
    for (int local = 0; local < self.count; local++) {
        char *list = NULL;
        if (self.shares)
            hwloc_bitmap_list_asprintf(&list, self.shares[local]);
        fab_uplink_say("rank %d on %s is %s%s", self.ranks[local].number, self.host_name,
                       list ? "bound to processors " : "not bound", list ? list : "");
        free(list);
    }
}

static fab_status plan_binding(struct fab_crowd crowd)
{
    enum fab_bind bind = self.job->settings.bind;
    bool may_fit = crowd.size <= fab_machine_processor_count() || getenv("HWLOC_XMLFILE");
    FAB_TRY(fab_binding_load(bind != FAB_BIND_NONE && may_fit, &self.topology));
    if (bind != FAB_BIND_NONE) {
        hwloc_cpuset_t *shares =
            fab_binding_plan(self.topology, bind, crowd.size, self.variables.items);
        self.shares = shares ? shares + crowd.first : NULL;
        if (!shares && bind != FAB_BIND_AUTO)
            fab_uplink_say("--bind-to has no effect on %s, which has fewer processors than ranks",
                           self.host_name);
    }
    if (self.job->settings.report_bindings)
        report_bindings();
    return FAB_OK;
}

fab_status fab_ranks_start(const struct fab_meeting_point *meeting, struct fab_crowd crowd,
                           const char *scratch, const struct fab_rank_handlers *handlers)
{
    self.handlers = handlers;
    fab_departures_open(on_departure);

    /* First, because hwloc and PMIx are steered through variables that ranks should not see. */
    fab_environment_for_host(&self.variables, self.job, self.host, meeting);
    FAB_TRY(plan_binding(crowd));
    FAB_TRY(fab_server_start(self.job, self.host, scratch, self.topology, &handlers->server));
    if (self.host == 0) {
        int ends[2];
        FAB_TRY(fab_pipe_open(ends));
        self.input = ends[0];
        fab_input_open(ends[1]);
    }
    fab_timer_set(&self.starter, 0, start_next);
    return FAB_OK;
}

/* ---- Ranks that leave while others may wait for them; see fab_server_stand_in() ---- */

static void stand_in_for(int local)
{
    struct rank *rank = &self.ranks[local];
    if (fab_server_client_state(local) == FAB_CLIENT_UNSEEN && rank->life.wait_status == 0)
        fab_uplink_say("rank %d on %s exited with status 0 before it joined the others",
                       rank->number, self.host_name);
    char *arguments[] = {self.job->fabrun, FAB_STAND_IN_FLAG, NULL};
    struct fab_process process = {
        .path = "/proc/self/exe", .arguments = arguments, .streams = {-1, -1, -1}};
    pid_t pid;
    rank->stood_in_for = true;
    if (start_as(local, &process, &pid) != FAB_OK)
        fab_uplink_fail(FAB_EXIT_LAUNCHER, FAB_BLAME_LOW, "on %s: %s", self.host_name,
                        fab_last_error());
}

void fab_ranks_tick(void)
{
    fab_departures_tick();

    /* While ranks keep exiting, the job is just coming to its end. */
    if (self.quiet_ticks++ == 0 || self.stop_signal)
        return;
    bool one_may_wait = false;
    for (int local = 0; local < self.started; local++)
        one_may_wait |=
            self.ranks[local].life.pid && fab_server_client_state(local) == FAB_CLIENT_CONNECTED;
    for (int local = 0; local < self.started && one_may_wait && !self.stop_signal; local++)
        if (!self.ranks[local].life.pid && !self.ranks[local].stood_in_for &&
            fab_server_client_state(local) != FAB_CLIENT_CONNECTED)
            stand_in_for(local);
}
