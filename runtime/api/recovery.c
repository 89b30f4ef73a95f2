/* Giving up on a communicator, and going on without the ranks that it has lost. */
#include "runtime/engine/health/health.h"
#include "runtime/engine/health/shrink.h"
#include "runtime/engine/progress.h"

fab_status fab_comm_abort(fab_comm *comm)
{
    if (!comm)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_comm_abort: the communicator is null");
    fab_health_abort(comm);
    return FAB_OK;
}

static bool has_ended(const void *agreement)
{
    return fab_shrink_has_ended(agreement);
}

static fab_status shrink(fab_comm *comm, fab_comm **survivors)
{
    struct fab_agreement *agreement;
    FAB_TRY(fab_shrink_begin(comm, &agreement));
    fab_progress_wait_until(comm->engine, has_ended, agreement);
    return fab_shrink_conclude(agreement, survivors);
}

fab_status fab_comm_shrink(fab_comm *comm, fab_comm **survivors)
{
    if (!comm || !survivors)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_comm_shrink: the %s is null",
                        comm ? "pointer for the new communicator" : "communicator");
    *survivors = NULL;
    if (comm->size > FAB_SHRINK_RANKS_MAX)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "fab_comm_shrink: the communicator has %d ranks, but the limit is %d",
                        comm->size, FAB_SHRINK_RANKS_MAX);
    fab_lock(&comm->engine->net.lock);
    fab_status status = shrink(comm, survivors);
    fab_unlock(&comm->engine->net.lock);
    return status;
}
