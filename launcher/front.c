#include "launcher/front.h"

#include "base/clock.h"
#include "base/integer.h"
#include "launcher/channel.h"
#include "launcher/console.h"
#include "launcher/descendants.h"
#include "launcher/inquiry.h"
#include "launcher/process.h"
#include "launcher/rollcall.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What the daemons get, beyond --kill-after, to report that they have ended. */
#define END_PATIENCE (5 * FAB_SECOND)

/* Time enough for ranks that were suspended with us to be continued, and to be seen running. */
#define IDLE_PATIENCE (3 * FAB_SECOND)

/* Every rank may hear of each, and after a failure all ranks may die. */
enum { DEATHS_TOLD = 64 };

static double time_limit;
static struct fab_watch input, input_timer, job_timer, end_timer, idle_timer;

/* One start of the job. */
static struct attempt {
    const struct fab_job *job;
    struct fab_verdict *verdict;
    struct fab_channel channel;
    bool stopping, idle;
    bool output_came;  /* since patience was last renewed */
    int interruptions; /* signals and the time-out: the user does not want to wait */
    int deaths;

    int fence_entered, fences_finished;
    int leaver, fences_of_leaver; /* of the ranks that exited with 0, the one that saw fewest */
    int fences_at_loss;           /* finished before the first loss under --keep-going */
} self;

static void send_down(enum fab_message_type type, int subject, const void *payload, size_t bytes)
{
    fab_channel_send(&self.channel, type, subject, 0, payload, bytes);
}

/* ---- Ending ---- */

static void leave_if_done(void)
{
    if (fab_channel_is_open(&self.channel))
        return;
    fab_verdict_pronounce(self.verdict, self.leaver != FAB_NO_RANK);
    if (fab_console_is_empty())
        fab_loop_quit();
}

/* The job has ended but for a host that does not answer, or a reader that does not read. */
static void lose_patience(void *unused)
{
    (void)unused;
    if (!self.interruptions && (self.output_came || !fab_console_is_empty())) {
        self.output_came = false;
        fab_timer_set(&end_timer, END_PATIENCE, lose_patience);
        return;
    }
    fab_channel_close(&self.channel);
    leave_if_done();
    fab_console_abandon();
    fab_loop_quit();
}

static void stop(int signal_number)
{
    send_down(FAB_MESSAGE_STOP, signal_number, NULL, 0);
    if (self.stopping)
        return;
    self.stopping = true;
    fab_rollcall_dismiss();
    fab_inquiry_drop();
    fab_timer_set(&end_timer, self.job->settings.kill_after + END_PATIENCE, lose_patience);
}

/* Takes `cause`, which may be NULL. */
static void record(int status, enum fab_blame blame, char *cause)
{
    fab_verdict_fail(self.verdict,
                     (struct fab_failure){status, blame, FAB_FAILURE_OTHER, FAB_NO_HOST}, cause);
}

static void fail(int status, enum fab_blame blame, char *cause)
{
    record(status, blame, cause);
    stop(SIGTERM);
}

static void interrupt(int signal_number, int status, char *cause)
{
    self.verdict->final = true;
    record(status, self.stopping ? FAB_BLAME_LOW : FAB_BLAME_CERTAIN, cause);
    stop(self.interruptions++ ? SIGKILL : signal_number);
}

static void time_out(void *unused)
{
    (void)unused;
    interrupt(SIGTERM, FAB_EXIT_TIMEOUT,
              fab_format("the job timed out after %g s (--timeout)", time_limit));
}

static void on_console_failure(int error)
{
    self.verdict->final = true;
    if (error == EPIPE) /* as in `fabrun ... | head`, where other programs say nothing either */
        fail(FAB_EXIT_SIGNAL + SIGPIPE, FAB_BLAME_LOW, NULL);
    else
        fail(FAB_EXIT_LAUNCHER, FAB_BLAME_LOW,
             fab_format("cannot write the job's output: %s", strerror(error)));
}

static void on_signal(int number)
{
    if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) {
        interrupt(
            number, FAB_EXIT_SIGNAL + number,
            fab_format("the job was ended by signal %d (SIG%s)", number, sigabbrev_np(number)));
        return;
    }
    send_down(FAB_MESSAGE_SIGNAL, number, NULL, 0);
    if (number == SIGTSTP) {
        fab_channel_flush(&self.channel);
        raise(SIGSTOP);
    }
}

static void on_broken(void *unused, const char *why)
{
    (void)unused;
    fail(FAB_EXIT_LAUNCHER, FAB_BLAME_LOW, fab_format("lost the daemon on this host: %s", why));
    leave_if_done();
}

static void check_for_desertion(void)
{
    if (!self.stopping && self.leaver != FAB_NO_RANK && self.fences_of_leaver < self.fence_entered)
        fail(FAB_EXIT_LAUNCHER, FAB_BLAME_USUAL,
             fab_format("rank %d on %s exited with status 0 while other ranks waited for it",
                        self.leaver, self.job->hosts.items[self.job->host_of_rank[self.leaver]]));
    if (!self.stopping && self.verdict->losses > 0 && self.fences_at_loss < self.fence_entered)
        fail(FAB_EXIT_LAUNCHER, FAB_BLAME_LOW, NULL); /* the loss is the cause */
}

/* Daemons report only failures that came before they were told to stop. */
static void on_failure(const struct fab_message *message, const char *payload)
{
    struct fab_failure failure;
    memcpy(&failure, payload, sizeof failure);
    char *cause =
        fab_format("%.*s", (int)(message->bytes - sizeof failure), payload + sizeof failure);
    if (message->type == FAB_MESSAGE_FAILED || self.stopping) {
        fab_verdict_fail(self.verdict, failure, cause);
        stop(SIGTERM);
        return;
    }
    if (self.verdict->losses == 0)
        self.fences_at_loss = self.fences_finished;
    fab_verdict_lose(self.verdict, failure, cause);
    check_for_desertion();
}

static void kill_stopped_ranks(void *unused)
{
    (void)unused;
    fab_console_say("only stopped ranks are left, so they are killed");
    send_down(FAB_MESSAGE_SIGNAL, SIGKILL, NULL, 0);
}

/* Survivors may leave a stopped rank behind, which would keep the job from ending. */
static void on_idle(bool idle)
{
    idle &= !self.stopping && (self.leaver != FAB_NO_RANK || self.verdict->losses > 0);
    if (!idle)
        fab_watch_stop(&idle_timer);
    else if (!self.idle)
        fab_timer_set(&idle_timer, IDLE_PATIENCE, kill_stopped_ranks);
    self.idle = idle;
}

/* ---- Running ---- */

static void resume_input(void *unused)
{
    (void)unused;
    fab_watch_start(&input);
}

static void read_input(void *unused)
{
    (void)unused;
    char chunk[FAB_CHUNK];
    ssize_t got = read(STDIN_FILENO, chunk, sizeof chunk);
    if (fab_would_block(got))
        return;
    fab_watch_stop(&input);
    if (got < 0 && errno == EIO && isatty(STDIN_FILENO)) /* we are in the background, for now */
        fab_timer_set(&input_timer, FAB_SECOND / 4, resume_input);
    else
        send_down(FAB_MESSAGE_INPUT, 0, chunk, got > 0 ? got : 0);
}

static void send_buffer(enum fab_message_type type, int subject, int detail,
                        struct evbuffer *buffer)
{
    size_t bytes = evbuffer_get_length(buffer);
    fab_channel_send(&self.channel, type, subject, detail, fab_buffer_front(buffer, bytes), bytes);
    evbuffer_free(buffer);
}

/* No rank starts until every host has found the program. */
static void on_arrival(int host, const void *payload)
{
    struct fab_arrival arrival;
    memcpy(&arrival, payload, sizeof arrival);
    if (!fab_rollcall_arrived(host, &arrival) || self.stopping)
        return;
    struct evbuffer *go = fab_buffer_new();
    fab_rollcall_write_go(go);
    send_buffer(FAB_MESSAGE_GO, 0, 0, go);
    resume_input(NULL);
}

static void name_absentee(const char *absentee)
{
    send_down(FAB_MESSAGE_ABSENTEE, 0, absentee, strlen(absentee));
}

static bool is_sound_failure(const struct fab_message *message, const void *payload)
{
    struct fab_failure failure;
    if (message->bytes < sizeof failure)
        return false;
    memcpy(&failure, payload, sizeof failure);
    return failure.host >= (failure.kind == FAB_FAILURE_HOST ? 0 : FAB_NO_HOST) &&
           failure.host < (int)self.job->hosts.count;
}

static bool is_sound(const struct fab_message *message, const void *payload)
{
    bool names_host = message->subject >= 0 && (size_t)message->subject < self.job->hosts.count;
    bool names_rank = message->subject >= 0 && message->subject < self.job->size;
    switch (message->type) {
    case FAB_MESSAGE_ARRIVED:
        return names_host && message->bytes == sizeof(struct fab_arrival);
    case FAB_MESSAGE_WAITING:
        return names_host;
    case FAB_MESSAGE_LEFT:
    case FAB_MESSAGE_DEATH:
        return names_rank;
    case FAB_MESSAGE_ABSENT:
        return names_rank && message->detail >= 0 && message->detail < FAB_ABSENCES;
    case FAB_MESSAGE_OUTPUT:
        return message->detail == STDOUT_FILENO || message->detail == STDERR_FILENO;
    case FAB_MESSAGE_FAILED:
    case FAB_MESSAGE_LOST:
        return is_sound_failure(message, payload);
    default:
        return true;
    }
}

static void on_message(void *unused, const struct fab_message *message, const void *payload)
{
    (void)unused;
    if (!is_sound(message, payload)) {
        fail(FAB_EXIT_LAUNCHER, FAB_BLAME_HIGH, fab_copy("a daemon sent a damaged message"));
        return;
    }
    switch (message->type) {
    case FAB_MESSAGE_ARRIVED:
        on_arrival(message->subject, payload);
        break;
    case FAB_MESSAGE_OUTPUT:
        self.output_came = true;
        fab_console_print(message->subject, message->detail, payload, message->bytes);
        break;
    case FAB_MESSAGE_INPUT_TAKEN:
        resume_input(NULL);
        break;
    case FAB_MESSAGE_WAITING:
        fab_rollcall_in_fence(message->subject);
        self.fence_entered = message->detail;
        check_for_desertion();
        break;
    case FAB_MESSAGE_WHO:
        if (!self.stopping && fab_inquiry_request(message->subject))
            send_down(FAB_MESSAGE_INQUIRY, 0, NULL, 0);
        break;
    case FAB_MESSAGE_ABSENT:
        fab_inquiry_hear(message->subject, (enum fab_absence)message->detail);
        break;
    case FAB_MESSAGE_DEATH:
        if (self.deaths++ < DEATHS_TOLD)
            fab_channel_send(&self.channel, FAB_MESSAGE_DEATH, message->subject, message->detail,
                             NULL, 0);
        break;
    case FAB_MESSAGE_FENCE:
        self.fences_finished++;
        if (!self.stopping)
            send_down(FAB_MESSAGE_FENCE, 0, payload, message->bytes);
        break;
    case FAB_MESSAGE_LEFT:
        if (self.leaver == FAB_NO_RANK || message->detail < self.fences_of_leaver) {
            self.leaver = message->subject;
            self.fences_of_leaver = message->detail;
        }
        check_for_desertion();
        break;
    case FAB_MESSAGE_FAILED:
    case FAB_MESSAGE_LOST:
        on_failure(message, payload);
        break;
    case FAB_MESSAGE_IDLE:
        on_idle(message->subject);
        break;
    case FAB_MESSAGE_DONE:
        on_idle(false);
        fab_channel_close(&self.channel);
        leave_if_done();
        break;
    default:
        break;
    }
}

/* ---- Starting ---- */

static void catch_signals(void)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < FAB_LENGTH(caught); i++)
        sigaddset(&signals, caught[i]);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* not under nohup; once blocked, it still comes */
        sigaddset(&signals, SIGHUP);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    fab_loop_catch(&signals, on_signal);
}

/* In a session of its own, it survives whatever is done to our process group, and cleans up. */
static fab_status start_daemon(pid_t *pid)
{
    static const struct fab_channel_handlers handlers = {
        .received = on_message, .broken = on_broken, .is_full = fab_console_is_full};
    int down[2], up[2];
    FAB_TRY(fab_pipe_open(down));
    FAB_TRY(fab_pipe_open(up));
    char *arguments[] = {self.job->fabrun, FAB_DAEMON_FLAG, NULL};
    struct fab_process daemon = {.path = self.job->fabrun,
                                 .arguments = arguments,
                                 .environment = environ,
                                 .streams = {down[0], up[1], STDERR_FILENO},
                                 .outlives_us = true};
    FAB_TRY(fab_process_start(&daemon, pid));
    close(down[0]);
    close(up[1]);

    struct evbuffer *packed = fab_buffer_new();
    fab_job_pack(self.job, packed);
    fab_channel_open(&self.channel, up[0], down[1], &handlers, NULL);
    fab_channel_greet(&self.channel);
    send_buffer(FAB_MESSAGE_JOB, FAB_FIRST_DAEMON, fab_job_remote_count(self.job), packed);
    return FAB_OK;
}

void fab_front_open(bool tag_output, double timeout)
{
    static const struct fab_console_handlers console_handlers = {leave_if_done, on_console_failure};
    time_limit = timeout;
    fab_loop_open(true);
    catch_signals();
    fab_console_open(tag_output, &console_handlers);
    fab_watch_init(&input, STDIN_FILENO, EV_READ, read_input, NULL);
    if (timeout > 0)
        fab_timer_set(&job_timer, fab_clock_from_seconds(timeout), time_out);
}

void fab_front_run(const struct fab_job *job, struct fab_verdict *verdict)
{
    self = (struct attempt){.job = job, .verdict = verdict, .leaver = FAB_NO_RANK};
    pid_t daemon;
    if (start_daemon(&daemon) != FAB_OK) {
        fab_say("%s", fab_last_error());
        record(FAB_EXIT_LAUNCHER, FAB_BLAME_CERTAIN, NULL);
        verdict->final = true;
        return;
    }
    fab_rollcall_open(job);
    fab_inquiry_open(job, name_absentee);
    fab_loop_run();
    fab_inquiry_drop();
    fab_watch_stop(&input);
    fab_watch_stop(&input_timer);
    fab_watch_stop(&end_timer);
    fab_watch_stop(&idle_timer);
    fab_descendants_await(daemon, END_PATIENCE);
    fab_channel_free(&self.channel);
}
