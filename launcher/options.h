/* The command line: fabrun's own flags, and those that people paste from other launchers. */
#ifndef FAB_LAUNCHER_OPTIONS_H
#define FAB_LAUNCHER_OPTIONS_H

#include "launcher/job.h"

/* Zero and NULL mean "not given". */
struct fab_options {
    int ranks, per_host, host_count;
    struct fab_strings hosts, hostfiles, topologies, aggregators;
    const char *include, *exclude;
    struct fab_strings variables; /* NAME=value */
    const char *rsh, *directory;
    double timeout;
    int32_t oversubscribe, tag_output, dry_run, help, version;
    struct fab_job_settings settings;
    char **command;
};

/* Says on standard error which flags have no effect. */
fab_status fab_options_parse(char **arguments, struct fab_options *options);

void fab_options_print_help(void);

#endif
