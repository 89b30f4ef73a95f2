/* The life of a host's ranks. All but the first two functions also work on a host that has none. */
#ifndef FAB_LAUNCHER_RANKS_H
#define FAB_LAUNCHER_RANKS_H

#include "launcher/protocol.h"
#include "launcher/server.h"

#include <sys/types.h>

struct fab_rank_handlers {
    struct fab_server_handlers server;
    void (*first_left)(int rank); /* with status 0; failures go up the uplink */
    void (*ended)(void);          /* any rank, in any way */
};

/* Finds the program. On failure errno says why. */
fab_status fab_ranks_prepare(const struct fab_job *job, int host);

/* Starts the PMIx server, and the ranks over the next turns of the loop. */
fab_status fab_ranks_start(const struct fab_meeting_point *meeting, struct fab_crowd crowd,
                           const char *scratch, const struct fab_rank_handlers *handlers);

void fab_ranks_signal(int number);

/* Signals them, starts no more, and blames none for what happens from now on. */
void fab_ranks_stop(int signal_number);

/* `pid` need not be a rank's. */
void fab_ranks_reap(pid_t pid, int wait_status);

/* Which rank is likeliest to be missing from a fence. Only on a host that has ranks. */
enum fab_absence fab_ranks_find_absentee(int *rank);

void fab_ranks_tick(void);
bool fab_ranks_are_all_alive(void);
bool fab_ranks_have_ended(void);
bool fab_ranks_are_idle(void); /* each has ended, or is stopped */

#endif
