/* The bootstrap through a user's AllGather, and the job of one, whose AllGather is a copy. */
#include "runtime/boot/ops.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

#define GATHERED_MAX (4 * FAB_MIB)

struct callback_boot {
    struct fab_boot boot;
    struct fab_boot_callback callback;
    char *cards;
};

static fab_status gather(struct fab_boot *boot, const void *mine, void *all, size_t bytes)
{
    const struct fab_boot_callback *callback = &((struct callback_boot *)boot)->callback;
    int result = callback->allgather(mine, all, bytes, callback->context);
    if (result != 0)
        return fab_fail(FAB_ERR_BOOTSTRAP, "the bootstrap callback returned %d on rank %d", result,
                        boot->rank);
    if (memcmp((char *)all + boot->rank * bytes, mine, bytes) != 0)
        return fab_fail(FAB_ERR_BOOTSTRAP,
                        "the bootstrap callback did not put the bytes of rank %d in block %d",
                        boot->rank, boot->rank);
    return FAB_OK;
}

static fab_status publish(struct fab_boot *boot, const void *card, size_t bytes)
{
    struct callback_boot *self = (struct callback_boot *)boot;
    self->cards = calloc(boot->size, bytes);
    return self->cards ? gather(boot, card, self->cards, bytes)
                       : fab_fail_memory("the ranks' addresses");
}

/* Gathers and keeps block 0: in pieces, or memory would grow with the square of the job. */
static fab_status broadcast(struct fab_boot *boot, void *buffer, size_t bytes)
{
    size_t most = fab_min(bytes, GATHERED_MAX / boot->size);
    char *zeros = calloc(boot->size + 1, most);
    if (!zeros)
        return fab_fail_memory("the bootstrap callback's buffer");
    char *all = zeros + most;

    fab_status status = FAB_OK;
    for (size_t done = 0; done < bytes && status == FAB_OK; done += most) {
        char *piece = (char *)buffer + done;
        size_t length = fab_min(most, bytes - done);
        status = gather(boot, boot->rank == 0 ? piece : zeros, all, length);
        memcpy(piece, all, length);
    }
    free(zeros);
    return status;
}

static fab_status lookup(struct fab_boot *boot, int rank, void *card, size_t bytes)
{
    memcpy(card, ((struct callback_boot *)boot)->cards + rank * bytes, bytes);
    return FAB_OK;
}

static void close_callback(struct fab_boot *boot)
{
    free(((struct callback_boot *)boot)->cards);
}

fab_status fab_boot_open_callback(const struct fab_boot_callback *callback, struct fab_boot **boot)
{
    static const struct fab_boot_ops ops = {publish, broadcast, lookup, close_callback, NULL};
    if (callback->rank < 0 || callback->rank >= callback->size || callback->size > FAB_RANKS_MAX)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "the bootstrap callback was given rank %d of %d, but a job has 1 to %d "
                        "ranks, counted from 0",
                        callback->rank, callback->size, FAB_RANKS_MAX);
    struct callback_boot *self = calloc(1, sizeof *self);
    if (!self)
        return fab_fail_memory("the bootstrap");
    self->callback = *callback;
    self->boot = (struct fab_boot){
        .ops = &ops, .name = "the callback", .rank = callback->rank, .size = callback->size};
    *boot = &self->boot;
    return FAB_OK;
}

static int gather_alone(const void *mine, void *all, size_t bytes, void *context)
{
    (void)context;
    memcpy(all, mine, bytes);
    return 0;
}

fab_status fab_boot_open_alone(struct fab_boot **boot)
{
    static const struct fab_boot_callback alone = {.allgather = gather_alone, .size = 1};
    FAB_TRY(fab_boot_open_callback(&alone, boot));
    (*boot)->name = "no launcher";
    (*boot)->one_host = true;
    return FAB_OK;
}
