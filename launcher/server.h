/* The PMIx server for one host's ranks. Its handlers run on the event loop. */
#ifndef FAB_LAUNCHER_SERVER_H
#define FAB_LAUNCHER_SERVER_H

#include "launcher/job.h"

#include <hwloc.h>

#define FAB_STAND_IN_FLAG "--internal-stand-in"

struct fab_server_handlers {
    /* The host's ranks are in a fence of the whole job. Unless `intact`, one was lost on the way.
     * libpmix finishes a healthy fence of a job on one host by itself. */
    void (*fence)(bool intact, const void *data, size_t bytes);
    void (*abort)(int rank, int status, const char *reason);
    /* A rank wants fab_server_name_absentee(). */
    void (*question)(bool has_given_up);
};

/* `scratch` may be NULL. The server lasts as long as the process. */
fab_status fab_server_start(const struct fab_job *job, int host, const char *scratch,
                            hwloc_topology_t topology, const struct fab_server_handlers *handlers);

/* Adds the variables by which `rank` finds the server. */
fab_status fab_server_describe(int rank, struct fab_strings *variables);

/* libpmix reports an error for each rank that is killed while it connects, which would only
 * distract from the real cause. This keeps it quiet from now on. */
void fab_server_hush(void);

/* Ends the fence, with every host's data. */
void fab_server_release_fence(const void *data, size_t bytes);

/* Whether all of the host's ranks wait for that. */
bool fab_server_is_in_fence(void);

/* Answers all who have asked. */
void fab_server_name_absentee(const char *phrase, size_t bytes);

/* Sends the host's ranks an event, now or when they subscribe. Nothing without a server. */
void fab_server_announce_death(int rank, int wait_status);

enum fab_client_state { FAB_CLIENT_UNSEEN, FAB_CLIENT_CONNECTED, FAB_CLIENT_FINALIZED };

enum fab_client_state fab_server_client_state(int local_rank);

/* libpmix stops expecting a rank in fences only if its connection breaks. For one that never
 * connected, or said goodbye, it waits for ever and tells nobody. A stand-in connects under such a
 * rank's name and dies. This is its main(). */
_Noreturn void fab_server_stand_in(void);

#endif
