/* A request: a collective call or a tagged message, from its start until the user knows its end.
 * A blocking call is a request too, on its caller's stack. */
#ifndef FAB_RUNTIME_ENGINE_REQUEST_H
#define FAB_RUNTIME_ENGINE_REQUEST_H

#include "runtime/engine/comm.h"
#include "runtime/engine/signature.h"

enum fab_request_state {
    FAB_REQUEST_IDLE,
    FAB_REQUEST_PARKED, /* started, but waiting for its turn or its match; it is not polled */
    FAB_REQUEST_ACTIVE,
    FAB_REQUEST_FINISHED,
};

/* Whom a request waits for, as world ranks. */
struct fab_blockers {
    int count;
    struct fab_blocker {
        int rank;
        bool on_board;
    } list[2 * FAB_WINDOW_MAX];
};

struct fab_request_ops {
    /* Leaves the request parked, active or finished. */
    void (*start)(fab_request *request);
    /* Does all that it can without waiting. Returns whether it did anything. */
    bool (*advance)(fab_request *request);
    /* Lets go of the user's buffers, and of all else that starting took. */
    void (*stop)(fab_request *request);
    void (*find_blockers)(const fab_request *request, struct fab_blockers *blockers);
    /* If not NULL, the outcome of a request that finished on a sound communicator. */
    fab_status (*outcome)(const fab_request *request);
    /* Frees what the request holds between starts, though not the request. May be NULL. */
    void (*dismantle)(fab_request *request);
};

struct fab_request {
    const struct fab_request_ops *ops;
    fab_comm *comm;
    enum fab_request_state state;
    bool persistent, failed;
    struct fab_list node; /* on the engine's active list, or where it is parked */
    struct fab_list held;
    struct fab_list regions; /* the buffers of a persistent one */
    double timeout;
    int64_t started_at; /* only in a traced job */

    /* For the watchdog: */
    bool moved, warned;
    bool blocking, awaited; /* a tagged message: in a blocking call, or in fab_wait() */
    int64_t still_since, overdue_since, next_probe;
    uint64_t call;                         /* 0 for a tagged message */
    const struct fab_signature *signature; /* NULL for one */
    const char *name;                      /* "send" or "recv" for one */
};

static inline void fab_request_activate(fab_request *request)
{
    request->state = FAB_REQUEST_ACTIVE;
    fab_list_remove(&request->node);
    fab_list_append(&request->comm->engine->active, &request->node);
}

static inline void fab_request_park(fab_request *request, struct fab_list *list)
{
    request->state = FAB_REQUEST_PARKED;
    fab_list_append(list, &request->node);
}

static inline void fab_request_finish(fab_request *request)
{
    fab_recorder_end(&request->comm->engine->recorder, request);
    fab_list_remove(&request->node);
    request->ops->stop(request);
    request->state = FAB_REQUEST_FINISHED;
}

static inline bool fab_request_is_running(const fab_request *request)
{
    return request->state == FAB_REQUEST_PARKED || request->state == FAB_REQUEST_ACTIVE;
}

static inline void fab_blockers_add(struct fab_blockers *blockers, int rank, bool on_board)
{
    blockers->list[blockers->count++] = (struct fab_blocker){rank, on_board};
}

#endif
