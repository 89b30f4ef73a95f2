#include "launcher/daemon.h"

#include "base/clock.h"
#include "base/integer.h"
#include "launcher/branches.h"
#include "launcher/environment.h"
#include "launcher/input.h"
#include "launcher/keeper.h"
#include "launcher/machine.h"
#include "launcher/notice.h"
#include "launcher/orders.h"
#include "launcher/output.h"
#include "launcher/process.h"
#include "launcher/ranks.h"
#include "launcher/uplink.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    struct fab_orders orders;
    const char *name, *scratch;
    bool has_job, stopping, lingering, done;
    struct fab_watch ticker, kill_timer, end_timer, fence_timer;

    struct evbuffer *fence_data;
    int fence_parts, fence_parts_needed, fences_finished;
} self = {.name = "a host"};

static const struct fab_orders *const orders = &self.orders;
static const struct fab_job *const job = &self.orders.job;

/* ---- Ending ---- */

/* The parent answers by closing the channel. Closing first could cut off output that is on its way.
 */
static void finish(void *unused)
{
    (void)unused;
    self.done = true;
    fab_keeper_clean_up();
    fab_output_finish();
    fab_uplink_send(FAB_MESSAGE_DONE, 0, 0, NULL, 0);
}

static void check_for_end(void)
{
    if (self.done || !fab_ranks_have_ended() || !fab_branches_have_ended())
        return;

    /* A rank's helper, such as a tee, gets a moment to write its last. */
    if (fab_output_is_closed() && fab_branches_are_reaped())
        fab_timer_set(&self.end_timer, 0, finish);
    else if (!self.lingering)
        fab_timer_set(&self.end_timer, FAB_SECOND, finish);
    self.lingering = true;
}

static void kill_ranks(void *unused)
{
    (void)unused;
    fab_ranks_stop(SIGKILL);
}

static void stop(int signal_number)
{
    if (self.done || (self.stopping && signal_number != SIGKILL))
        return;
    self.stopping = true;
    fab_branches_stop(signal_number);
    fab_ranks_stop(signal_number);
    fab_timer_set(&self.kill_timer, job->settings.kill_after, kill_ranks);
    check_for_end();
}

/* Without waiting for word from the front, which a slow reader of the output may hold up. */
static void on_failure(void)
{
    stop(SIGTERM);
}

static void fail_with_last_error(int status)
{
    fab_uplink_fail(status, FAB_BLAME_HIGH, "on %s: %s", self.name, fab_last_error());
}

static void reap(void)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        if (!fab_branches_reap(pid))
            fab_ranks_reap(pid, status);
    if (self.has_job)
        check_for_end();
}

static void on_signal(int number)
{
    if (number == SIGCHLD) {
        reap();
    } else if (!self.has_job || self.done) {
        fab_loop_quit();
    } else if (!self.stopping) {
        fab_uplink_fail(FAB_EXIT_SIGNAL + number, FAB_BLAME_HIGH,
                        "the daemon on %s was told to stop (SIGTERM)", self.name);
    }
}

static void on_orphaned(void *unused, const char *why)
{
    (void)unused, (void)why;
    fab_loop_quit();
}

static void tick(void *unused)
{
    (void)unused;
    fab_timer_set(&self.ticker, FAB_SECOND, tick);
    if (fab_uplink_tick() >= job->settings.host_timeout && !orders->below_front && !self.done)
        fab_loop_quit();
    fab_branches_tick();
    fab_ranks_tick();
    if (job->settings.keep_going && !self.lingering)
        fab_uplink_send(FAB_MESSAGE_IDLE, fab_ranks_are_idle() && fab_branches_are_idle(), 0, NULL,
                        0);
}

/* ---- Fences: data gathers on the way up, and all of it comes back down ---- */

static void add_to_fence(const void *data, size_t bytes)
{
    fab_buffer_add(self.fence_data, data, bytes);
    if (++self.fence_parts < self.fence_parts_needed)
        return;
    size_t all = evbuffer_get_length(self.fence_data);
    fab_uplink_send(FAB_MESSAGE_FENCE, 0, 0, fab_buffer_front(self.fence_data, all), all);
    evbuffer_drain(self.fence_data, all);
    self.fence_parts = 0;
}

static void fail_fence(void *unused)
{
    (void)unused;
    if (!self.stopping)
        fab_uplink_fail(FAB_EXIT_LAUNCHER, FAB_BLAME_LOW,
                        "a PMIx client on %s went away while others waited for it", self.name);
}

/* A broken fence is held back: the lost rank's own end is about to tell a better story. */
static void on_local_fence(bool intact, const void *data, size_t bytes)
{
    fab_uplink_send(FAB_MESSAGE_WAITING, orders->host, self.fences_finished + 1, NULL, 0);
    if (intact && fab_ranks_are_all_alive()) /* libpmix forgets one that was lost earlier */
        add_to_fence(data, bytes);
    else
        fab_timer_set(&self.fence_timer, 2 * FAB_SECOND, fail_fence);
}

static void on_question(bool has_given_up)
{
    fab_uplink_send(FAB_MESSAGE_WHO, has_given_up, 0, NULL, 0);
}

static void report_absentee(void)
{
    if (orders->host == FAB_NO_HOST || self.stopping)
        return;
    int rank;
    enum fab_absence absence = fab_ranks_find_absentee(&rank);
    fab_uplink_send(FAB_MESSAGE_ABSENT, rank, absence, NULL, 0);
}

static void on_first_to_leave(int rank)
{
    fab_uplink_send(FAB_MESSAGE_LEFT, rank, self.fences_finished, NULL, 0);
}

static void on_abort(int rank, int status, const char *reason)
{
    if (!self.stopping)
        fab_uplink_fail(status & 0xff ? status & 0xff : 1, FAB_BLAME_USUAL,
                        "rank %d on %s aborted the job with status %d%s%s", rank, self.name, status,
                        *reason ? ": " : "", reason);
}

/* ---- Starting ---- */

static fab_status enter_host(int ranks, int branches)
{
    FAB_TRY(fab_machine_reserve_descriptors(job, ranks, branches));
    if (chdir(job->directory) != 0 && (ranks > 0 || !orders->below_front))
        return fab_fail_errno("cannot enter the directory %s", job->directory);
    return FAB_OK;
}

static void arrive(void)
{
    struct fab_arrival arrival;
    if (fab_ranks_prepare(job, orders->host) != FAB_OK)
        fail_with_last_error(fab_process_status_for(errno));
    else if (fab_machine_describe(job, orders->host, &arrival) != FAB_OK)
        fail_with_last_error(FAB_EXIT_LAUNCHER);
    else
        fab_uplink_send(FAB_MESSAGE_ARRIVED, orders->host, 0, &arrival, sizeof arrival);
}

static void start_job(void)
{
    static const struct fab_branch_handlers handlers = {add_to_fence, check_for_end};
    int first = orders->first, end = orders->end;
    bool has_ranks = orders->host != FAB_NO_HOST;
    self.has_job = true;
    self.name = has_ranks ? job->hosts.items[orders->host] : "this host";
    fab_uplink_configure(orders->host, false);
    fab_output_configure(job->size > 1, check_for_end);
    fab_timer_set(&self.ticker, FAB_SECOND, tick);

    if (enter_host(has_ranks ? job->host_ranks[orders->host] : 0,
                   (int)fab_min(end - first, job->settings.fanout)) != FAB_OK) {
        fail_with_last_error(FAB_EXIT_LAUNCHER);
        return;
    }
    if (fab_job_remote_count(job) > 0)
        fab_notice_post(job);
    self.fence_parts_needed = fab_branches_start(job, first, end, &handlers) + has_ranks;
    if (has_ranks && !self.stopping)
        arrive();
}

static void go(void)
{
    static const struct fab_rank_handlers handlers = {
        {on_local_fence, on_abort, on_question}, on_first_to_leave, check_for_end};
    fab_uplink_configure(orders->host, job->settings.keep_going);
    if (orders->host != FAB_NO_HOST && !self.stopping &&
        fab_ranks_start(&orders->meeting, orders->crowd, self.scratch, &handlers) != FAB_OK)
        fail_with_last_error(FAB_EXIT_LAUNCHER);
}

static void on_message(void *unused, const struct fab_message *message, const void *payload)
{
    (void)unused;
    if (!fab_orders_take(&self.orders, message, payload)) {
        if (!self.stopping)
            fab_uplink_fail(FAB_EXIT_LAUNCHER, FAB_BLAME_HIGH,
                            "the daemon on %s was sent a damaged message", self.name);
        return;
    }
    if (message->type != FAB_MESSAGE_STOP)
        fab_branches_send(message, payload);
    switch (message->type) {
    case FAB_MESSAGE_JOB:
        start_job();
        break;
    case FAB_MESSAGE_GO:
        go();
        break;
    case FAB_MESSAGE_FENCE:
        self.fences_finished++;
        fab_server_release_fence(payload, message->bytes);
        break;
    case FAB_MESSAGE_INQUIRY:
        report_absentee();
        break;
    case FAB_MESSAGE_ABSENTEE:
        fab_server_name_absentee(payload, message->bytes);
        break;
    case FAB_MESSAGE_DEATH:
        fab_server_announce_death(message->subject, message->detail);
        break;
    case FAB_MESSAGE_INPUT:
        fab_input_deliver(payload, message->bytes);
        break;
    case FAB_MESSAGE_SIGNAL:
        fab_ranks_signal(message->subject);
        break;
    case FAB_MESSAGE_STOP:
        stop(message->subject);
        break;
    default:
        break;
    }
}

void fab_daemon_run(void)
{
    static const struct fab_channel_handlers handlers = {.received = on_message,
                                                         .broken = on_orphaned};
    fab_environment_disown();
    self.scratch = fab_keeper_split();
    self.fence_data = fab_buffer_new();

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    fab_loop_open(false);
    fab_loop_catch(&signals, on_signal);
    fab_uplink_open(&handlers, on_failure);
    fab_loop_run();

    /* libpmix is left running: finalizing it would only free what the exit frees faster. */
    fab_branches_close();
    fab_keeper_clean_up();
    _exit(0);
}
