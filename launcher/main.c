/* fabrun: starts the ranks of a job. protocol.h describes the processes that take part. */
#include "base/random.h"
#include "base/shell.h"
#include "config.h"
#include "launcher/aggregators.h"
#include "launcher/daemon.h"
#include "launcher/environment.h"
#include "launcher/front.h"
#include "launcher/placement.h"
#include "launcher/restart.h"
#include "launcher/server.h"
#include "launcher/topology.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Otherwise the first pipe that we open would be taken for one of them. */
static void open_standard_streams(void)
{
    for (int fd = 0; fd < 3; fd++)
        fab_insist(fcntl(fd, F_GETFD) >= 0 || open("/dev/null", O_RDWR) == fd, "open /dev/null");
}

static fab_status split_rsh(const char *command, struct fab_strings *rsh)
{
    wordexp_t words;
    FAB_TRY(fab_shell_split("--rsh", command, &words));
    fab_strings_add_all(rsh, words.we_wordv);
    wordfree(&words);
    return FAB_OK;
}

static fab_status find_paths(const struct fab_options *options, struct fab_job *job)
{
    job->fabrun = realpath("/proc/self/exe", NULL);
    if (!job->fabrun)
        return fab_fail_errno("cannot find fabrun's own path in /proc");
    char *here = get_current_dir_name();
    if (!here)
        return fab_fail_errno("cannot find the working directory");

    /* Daemons run it from the job's directory, which may be another. */
    char **rsh = &job->rsh.items[0];
    if (**rsh != '/' && strchr(*rsh, '/')) {
        char *absolute = fab_format("%s/%s", here, *rsh);
        free(*rsh);
        *rsh = absolute;
    }
    const char *given = options->directory;
    job->directory = !given          ? fab_copy(here)
                     : *given == '/' ? fab_copy(given)
                                     : fab_format("%s/%s", here, given);
    free(here);
    return FAB_OK;
}

/* A restart keeps the run's name, as under torchrun, but its old ranks must not get in. */
static fab_status make_names(struct fab_job_settings *settings)
{
    uint64_t random[3];
    FAB_TRY(fab_random_fill(random, sizeof random));
    snprintf(settings->secret, sizeof settings->secret, "fabrun-%016" PRIx64 "%016" PRIx64,
             random[0], random[1]);
    if (settings->restarts == 0)
        snprintf(settings->run_id, sizeof settings->run_id, "%016" PRIx64, random[2]);
    return FAB_OK;
}

static fab_status make_job(const struct fab_options *options, struct fab_hosts *hosts,
                           struct fab_job *job)
{
    if (!*options->command && !options->dry_run)
        return fab_fail(FAB_ERR_ARGUMENT, "there is no program to run; see fabrun --help");
    job->settings = options->settings;
    FAB_TRY(fab_placement_find_hosts(options, hosts));
    FAB_TRY(fab_placement_make(options, hosts, job));
    FAB_TRY(split_rsh(options->rsh, &job->rsh));
    FAB_TRY(find_paths(options, job));
    fab_strings_add_all(&job->command, options->command);
    fab_environment_forward(job);
    fab_strings_add_all(&job->environment, options->variables.items);
    FAB_TRY(fab_topology_pass_on(&options->topologies, &job->environment));
    FAB_TRY(fab_aggregators_name(&options->aggregators));
    return make_names(&job->settings);
}

static int run(const struct fab_options *options, struct fab_hosts *hosts, struct fab_job *job)
{
    fab_aggregators_start(job, options->timeout);
    fab_front_open(options->tag_output, options->timeout);
    for (;;) {
        struct fab_verdict verdict;
        fab_verdict_open(&verdict, job);
        fab_front_run(job, &verdict);
        bool again = fab_restart_prepare(options, &verdict, hosts, job);
        fab_verdict_close(&verdict);
        if (!again) {
            fab_aggregators_end();
            return verdict.first.status;
        }
        fab_insist(make_names(&job->settings) == FAB_OK, "draw a secret");
    }
}

int main(int count, char **arguments)
{
    static struct fab_options options;
    static struct fab_hosts hosts;
    static struct fab_job job;
    open_standard_streams();
    if (count == 2 && strcmp(arguments[1], FAB_DAEMON_FLAG) == 0)
        fab_daemon_run();
    if (count == 2 && strcmp(arguments[1], FAB_STAND_IN_FLAG) == 0)
        fab_server_stand_in();

    fab_status status = fab_options_parse(arguments + (count > 0), &options);
    if (status == FAB_OK && !options.help && !options.version)
        status = make_job(&options, &hosts, &job);
    if (status != FAB_OK) {
        fab_say("%s", fab_last_error());
        return FAB_EXIT_USAGE;
    }

    if (options.help)
        fab_options_print_help();
    else if (options.version)
        puts("fabrun (" PACKAGE_NAME ") " PACKAGE_VERSION);
    else if (options.dry_run)
        for (int rank = 0; rank < job.size; rank++)
            printf("%d %s\n", rank, job.hosts.items[job.host_of_rank[rank]]);
    else
        return run(&options, &hosts, &job);
    fab_insist(fflush(stdout) == 0 && !ferror(stdout), "write to standard output");
    return 0;
}
