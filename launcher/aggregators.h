/* --aggregators: a fabagg on each named host, for this job alone. Each gets a new key on its
 * standard input and ends when that does, so it goes with fabrun however fabrun goes. */
#ifndef FAB_LAUNCHER_AGGREGATORS_H
#define FAB_LAUNCHER_AGGREGATORS_H

#include "launcher/options.h"

/* Checks the lists, and starts nothing. */
fab_status fab_aggregators_name(const struct fab_strings *lists);

/* Names them in the job's environment. One that does not start costs a warning, not the job. */
void fab_aggregators_start(struct fab_job *job, double timeout);
void fab_aggregators_end(void);

#endif
