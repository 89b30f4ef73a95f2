/* Starting, cancelling and freeing requests, and the requests that move no data. */
#include "bindings/mpi/call/stray.h"
#include "bindings/mpi/comm/create.h"

static int start_all(int count, MPI_Request *requests, const char *function)
{
    TRY(mpi_raise(MPI_COMM_NULL, NOT_NEGATIVE(MPI_ERR_COUNT, count), function));
    for (int i = 0; i < count; i++) {
        struct mpi_request *request;
        TRY(mpi_raise(MPI_COMM_NULL, GIVEN(requests), function));
        TRY(mpi_raise(MPI_COMM_NULL, mpi_request_get(requests[i], &request), function));
        TRY(mpi_raise(request->comm->attributes.owner, mpi_request_start(request), function));
    }
    return MPI_SUCCESS;
}

FUNCTION(Start, MPI_Request *request)
{
    return start_all(1, request, __func__);
}

FUNCTION(Startall, int count, MPI_Request requests[])
{
    return start_all(count, requests, __func__);
}

/* A send is never taken back: it finishes as it would have, and its status says so. */
FUNCTION(Cancel, MPI_Request *request)
{
    struct mpi_request *self;
    ENSURE(GIVEN(request));
    ENSURE(mpi_request_get(*request, &self));
    const struct mpi_generalized *generalized = self->generalized;
    if (generalized && generalized->cancel)
        return RAISE(generalized->cancel(generalized->state, generalized->complete));
    if (self->receives && self->part_count > 0)
        fab_cancel(self->parts[0]);
    return MPI_SUCCESS;
}

FUNCTION(Request_free, MPI_Request *request)
{
    struct mpi_request *self;
    ENSURE(GIVEN(request));
    ENSURE(mpi_request_get(*request, &self));
    *request = MPI_REQUEST_NULL;
    if (!mpi_request_is_ready(self)) {
        mpi_stray_adopt(self);
        return MPI_SUCCESS;
    }
    mpi_request_finish(self);
    return RAISE(mpi_request_destroy(self));
}

/* Duplicating sends nothing, so these requests are finished from the start. */
REQUEST_FUNCTION(Comm_idup, IMMEDIATE, mpi_comm_dup(comm, MPI_INFO_NULL, newcomm), MPI_Comm comm,
                 MPI_Comm *newcomm)
REQUEST_FUNCTION(Comm_idup_with_info, IMMEDIATE, mpi_comm_dup(comm, info, newcomm), MPI_Comm comm,
                 MPI_Info info, MPI_Comm *newcomm)

FUNCTION(Grequest_start, MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
         MPI_Grequest_cancel_function *cancel_fn, void *extra_state, MPI_Request *request)
{
    struct mpi_request *call;
    ENSURE(mpi_begin(MPI_COMM_SELF, IMMEDIATE, request, &call));
    int error = mpi_scratch(call, sizeof *call->generalized, &call->generalized);
    if (!error)
        *call->generalized =
            (struct mpi_generalized){query_fn, free_fn, cancel_fn, extra_state, false};
    return RAISE(mpi_end(call, error, request));
}

FUNCTION(Grequest_complete, MPI_Request request)
{
    struct mpi_request *self;
    ENSURE(mpi_request_get(request, &self));
    if (!self->generalized)
        return RAISE(mpi_fail(MPI_ERR_REQUEST, "the request is not a generalized one"));
    self->generalized->complete = true;
    mpi_strays_sweep();
    return MPI_SUCCESS;
}
