#include "bindings/mpi/call/request.h"

#include "bindings/mpi/call/stray.h"

#include <sched.h>
#include <stddef.h>

struct mpi_chore {
    struct mpi_chore *next;
    const struct mpi_chore_ops *ops;
    _Alignas(max_align_t) char data[];
};

fab_opts mpi_message_defaults = FAB_OPTS_INIT;

_Atomic(struct mpi_request *) mpi_spare_request;

void *mpi_add_chore(struct mpi_request *call, const struct mpi_chore_ops *ops, size_t bytes)
{
    struct mpi_chore *chore = bytes <= PTRDIFF_MAX / 2 ? malloc(sizeof *chore + bytes) : NULL;
    if (!chore) {
        mpi_describe(MPI_ERR_NO_MEM, "there is no memory for %zu bytes of working space", bytes);
        return NULL;
    }
    chore->next = call->chores;
    chore->ops = ops;
    call->chores = chore;
    return chore->data;
}

int mpi_scratch(struct mpi_request *call, size_t bytes, void *pointer)
{
    static const struct mpi_chore_ops nothing;
    void *memory = mpi_add_chore(call, &nothing, bytes);
    memcpy(pointer, &memory, sizeof memory);
    return memory ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

int mpi_reserve_parts(struct mpi_request *call, int count)
{
    return mpi_scratch(call, count * sizeof(fab_request *), &call->parts);
}

static ALWAYS_INLINE int wait_for_parts(struct mpi_request *request, int error)
{
    request->cancelled = false;
    for (int i = 0; i < request->part_count; i++) {
        if (UNLIKELY(error && error != MPI_ERR_TRUNCATE))
            fab_cancel(request->parts[i]);
        error = mpi_request_wait_for_part(request, i, error);
    }
    return error;
}

static ALWAYS_INLINE int complete(struct mpi_request *request, int error)
{
    error = wait_for_parts(request, error);
    /* What fits of a message that was too long is still delivered. */
    if (request->cancelled || (error && !(error == MPI_ERR_TRUNCATE && request->receives)))
        return error;
    for (struct mpi_chore *chore = request->chores; chore; chore = chore->next)
        if (chore->ops->after)
            TRY(chore->ops->after(chore->data, request));
    return error;
}

static void drop_chores(struct mpi_request *request)
{
    for (struct mpi_chore *chore; (chore = request->chores); free(chore)) {
        request->chores = chore->next;
        if (chore->ops->release)
            chore->ops->release(chore->data);
    }
}

int mpi_end_locally(struct mpi_request *call, int error)
{
    error = complete(call, error);
    drop_chores(call);
    return error;
}

int mpi_end_with_work(struct mpi_request *call, int error)
{
    error = mpi_end_locally(call, error);
    mpi_strays_deliver();
    return error;
}

int mpi_end_with_care(struct mpi_request *call, int error, MPI_Request *request)
{
    /* Its request keeps a communicator that was made for it. */
    if (call->fab != call->comm->fab)
        fab_comm_free(call->fab);
    if (UNLIKELY(error)) {
        wait_for_parts(call, error);
        mpi_request_destroy(call);
    } else {
        *request = (MPI_Request)call;
    }
    return error;
}

int mpi_request_start(struct mpi_request *request)
{
    if (request->form != PERSISTENT || request->state != INACTIVE)
        return mpi_fail(MPI_ERR_REQUEST, "the request is %s",
                        request->form == PERSISTENT ? "active" : "not persistent");
    for (struct mpi_chore *chore = request->chores; chore; chore = chore->next)
        if (chore->ops->before)
            TRY(chore->ops->before(chore->data, request));
    request->state = RUNNING;
    for (int i = 0; i < request->part_count; i++)
        TRY(mpi_from_fab(fab_start(request->parts[i])));
    return MPI_SUCCESS;
}

bool mpi_request_is_ready(const struct mpi_request *request)
{
    for (int i = 0; request->state == RUNNING && i < request->part_count; i++)
        if (!fab_request_done(request->parts[i]))
            return false;
    return !request->generalized || request->generalized->complete;
}

void mpi_request_finish(struct mpi_request *request)
{
    if (request->state != RUNNING)
        return;
    while (UNLIKELY(request->generalized) && !request->generalized->complete) {
        fab_progress(mpi_world.fab);
        sched_yield();
    }
    request->error = complete(request, MPI_SUCCESS);
    request->state = FINISHED;
}

int mpi_request_destroy(struct mpi_request *request)
{
    struct mpi_generalized *generalized = request->generalized;
    int error = generalized && generalized->free ? generalized->free(generalized->state) : 0;
    for (int i = 0; i < request->part_count; i++)
        if (request->parts[i])
            fab_request_free(request->parts[i]);
    drop_chores(request);
    mpi_request_recycle(request);
    return error;
}
