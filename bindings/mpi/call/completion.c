/* The Wait and Test families. */
#include "bindings/mpi/call/status.h"
#include "bindings/mpi/call/stray.h"

#include <sched.h>

enum { PARTS_ON_STACK = 64 };

/* LOOK is as TEST, but leaves the requests as they are. */
enum manner { WAIT, TEST, LOOK };

struct batch {
    enum manner manner;
    const char *function;
    int count;
    MPI_Request *requests;
};

static ALWAYS_INLINE int check(const struct batch *batch)
{
    int count = batch->count;
    struct mpi_request *request;
    TRY(mpi_check_running());
    TRY(NOT_NEGATIVE(MPI_ERR_COUNT, count));
    if (count > 0 && !batch->requests)
        return mpi_fail(MPI_ERR_ARG, "the pointer to the requests is null");
    for (int i = 0; i < count; i++)
        if (batch->requests[i] != MPI_REQUEST_NULL)
            TRY(mpi_request_get(batch->requests[i], &request));
    return MPI_SUCCESS;
}

/* NULL for one that is null or inactive. */
static inline struct mpi_request *active_at(const struct batch *batch, int index)
{
    struct mpi_request *request = (struct mpi_request *)batch->requests[index];
    return batch->requests[index] != MPI_REQUEST_NULL && request->state != INACTIVE ? request
                                                                                    : NULL;
}

static void set_empty(MPI_Status *status)
{
    mpi_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    if (status)
        status->MPI_ERROR = MPI_SUCCESS;
}

static ALWAYS_INLINE int read_outcome(const struct mpi_request *request, MPI_Status *status)
{
    if (request->receives && !request->cancelled)
        mpi_status_from(status, request->comm, request->envelope, request->room);
    else
        mpi_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    if (status)
        status->MPI_internal[STATUS_CANCELLED] = request->cancelled;
    if (!UNLIKELY(request->generalized) || !request->generalized->query)
        return request->error;
    MPI_Status ignored = {0};
    return request->generalized->query(request->generalized->state, status ? status : &ignored);
}

/* Hands over a finished request's outcome, and raises it unless an earlier one was. */
static ALWAYS_INLINE int conclude(const struct batch *batch, int index, MPI_Status *status,
                                  bool raised)
{
    struct mpi_request *request = (struct mpi_request *)batch->requests[index];
    int error = read_outcome(request, status);
    if (!raised)
        mpi_raise(request->comm->attributes.owner, error, batch->function);
    if (batch->manner == LOOK)
        return error;
    request->state = INACTIVE;
    if (request->form == PERSISTENT)
        return error;
    batch->requests[index] = MPI_REQUEST_NULL;
    int freeing = mpi_request_destroy(request);
    if (!error && !raised)
        mpi_raise(MPI_COMM_NULL, freeing, batch->function);
    return error ? error : freeing;
}

/* Of `count` requests: those at `indices`, or else the first. MPI_ERROR is set only if one fails.
 */
static int conclude_many(const struct batch *batch, const int *indices, int count,
                         MPI_Status *statuses)
{
    bool failed = false;
    for (int i = 0; i < count; i++) {
        int index = indices ? indices[i] : i;
        MPI_Status *status = statuses ? &statuses[i] : NULL;
        struct mpi_request *request = active_at(batch, index);
        if (!request) {
            set_empty(status);
            continue;
        }
        mpi_request_finish(request);
        int error = conclude(batch, index, status, failed);
        for (int earlier = 0; statuses && error && !failed && earlier < i; earlier++)
            statuses[earlier].MPI_ERROR = MPI_SUCCESS;
        failed |= error != MPI_SUCCESS;
        if (status && failed)
            status->MPI_ERROR = error;
    }
    mpi_strays_deliver();
    return failed ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

/* Gives up to `most` ready requests and their number, or MPI_UNDEFINED if none is active. */
static int find_ready(const struct batch *batch, int *indices, int most)
{
    int found = 0;
    bool any = false;
    for (int i = 0; i < batch->count && found < most; i++) {
        const struct mpi_request *request = active_at(batch, i);
        any |= request != NULL;
        if (request && mpi_request_is_ready(request))
            indices[found++] = i;
    }
    return any ? found : MPI_UNDEFINED;
}

/* Returns once a request may have become ready. Each is stood for by a part that still runs. */
static void await_change(const struct batch *batch)
{
    fab_request *few[PARTS_ON_STACK], **parts = few;
    size_t count = 0, index;
    if (batch->count > PARTS_ON_STACK)
        parts = malloc(batch->count * sizeof(fab_request *));
    bool can_sleep = parts != NULL;
    for (int i = 0; i < batch->count && can_sleep; i++) {
        const struct mpi_request *request = active_at(batch, i);
        if (!request)
            continue;
        int part = 0;
        while (part + 1 < request->part_count && fab_request_done(request->parts[part]))
            part++;
        can_sleep = request->part_count > 0;
        parts[count++] = can_sleep ? request->parts[part] : NULL;
    }
    if (can_sleep) {
        fab_wait_any(parts, count, &index);
    } else {
        fab_progress(mpi_world.fab);
        sched_yield();
    }
    if (parts != few)
        free(parts);
}

static int select_ready(const struct batch *batch, int *indices, int most)
{
    int found;
    if (batch->manner != WAIT)
        fab_progress(mpi_world.fab);
    while ((found = find_ready(batch, indices, most)) == 0 && batch->manner == WAIT)
        await_change(batch);
    return found;
}

#define REFUSE(call) TRY(mpi_raise(MPI_COMM_NULL, (call), batch->function))

static ALWAYS_INLINE int complete_any(const struct batch *batch, int *index, int *flag,
                                      MPI_Status *status)
{
    REFUSE(check(batch));
    REFUSE(GIVEN(index));
    REFUSE(GIVEN(flag));
    bool lone_wait = batch->manner == WAIT && batch->count == 1 && active_at(batch, 0);
    *index = 0;
    int found = lone_wait ? 1 : select_ready(batch, index, 1);
    *flag = found != 0;
    if (found == MPI_UNDEFINED)
        set_empty(status);
    if (found != 1) {
        *index = MPI_UNDEFINED;
        return MPI_SUCCESS;
    }
    mpi_request_finish((struct mpi_request *)batch->requests[*index]);
    mpi_strays_deliver();
    return conclude(batch, *index, status, false);
}

static int complete_some(const struct batch *batch, int *outcount, int *indices,
                         MPI_Status *statuses)
{
    REFUSE(check(batch));
    REFUSE(GIVEN(outcount));
    REFUSE(batch->count > 0 ? GIVEN(indices) : MPI_SUCCESS);
    *outcount = select_ready(batch, indices, batch->count);
    return conclude_many(batch, indices, *outcount, statuses);
}

static int complete_all(const struct batch *batch, int *flag, MPI_Status *statuses)
{
    REFUSE(check(batch));
    REFUSE(GIVEN(flag));
    *flag = true;
    if (batch->manner != WAIT)
        fab_progress(mpi_world.fab);
    for (int i = 0; batch->manner != WAIT && i < batch->count && *flag; i++)
        *flag = !active_at(batch, i) || mpi_request_is_ready(active_at(batch, i));
    return *flag ? conclude_many(batch, NULL, batch->count, statuses) : MPI_SUCCESS;
}

#define BATCH(manner, count, requests)                                                             \
    (&(struct batch){manner, __func__, count, (MPI_Request *)(requests)})
#define UNWANTED (&(int){0})

/* Most requests are one call of fabcoll's and no more. NULL for any other. */
static inline struct mpi_request *plain_at(const MPI_Request *handle)
{
    struct mpi_request *request =
        handle && mpi_stage == STAGE_RUNNING ? mpi_object_at(*handle, KIND_REQUEST) : NULL;
    return request && request->state == RUNNING && request->part_count == 1 && !request->chores &&
                   !request->generalized
               ? request
               : NULL;
}

FUNCTION(Wait, MPI_Request *request, MPI_Status *status)
{
    struct mpi_request *plain = plain_at(request);
    if (plain) {
        plain->cancelled = false;
        plain->error = mpi_request_wait_for_part(plain, 0, MPI_SUCCESS);
        plain->state = FINISHED;
        mpi_strays_deliver();
        if (plain->error || plain->form == PERSISTENT)
            return conclude(BATCH(WAIT, 1, request), 0, status, false);
        read_outcome(plain, status);
        mpi_request_recycle(plain);
        *request = MPI_REQUEST_NULL;
        return MPI_SUCCESS;
    }
    return complete_any(BATCH(WAIT, 1, request), UNWANTED, UNWANTED, status);
}

FUNCTION(Test, MPI_Request *request, int *flag, MPI_Status *status)
{
    return complete_any(BATCH(TEST, 1, request), UNWANTED, flag, status);
}

FUNCTION(Request_get_status, MPI_Request request, int *flag, MPI_Status *status)
{
    return complete_any(BATCH(LOOK, 1, &request), UNWANTED, flag, status);
}

FUNCTION(Waitany, int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    return complete_any(BATCH(WAIT, count, requests), index, UNWANTED, status);
}

FUNCTION(Testany, int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    return complete_any(BATCH(TEST, count, requests), index, flag, status);
}

FUNCTION(Request_get_status_any, int count, const MPI_Request requests[], int *index, int *flag,
         MPI_Status *status)
{
    return complete_any(BATCH(LOOK, count, requests), index, flag, status);
}

FUNCTION(Waitsome, int incount, MPI_Request requests[], int *outcount, int indices[],
         MPI_Status *statuses)
{
    return complete_some(BATCH(WAIT, incount, requests), outcount, indices, statuses);
}

FUNCTION(Testsome, int incount, MPI_Request requests[], int *outcount, int indices[],
         MPI_Status *statuses)
{
    return complete_some(BATCH(TEST, incount, requests), outcount, indices, statuses);
}

FUNCTION(Request_get_status_some, int incount, const MPI_Request requests[], int *outcount,
         int indices[], MPI_Status *statuses)
{
    return complete_some(BATCH(LOOK, incount, requests), outcount, indices, statuses);
}

FUNCTION(Waitall, int count, MPI_Request requests[], MPI_Status *statuses)
{
    return complete_all(BATCH(WAIT, count, requests), UNWANTED, statuses);
}

FUNCTION(Testall, int count, MPI_Request requests[], int *flag, MPI_Status *statuses)
{
    return complete_all(BATCH(TEST, count, requests), flag, statuses);
}

FUNCTION(Request_get_status_all, int count, const MPI_Request requests[], int *flag,
         MPI_Status *statuses)
{
    return complete_all(BATCH(LOOK, count, requests), flag, statuses);
}
