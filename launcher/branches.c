#include "launcher/branches.h"

#include "base/integer.h"
#include "base/shell.h"
#include "launcher/output.h"
#include "launcher/process.h"
#include "launcher/uplink.h"

#include <stdlib.h>
#include <unistd.h>

struct branch {
    struct fab_channel channel;
    int first, end; /* remote hosts; the first is at the other end of the channel */
    int host;
    pid_t rsh; /* 0 once reaped */
    bool idle;
};

static const struct fab_job *job;
static const struct fab_branch_handlers *handlers;
static struct branch *branches;
static int branch_count;
static bool stopping;

static void abandon(struct branch *branch)
{
    fab_channel_close(&branch->channel);
    if (branch->rsh)
        kill(-branch->rsh, SIGTERM);
}

static void on_broken(void *context, const char *why)
{
    struct branch *branch = context;
    const char *host = job->hosts.items[branch->host];
    struct fab_failure failure = {FAB_EXIT_LAUNCHER, stopping ? FAB_BLAME_LOW : FAB_BLAME_HIGH,
                                  FAB_FAILURE_HOST, branch->host};
    if (branch->channel.greeted)
        fab_uplink_lose(failure, "lost the daemon on %s: %s", host, why);
    else
        fab_uplink_lose(failure, "cannot start %s on %s through %s: %s", job->fabrun, host,
                        job->rsh.items[0], why);
    handlers->ended();
}

static void on_greeted(void *context)
{
    struct branch *branch = context;
    struct evbuffer *packed = fab_buffer_new();
    fab_job_pack(job, packed);
    size_t bytes = evbuffer_get_length(packed);
    fab_channel_greet(&branch->channel);
    fab_channel_send(&branch->channel, FAB_MESSAGE_JOB, branch->first, branch->end,
                     fab_buffer_front(packed, bytes), bytes);
    evbuffer_free(packed);
}

static void on_noise(void *context, const char *line)
{
    const struct branch *branch = context;
    fab_uplink_say("%s says: %s", job->hosts.items[branch->host], line);
}

static void on_received(void *context, const struct fab_message *message, const void *payload)
{
    struct branch *branch = context;
    if (message->type == FAB_MESSAGE_FENCE) {
        handlers->fence_data(payload, message->bytes);
    } else if (message->type == FAB_MESSAGE_IDLE) {
        branch->idle = message->subject;
    } else if (message->type == FAB_MESSAGE_DONE) {
        fab_channel_close(&branch->channel);
        handlers->ended();
    } else {
        fab_uplink_send(message->type, message->subject, message->detail, payload, message->bytes);
    }
}

static fab_status start_branch(struct branch *branch, const char *rsh_path)
{
    static const struct fab_channel_handlers channel_handlers = {on_received, on_broken, on_greeted,
                                                                 on_noise, fab_uplink_is_full};
    int down[2], up[2], errors[2];
    FAB_TRY(fab_pipe_open(down));
    FAB_TRY(fab_pipe_open(up));
    FAB_TRY(fab_pipe_open(errors));

    struct fab_strings arguments = {0};
    /* The path is the only text of ours that a shell ever reads. */
    char *command = fab_shell_command(job->fabrun, FAB_DAEMON_FLAG);
    fab_insist(command, "make a command");
    fab_strings_add_all(&arguments, job->rsh.items);
    fab_strings_add(&arguments, job->logins.items[branch->host]);
    fab_strings_add(&arguments, command);

    /* In a session of its own, ssh fails at once where it would have asked for a password. */
    struct fab_process rsh = {.path = rsh_path,
                              .arguments = arguments.items,
                              .environment = environ,
                              .streams = {down[0], up[1], errors[1]},
                              .outlives_us = true};
    pid_t pid;
    fab_status status = fab_process_start(&rsh, &pid);
    fab_strings_clear(&arguments);
    free(command);
    for (int stream = 0; stream < 3; stream++)
        close(rsh.streams[stream]);
    FAB_TRY(status);

    branch->rsh = pid;
    fab_output_follow(errors[0], FAB_NO_RANK, STDERR_FILENO, NULL, NULL);
    fab_channel_open(&branch->channel, up[0], down[1], &channel_handlers, branch);
    return FAB_OK;
}

int fab_branches_start(const struct fab_job *the_job, int first, int end,
                       const struct fab_branch_handlers *the_handlers)
{
    job = the_job;
    handlers = the_handlers;
    branch_count = (int)fab_min(end - first, job->settings.fanout);
    branches = fab_allocate(branch_count, sizeof *branches);

    char *rsh_path = NULL;
    for (int i = 0; i < branch_count; i++) {
        struct branch *branch = &branches[i];
        branch->first = first + (int)((int64_t)(end - first) * i / branch_count);
        branch->end = first + (int)((int64_t)(end - first) * (i + 1) / branch_count);
        branch->host = fab_job_remote_host(job, branch->first);
        if ((!rsh_path &&
             fab_process_find(job->rsh.items[0], fab_job_search_path(job), &rsh_path) != FAB_OK) ||
            start_branch(branch, rsh_path) != FAB_OK) {
            fab_uplink_fail(FAB_EXIT_LAUNCHER, FAB_BLAME_HIGH, "cannot reach %s: %s",
                            job->hosts.items[branch->host], fab_last_error());
            break;
        }
    }
    free(rsh_path);
    return branch_count;
}

void fab_branches_send(const struct fab_message *message, const void *payload)
{
    for (int i = 0; i < branch_count; i++) {
        struct branch *branch = &branches[i];
        if (!branch->channel.greeted || (message->type == FAB_MESSAGE_INPUT && branch->host != 0))
            continue;
        fab_channel_send(&branch->channel, message->type, message->subject, message->detail,
                         payload, message->bytes);
        fab_channel_flush(&branch->channel); /* before this daemon turns to its own part */
    }
}

void fab_branches_stop(int signal_number)
{
    stopping = true;
    fab_branches_send(&(struct fab_message){FAB_MESSAGE_STOP, signal_number, 0, 0}, NULL);
    for (int i = 0; i < branch_count; i++)
        if (fab_channel_is_open(&branches[i].channel) && !branches[i].channel.greeted)
            abandon(&branches[i]);
}

void fab_branches_close(void)
{
    for (int i = 0; i < branch_count; i++)
        fab_channel_close(&branches[i].channel);
}

bool fab_branches_reap(pid_t pid)
{
    for (int i = 0; i < branch_count; i++) {
        if (branches[i].rsh == pid) {
            branches[i].rsh = 0;
            return true;
        }
    }
    return false;
}

void fab_branches_tick(void)
{
    /* All are found first: the first report ends the job, and a restart should know of each. */
    bool silent[FAB_FANOUT_MAX] = {0};
    for (int i = 0; i < branch_count; i++)
        silent[i] = fab_channel_is_open(&branches[i].channel) &&
                    fab_channel_tick(&branches[i].channel) >= job->settings.host_timeout;
    for (int i = 0; i < branch_count; i++) {
        if (!silent[i])
            continue;
        char *why =
            fab_format("no answer for %d s (see --host-timeout)", job->settings.host_timeout);
        abandon(&branches[i]);
        on_broken(&branches[i], why);
        free(why);
    }
}

bool fab_branches_have_ended(void)
{
    for (int i = 0; i < branch_count; i++)
        if (fab_channel_is_open(&branches[i].channel))
            return false;
    return true;
}

bool fab_branches_are_idle(void)
{
    for (int i = 0; i < branch_count; i++)
        if (fab_channel_is_open(&branches[i].channel) && !branches[i].idle)
            return false;
    return true;
}

bool fab_branches_are_reaped(void)
{
    for (int i = 0; i < branch_count; i++)
        if (branches[i].rsh)
            return false;
    return true;
}
