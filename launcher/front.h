/* The process that the user starts: it passes on input, output and signals, and decides how the
 * job ended. See protocol.h. */
#ifndef FAB_LAUNCHER_FRONT_H
#define FAB_LAUNCHER_FRONT_H

#include "launcher/job.h"

/* Returns fabrun's exit status. A `timeout` of 0 is none. */
int fab_front_run(const struct fab_job *job, bool tag_output, double timeout);

#endif
