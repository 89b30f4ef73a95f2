#include "bindings/mpi/comm/handler.h"

#include "bindings/mpi/base/error.h"

#include <stdio.h>
#include <unistd.h>

struct handler {
    struct mpi_object object;
    MPI_Comm_errhandler_function *function;
};

static struct mpi_object *object_of(MPI_Errhandler handler)
{
    return mpi_object_at(handler, KIND_ERRHANDLER);
}

static MPI_Errhandler retain(MPI_Errhandler handler)
{
    if (object_of(handler))
        mpi_retain(object_of(handler));
    return handler;
}

int mpi_handler_check(MPI_Errhandler handler)
{
    bool valid = handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_ABORT ||
                 handler == MPI_ERRORS_RETURN || object_of(handler);
    return valid ? MPI_SUCCESS
                 : mpi_fail(MPI_ERR_ERRHANDLER, "the error handler is null or not valid");
}

void mpi_handler_replace(struct mpi_comm *comm, MPI_Errhandler handler)
{
    MPI_Errhandler old = comm->handler;
    comm->handler = retain(handler);
    mpi_release(object_of(old));
}

/* The launcher ends the other ranks; with none, they find this one lost. Exit handlers do not run,
 * because they may call MPI. */
static _Noreturn void end_job(int code, const char *reason)
{
    fflush(NULL);
    if (mpi_stage == STAGE_BEFORE)
        fprintf(stderr, "fabcoll: %s\n", reason);
    else
        fprintf(stderr, "fabcoll: rank %d: %s\n", mpi_world.rank, reason);
    /* A status has 8 bits, and a failure must not pass for success. */
    _exit(code == 0 || code % 256 ? code : 1);
}

/* The standard gives these errors to MPI_COMM_SELF, and before MPI 4 gave them to the world. */
static struct mpi_comm *handling_comm(MPI_Comm handle)
{
    struct mpi_comm *comm = mpi_comm_at(handle);
    return comm ? comm : mpi_self.handler_was_set ? &mpi_self : &mpi_world;
}

void mpi_handle(MPI_Comm comm, int code, const char *function)
{
    struct mpi_comm *self = mpi_stage == STAGE_RUNNING ? handling_comm(comm) : NULL;
    struct handler *handler = self ? mpi_object_at(self->handler, KIND_ERRHANDLER) : NULL;
    const char *name = function + strlen("P");
    mpi_error_blame(code, name);
    if (handler) {
        comm = self->attributes.owner;
        handler->function(&comm, &code);
    } else if (!self || self->handler != MPI_ERRORS_RETURN) {
        char text[MPI_MAX_ERROR_STRING], reason[2 * MPI_MAX_ERROR_STRING];
        if (!mpi_error_text(code, text) || !text[0])
            snprintf(text, sizeof text, "error %d", code);
        bool named = strncmp(text, name, strlen(name)) == 0;
        snprintf(reason, sizeof reason, "%s%s%s", named ? "" : name, named ? "" : ": ", text);
        end_job(code ? code : 1, reason);
    }
}

FUNCTION(Abort, MPI_Comm comm, int errorcode)
{
    char reason[64];
    (void)comm;
    snprintf(reason, sizeof reason, "MPI_Abort was called with code %d", errorcode);
    end_job(errorcode, reason);
}

FUNCTION(Comm_create_errhandler, MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler)
{
    ENSURE(GIVEN(function));
    ENSURE(GIVEN(errhandler));
    struct handler *handler = malloc(sizeof *handler);
    if (!handler)
        return RAISE(mpi_fail_memory("an error handler"));
    *handler = (struct handler){NEW_OBJECT(KIND_ERRHANDLER), function};
    *errhandler = (MPI_Errhandler)handler;
    return MPI_SUCCESS;
}

FUNCTION(Errhandler_free, MPI_Errhandler *errhandler)
{
    ENSURE(GIVEN(errhandler));
    ENSURE(mpi_handler_check(*errhandler));
    mpi_release(object_of(*errhandler));
    *errhandler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

FUNCTION(Comm_set_errhandler, MPI_Comm comm, MPI_Errhandler errhandler)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, mpi_handler_check(errhandler));
    mpi_handler_replace(self, errhandler);
    self->handler_was_set = true;
    return MPI_SUCCESS;
}

FUNCTION(Comm_get_errhandler, MPI_Comm comm, MPI_Errhandler *errhandler)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    ENSURE_ON(comm, GIVEN(errhandler));
    *errhandler = retain(self->handler);
    return MPI_SUCCESS;
}

FUNCTION(Comm_call_errhandler, MPI_Comm comm, int errorcode)
{
    struct mpi_comm *self;
    ENSURE(mpi_comm_get(comm, &self));
    mpi_describe(errorcode, "the program raised it");
    mpi_handle(comm, errorcode, __func__);
    return MPI_SUCCESS;
}
