/* The tool interface, as far as a tool needs to learn that there are no variables or events.
 * Its functions return their errors and raise none. */
#include "bindings/mpi/base/object.h"

static atomic_int users;

FUNCTION(T_init_thread, int required, int *provided)
{
    if (!provided)
        return MPI_T_ERR_INVALID;
    *provided = required;
    users++;
    return MPI_SUCCESS;
}

FUNCTION(T_finalize, void)
{
    if (users == 0)
        return MPI_T_ERR_NOT_INITIALIZED;
    users--;
    return MPI_SUCCESS;
}

#define COUNT_OF(things)                                                                           \
    FUNCTION(T_##things##_get_num, int *count)                                                     \
    {                                                                                              \
        if (users == 0 || !count)                                                                  \
            return users == 0 ? MPI_T_ERR_NOT_INITIALIZED : MPI_T_ERR_INVALID;                     \
        *count = 0;                                                                                \
        return MPI_SUCCESS;                                                                        \
    }

COUNT_OF(category)
COUNT_OF(cvar)
COUNT_OF(event)
COUNT_OF(pvar)
COUNT_OF(source)
