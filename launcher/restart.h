/* --max-restarts: whether a failed job starts again, and on which hosts. */
#ifndef FAB_LAUNCHER_RESTART_H
#define FAB_LAUNCHER_RESTART_H

#include "launcher/hosts.h"
#include "launcher/options.h"
#include "launcher/verdict.h"

/* Places `job` anew, and tells the user. Returns false if it is not to start again. */
bool fab_restart_prepare(const struct fab_options *options, const struct fab_verdict *verdict,
                         struct fab_hosts *hosts, struct fab_job *job);

#endif
