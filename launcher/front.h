/* The process that the user starts: it passes on input, output and signals, and decides how the
 * job ended. See protocol.h. */
#ifndef FAB_LAUNCHER_FRONT_H
#define FAB_LAUNCHER_FRONT_H

#include "launcher/verdict.h"

/* Once. The `timeout` covers all starts of the job; 0 is none. */
void fab_front_open(bool tag_output, double timeout);

/* Starts the job, and returns when nothing is left of it. `verdict` must be open. */
void fab_front_run(const struct fab_job *job, struct fab_verdict *verdict);

#endif
