/* Every call that moves data is a request; a blocking one lives on its caller's stack.
 *
 * A request has parts, which are fabcoll's requests, and chores, which are the layer's own work
 * before they start and after they finish. Contiguous data needs no chore. */
#ifndef FAB_MPI_CALL_REQUEST_H
#define FAB_MPI_CALL_REQUEST_H

#include "bindings/mpi/comm/comm.h"

enum mpi_form { BLOCKING, IMMEDIATE, PERSISTENT };

enum mpi_state { INACTIVE, RUNNING, FINISHED };

struct mpi_request;

/* Any may be NULL. */
struct mpi_chore_ops {
    int (*before)(void *chore, struct mpi_request *request); /* at each MPI_Start() */
    int (*after)(void *chore, const struct mpi_request *request);
    void (*release)(void *chore);
};

/* A request that the program itself carries out. */
struct mpi_generalized {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *state;
    atomic_bool complete;
};

struct mpi_request {
    struct mpi_object object;
    struct mpi_comm *comm;
    fab_comm *fab; /* for a collective to use */
    enum mpi_form form;
    int part_count;
    fab_request **parts;
    struct mpi_chore *chores; /* newest first, as they run */

    bool receives;         /* then the first part is the receive, if there is one to make */
    fab_envelope envelope; /* its rank is one of `fab`, or MPI_PROC_NULL */
    size_t room;           /* in its buffer */
    fab_opts opts;
    fab_request *few_parts[2];

    /* Not for blocking calls: */
    enum mpi_state state;
    int error;
    bool cancelled;
    struct mpi_generalized *generalized;
    struct mpi_pool *pool; /* that a buffered send draws on */
    struct mpi_request *next_stray;
};

/* For a blocking message. Only the time-out is set, and 0 means FABCOLL_TIMEOUT. */
extern fab_opts mpi_message_defaults;

/* Freed requests whose data is yet to be unpacked. */
extern atomic_int mpi_stray_receives;

/* The memory of the request that ended last, or NULL. */
extern _Atomic(struct mpi_request *) mpi_spare_request;

/* ---- Making a request: begin, add chores and parts, end ---- */

static inline void mpi_request_init(struct mpi_request *request, struct mpi_comm *comm,
                                    enum mpi_form form)
{
    request->comm = comm;
    request->fab = comm->fab;
    request->form = form;
    request->part_count = 0;
    request->parts = request->few_parts;
    request->chores = NULL;
    request->receives = false;
}

static inline int mpi_begin_blocking(MPI_Comm handle, struct mpi_request *call)
{
    struct mpi_comm *comm;
    TRY(mpi_comm_get(handle, &comm));
    mpi_request_init(call, comm, BLOCKING);
    return MPI_SUCCESS;
}

static ALWAYS_INLINE int mpi_begin(MPI_Comm handle, enum mpi_form form, MPI_Request *request,
                                   struct mpi_request **call)
{
    struct mpi_comm *comm;
    TRY(mpi_comm_get(handle, &comm));
    TRY(GIVEN(request));
    *request = MPI_REQUEST_NULL;
    struct mpi_request *made = atomic_exchange(&mpi_spare_request, NULL);
    if (UNLIKELY(!made) && !(made = malloc(sizeof *made)))
        return mpi_fail_memory("a request");
    *call = made;
    mpi_request_init(made, comm, form);
    mpi_retain(&comm->object);
    made->object = NEW_OBJECT(KIND_REQUEST);
    made->state = form == PERSISTENT ? INACTIVE : RUNNING;
    made->error = MPI_SUCCESS;
    made->cancelled = false;
    made->generalized = NULL;
    made->pool = NULL;
    return MPI_SUCCESS;
}

/* Gives `bytes` that last as long as the request, or NULL and MPI_ERR_NO_MEM's description. */
void *mpi_add_chore(struct mpi_request *call, const struct mpi_chore_ops *ops, size_t bytes);
int mpi_scratch(struct mpi_request *call, size_t bytes, void *pointer);

/* For a request with more than two. */
int mpi_reserve_parts(struct mpi_request *call, int count);

/* The options with which a call of fabcoll's becomes the next part. */
static inline fab_opts *mpi_part(struct mpi_request *call)
{
    fab_request **part = &call->parts[call->part_count++];
    *part = NULL;
    call->opts = (fab_opts)FAB_OPTS_INIT;
    call->opts.request = part;
    call->opts.flags = call->form == PERSISTENT ? FAB_PERSISTENT : 0;
    return &call->opts;
}

/* The same for the last part, which a blocking call just runs. */
static inline fab_opts *mpi_last_part(struct mpi_request *call)
{
    return call->form == BLOCKING ? NULL : mpi_part(call);
}

/* All take the outcome of adding the parts, and give the call's. Blocking calls use the last, or
 * the first if they must not touch other requests. */
int mpi_end_locally(struct mpi_request *call, int error);
int mpi_end_with_work(struct mpi_request *call, int error);
int mpi_end_with_care(struct mpi_request *call, int error, MPI_Request *request);

static inline int mpi_end(struct mpi_request *call, int error, MPI_Request *request)
{
    if (UNLIKELY(error || call->fab != call->comm->fab))
        return mpi_end_with_care(call, error, request);
    *request = (MPI_Request)call;
    return MPI_SUCCESS;
}

static inline int mpi_end_blocking(struct mpi_request *call, int error)
{
    bool idle = !call->chores && call->part_count == 0 &&
                atomic_load_explicit(&mpi_stray_receives, memory_order_relaxed) == 0;
    return idle ? error : mpi_end_with_work(call, error);
}

/* ---- Running one ---- */

static inline int mpi_request_get(MPI_Request handle, struct mpi_request **request)
{
    TRY(mpi_check_running());
    *request = mpi_object_at(handle, KIND_REQUEST);
    return *request ? MPI_SUCCESS : mpi_fail(MPI_ERR_REQUEST, "the request is null or not valid");
}

int mpi_request_start(struct mpi_request *request);

/* Whether finishing would not wait. It advances nothing. */
bool mpi_request_is_ready(const struct mpi_request *request);

/* `error` is the outcome so far, and the first failure is the one that counts. */
static inline int mpi_request_wait_for_part(struct mpi_request *request, int part, int error)
{
    fab_status status = fab_wait(&request->parts[part]);
    if (!UNLIKELY(status == FAB_ERR_CANCELLED))
        return error ? error : mpi_from_fab(status);
    request->cancelled = true;
    return error;
}

/* Waits for a running request, and does the chores that follow. The outcome is its `error`. */
void mpi_request_finish(struct mpi_request *request);

/* For one that holds nothing but its communicator. */
static inline void mpi_request_recycle(struct mpi_request *request)
{
    mpi_comm_release(request->comm);
    if (UNLIKELY(request->object.number)) {
        mpi_object_free(&request->object);
        return;
    }
    request->object.kind = KIND_NONE;
    struct mpi_request *other = atomic_exchange(&mpi_spare_request, request);
    if (other)
        free(other);
}

/* Returns what a generalized request's free function did. */
int mpi_request_destroy(struct mpi_request *request);

/* The definitions of the standard's functions. `body` is an expression that uses `call`, and
 * the parameters include `comm`. */
#define BLOCKING_FUNCTION(name, body, ...)                                                         \
    FUNCTION(name, __VA_ARGS__)                                                                    \
    {                                                                                              \
        struct mpi_request call[1];                                                                \
        ENSURE(mpi_begin_blocking(comm, call));                                                    \
        return RAISE_ON(comm, mpi_end_blocking(call, body));                                       \
    }

#define REQUEST_FUNCTION(name, form, body, ...)                                                    \
    FUNCTION(name, __VA_ARGS__, MPI_Request *request)                                              \
    {                                                                                              \
        struct mpi_request *call;                                                                  \
        ENSURE_ON(comm, mpi_begin(comm, form, request, &call));                                    \
        return RAISE_ON(comm, mpi_end(call, body, request));                                       \
    }

#endif
