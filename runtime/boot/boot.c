/* Chooses a bootstrap, and does what they all share. */
#include "runtime/boot/boot.h"

#include "runtime/boot/environment.h"
#include "runtime/boot/nesting.h"
#include "runtime/boot/ops.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A launcher pairs the ranks' start-ups by their order alone, so a process runs one at a time. */
static atomic_bool turn_taken;

static fab_status open_pmix(const struct fab_settings *settings, struct fab_boot **boot)
{
    fab_status status = fab_boot_open_pmix(settings, boot);
    if (status == FAB_ERR_BOOTSTRAP)
        fab_error_set("%s; if no launcher started this program, unset PMIX_NAMESPACE and PMIX_RANK",
                      fab_last_error());
    return status;
}

/* For a process that has the variables of both. */
static fab_status open_nearest(const struct fab_settings *settings, struct fab_boot **boot)
{
    enum fab_nearest nearest = fab_nearest_launcher();
    if (nearest == FAB_NEAREST_TORCH)
        return fab_boot_open_torch(settings, boot);

    FAB_TRY(open_pmix(settings, boot));
    int rank = (*boot)->rank, size = (*boot)->size;
    if (nearest == FAB_NEAREST_PMIX || !fab_environment_torch_differs(rank, size))
        return FAB_OK;
    fab_boot_close(*boot);
    return fab_fail(FAB_ERR_BOOTSTRAP,
                    "PMIx says that this is rank %d of %d, but RANK and WORLD_SIZE say otherwise: "
                    "unset those two to follow PMIx, or PMIX_NAMESPACE to follow them",
                    rank, size);
}

static fab_status open_launcher(const struct fab_settings *settings, struct fab_boot **boot)
{
    if (atomic_exchange(&turn_taken, true))
        return fab_fail(FAB_ERR_BOOTSTRAP, "another thread is in fab_init: under a launcher, all "
                                           "ranks must start their worlds in one order");
    fab_status status = !fab_environment_has_pmix()    ? fab_boot_open_torch(settings, boot)
                        : !fab_environment_has_torch() ? open_pmix(settings, boot)
                                                       : open_nearest(settings, boot);
    if (status == FAB_OK)
        (*boot)->has_turn = true;
    else
        turn_taken = false;
    return status;
}

static void end_turn(struct fab_boot *boot)
{
    if (boot->has_turn)
        turn_taken = false;
    boot->has_turn = false;
}

fab_status fab_boot_open(const struct fab_settings *settings,
                         const struct fab_boot_callback *callback, struct fab_boot **boot)
{
    struct fab_boot *opened = NULL;
    if (callback && callback->allgather) {
        FAB_TRY(fab_boot_open_callback(callback, &opened));
    } else if (fab_environment_has_pmix() || fab_environment_has_torch()) {
        FAB_TRY(open_launcher(settings, &opened));
    } else {
        FAB_TRY(fab_environment_expect_alone());
        FAB_TRY(fab_boot_open_alone(&opened));
    }
    opened->timeout = settings->timeout;
    opened->warn_after = settings->warn_after;
    *boot = opened;
    return FAB_OK;
}

fab_status fab_boot_publish(struct fab_boot *boot, const void *card, size_t bytes)
{
    FAB_TRY(boot->ops->publish(boot, card, bytes));
    boot->all_published = true;
    return FAB_OK;
}

fab_status fab_boot_broadcast(struct fab_boot *boot, void *buffer, size_t bytes)
{
    fab_status status = boot->ops->broadcast(boot, buffer, bytes);
    end_turn(boot);
    return status;
}

fab_status fab_boot_lookup(struct fab_boot *boot, int rank, void *card, size_t bytes)
{
    return boot->ops->lookup(boot, rank, card, bytes);
}

bool fab_boot_ask_fate(struct fab_boot *boot, int rank, struct fab_process_fate *fate)
{
    if (boot->ops->ask_fate)
        *fate = boot->ops->ask_fate(rank);
    return boot->ops->ask_fate != NULL;
}

void fab_boot_close(struct fab_boot *boot)
{
    if (!boot)
        return;
    boot->ops->close(boot);
    end_turn(boot);
    free(boot);
}
