/* The variables that ranks get. */
#ifndef FAB_LAUNCHER_ENVIRONMENT_H
#define FAB_LAUNCHER_ENVIRONMENT_H

#include "launcher/job.h"
#include "launcher/protocol.h"

/* On the front: adds those of the caller's variables that ranks on every host get. */
void fab_environment_forward(struct fab_job *job);

/* In a daemon: drops the variables that would tie it, or its ranks, to another launcher's job. */
void fab_environment_disown(void);

/* Fills an empty list with what all of a host's ranks have in common. */
void fab_environment_for_host(struct fab_strings *variables, const struct fab_job *job, int host,
                              const struct fab_meeting_point *meeting);

/* Adds a rank's place in the job, under the names that other launchers give it. */
void fab_environment_add_place(struct fab_strings *variables, const struct fab_job *job, int rank,
                               int local_rank);

/* Adds NAME=value, or replaces the value. */
void fab_environment_put(struct fab_strings *variables, const char *entry);

#endif
