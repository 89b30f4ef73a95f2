/* The rest of the ABI. Each function exists, so that any program links, and says that it fails. */
#include "bindings/mpi/base/error.h"

#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* A function that has a communicator hides this one, and so raises the error on its own. */
static MPI_Comm comm = MPI_COMM_NULL;

static int refuse(MPI_Comm on, const char *function)
{
    int error = mpi_fail(MPI_ERR_UNSUPPORTED_OPERATION, "fabcoll does not support this function");
    /* The tool interface only returns its errors, and may be used before MPI_Init. */
    if (strncmp(function, "PMPI_T_", strlen("PMPI_T_")) != 0)
        return mpi_raise(on, error, function);
    mpi_error_blame(error, function + strlen("P"));
    return error;
}

#define SPREAD(...) __VA_ARGS__
#define FAB_MPI_FUNCTION(result, name, parameters)                                                 \
    FUNCTION(name, SPREAD parameters)                                                              \
    {                                                                                              \
        return refuse(_Generic(comm, MPI_Comm : comm, default : MPI_COMM_NULL), __func__);         \
    }

#include "mpi_unsupported.h"
