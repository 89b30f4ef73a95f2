/* The daemons directly below this one: starting them, and what passes to and from them. */
#ifndef FAB_LAUNCHER_BRANCHES_H
#define FAB_LAUNCHER_BRANCHES_H

#include "launcher/job.h"
#include "launcher/protocol.h"

#include <sys/types.h>

struct fab_branch_handlers {
    void (*fence_data)(const void *data, size_t bytes); /* all of one branch's */
    void (*ended)(void);                                /* one branch, in any way */
};

/* Splits the remote hosts from `first` up to `end` into branches, and starts a daemon on the first
 * host of each. Returns their number. Failures go up the uplink. */
int fab_branches_start(const struct fab_job *job, int first, int end,
                       const struct fab_branch_handlers *handlers);

/* Input goes towards rank 0, and all else to every branch. */
void fab_branches_send(const struct fab_message *message, const void *payload);

/* Gives up on the hosts that have not answered yet, and tells the others to stop. */
void fab_branches_stop(int signal_number);

/* Closes every channel, which makes the daemons below clean up and exit. */
void fab_branches_close(void);

/* Returns whether `pid` was a branch's remote shell. */
bool fab_branches_reap(pid_t pid);

void fab_branches_tick(void);
bool fab_branches_have_ended(void);
bool fab_branches_are_idle(void); /* each has ended, or has said FAB_MESSAGE_IDLE */
bool fab_branches_are_reaped(void);

#endif
