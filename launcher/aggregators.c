#include "launcher/aggregators.h"

#include "base/clock.h"
#include "base/hostlist.h"
#include "base/integer.h"
#include "base/random.h"
#include "base/settings.h"
#include "base/shell.h"
#include "launcher/descendants.h"
#include "launcher/hosts.h"
#include "launcher/machine.h"
#include "launcher/process.h"
#include "topo/aggregation.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ARGUMENTS    "--attached --port=0"
#define ANNOUNCEMENT "fabagg: listening on port "

struct aggregator {
    char *host;
    pid_t pid; /* of fabagg or of the rsh; 0 if it was never started */
    int input, output;
};

static struct aggregator aggregators[FAB_AGGREGATORS_MAX];
static int count;

static fab_status add(const char *name, void *list_bytes)
{
    FAB_TRY(fab_hosts_check_names(name, NULL));
    *(size_t *)list_bytes += strlen(name) + strlen("[]:65535,");
    if (count == FAB_AGGREGATORS_MAX || *(size_t *)list_bytes >= FAB_SETTING_TEXT_MAX)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "there are more than %d, or their names and ports take more than %d bytes",
                        FAB_AGGREGATORS_MAX, FAB_SETTING_TEXT_MAX - 1);
    aggregators[count++].host = fab_copy(name);
    return FAB_OK;
}

fab_status fab_aggregators_name(const struct fab_strings *lists)
{
    size_t list_bytes = 0;
    for (size_t i = 0; i < lists->count; i++)
        if (fab_hostlist_expand(lists->items[i], add, &list_bytes) != FAB_OK)
            return fab_fail(FAB_ERR_ARGUMENT, "--aggregators: %s", fab_last_error());
    if (lists->count > 0 && count == 0)
        return fab_fail(FAB_ERR_ARGUMENT, "--aggregators names no host");
    return FAB_OK;
}

/* Beside fabrun, as installed or as built. Other hosts must have it at the same path. */
static fab_status find_fabagg(const struct fab_job *job, char **path)
{
    int folder = (int)(strrchr(job->fabrun, '/') - job->fabrun);
    char *beside = fab_format("%.*s/fabagg", folder, job->fabrun);
    char *built = fab_format("%.*s/../tools/fabagg", folder, job->fabrun);
    *path = realpath(access(beside, X_OK) == 0 ? beside : built, NULL);
    fab_status status = *path ? FAB_OK : fab_fail_errno("cannot find %s", beside);
    free(beside);
    free(built);
    return status;
}

static fab_status spawn(struct aggregator *aggregator, const char *path, char *const *arguments,
                        const char *key)
{
    int down[2], up[2];
    FAB_TRY(fab_pipe_open(down));
    FAB_TRY(fab_pipe_open(up));
    dprintf(down[1], "%s\n", key);
    struct fab_process process = {
        path, arguments, environ, {down[0], up[1], STDERR_FILENO}, .outlives_us = true};
    pid_t pid;
    fab_status status = fab_process_start(&process, &pid);
    close(down[0]);
    close(up[1]);
    *aggregator = (struct aggregator){aggregator->host, status == FAB_OK ? pid : 0, down[1], up[0]};
    return status;
}

static fab_status start(struct aggregator *aggregator, const struct fab_job *job, const char *key)
{
    char *fabagg, *program = NULL;
    FAB_TRY(find_fabagg(job, &fabagg));
    char *command = fab_shell_command(fabagg, ARGUMENTS);
    fab_insist(command, "make a command");
    struct fab_strings arguments = {0};
    if (fab_machine_is_named(aggregator->host)) {
        fab_strings_add_all(&arguments, (char *[]){"/bin/sh", "-c", NULL});
    } else {
        fab_strings_add_all(&arguments, job->rsh.items);
        fab_strings_add(&arguments, aggregator->host);
    }
    fab_strings_add(&arguments, command);

    fab_status status = fab_process_find(arguments.items[0], fab_job_search_path(job), &program);
    if (status == FAB_OK)
        status = spawn(aggregator, program, arguments.items, key);
    fab_strings_clear(&arguments);
    free(program);
    free(command);
    free(fabagg);
    return status;
}

/* A login shell may have its own say first. */
static fab_status read_port(const struct aggregator *aggregator, int64_t deadline, int *port)
{
    char line[256];
    struct pollfd output = {aggregator->output, POLLIN, 0};
    for (size_t length = 0, total = 0; total < FAB_MIB; total++) {
        int ready = poll(&output, 1, fab_clock_poll_timeout(deadline));
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready <= 0)
            return fab_fail(FAB_ERR_TIMEOUT, "it did not answer in time (see --host-timeout)");
        if (read(output.fd, &line[length], 1) != 1)
            break;
        if (line[length] != '\n') {
            length += length + 1 < sizeof line;
            continue;
        }
        line[length] = '\0';
        length = 0;
        const char *found = strstr(line, ANNOUNCEMENT);
        if (found && (*port = (int)strtol(found + strlen(ANNOUNCEMENT), NULL, 10)) > 0)
            return FAB_OK;
    }
    return fab_fail(FAB_ERR_SYSTEM, "it ended without listening");
}

static void set(struct fab_job *job, const char *name, const char *value)
{
    char *entry = fab_format(FAB_SETTING_PREFIX "%s=%s", name, value);
    fab_strings_add(&job->environment, entry);
    free(entry);
}

static void warn(const struct aggregator *aggregator)
{
    fab_say("warning: going on without the aggregator on %s: %s", aggregator->host,
            fab_last_error());
}

void fab_aggregators_start(struct fab_job *job, double timeout)
{
    if (count == 0)
        return;
    uint64_t random[2];
    char key[33], list[FAB_SETTING_TEXT_MAX] = "", *end = list;
    fab_insist(fab_random_fill(random, sizeof random) == FAB_OK, "draw a key");
    snprintf(key, sizeof key, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    for (int i = 0; i < count; i++)
        if (start(&aggregators[i], job, key) != FAB_OK)
            warn(&aggregators[i]);

    double patience = job->settings.host_timeout;
    int64_t deadline =
        fab_clock_now() +
        fab_clock_from_seconds(timeout > 0 && timeout < patience ? timeout : patience);
    for (struct aggregator *each = aggregators; each < aggregators + count; each++) {
        int port = 0;
        if (each->pid && read_port(each, deadline, &port) != FAB_OK)
            warn(each);
        bool is_ipv6 = strchr(each->host, ':');
        if (port > 0)
            end += snprintf(end, list + sizeof list - end, "%s%s%s%s:%d", *list ? "," : "",
                            is_ipv6 ? "[" : "", each->host, is_ipv6 ? "]" : "", (uint16_t)port);
    }
    set(job, "AGGREGATORS", *list ? list : FAB_NO_AGGREGATORS);
    set(job, "AGGREGATOR_KEY", key);
}

void fab_aggregators_end(void)
{
    for (int i = 0; i < count; i++)
        if (aggregators[i].pid)
            close(aggregators[i].input);
    int64_t deadline = fab_clock_now() + 2 * FAB_SECOND;
    for (struct aggregator *each = aggregators; each < aggregators + count; each++) {
        if (each->pid && !fab_descendants_await(each->pid, deadline - fab_clock_now())) {
            kill(-each->pid, SIGKILL);
            fab_descendants_await(each->pid, FAB_SECOND);
        }
    }
}
