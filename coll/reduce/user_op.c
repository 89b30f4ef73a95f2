/* Handles count upward and pick their slot by remainder, so one that was freed is refused even
 * after its slot has been taken again. */
#include "coll/reduce/user_op.h"

#include "base/status.h"

#include <pthread.h>

enum { FIRST_HANDLE = FAB_USER_OPS_MAX, LAST_HANDLE = FAB_OP_RANGE_ - 1 };

static struct slot {
    int handle; /* 0 if free */
    struct fab_user_op op;
} slots[FAB_USER_OPS_MAX];

static int next_handle = FIRST_HANDLE;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

fab_status fab_op_create(fab_op_fn *function, void *context, bool commutative, fab_op *op)
{
    if (!function || !op)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_op_create was given a null %s",
                        function ? "place for the operation" : "function");

    bool created = false;
    pthread_mutex_lock(&lock);
    for (int tries = 0; tries < FAB_USER_OPS_MAX && !created; tries++) {
        int handle = next_handle;
        next_handle = handle < LAST_HANDLE ? handle + 1 : FIRST_HANDLE;
        struct slot *slot = &slots[handle % FAB_USER_OPS_MAX];
        if (slot->handle == 0) {
            *slot = (struct slot){handle, {function, context, commutative}};
            *op = (fab_op)handle;
            created = true;
        }
    }
    pthread_mutex_unlock(&lock);
    if (!created)
        return fab_fail(FAB_ERR_MEMORY,
                        "%d operations exist, which is the limit; free some with fab_op_free",
                        FAB_USER_OPS_MAX);
    return FAB_OK;
}

static fab_status look_up(fab_op op, struct fab_user_op *found, bool remove)
{
    struct slot *slot = &slots[(unsigned)op % FAB_USER_OPS_MAX];
    pthread_mutex_lock(&lock);
    bool exists = (int)op >= FIRST_HANDLE && slot->handle == (int)op;
    if (exists) {
        *found = slot->op;
        if (remove)
            slot->handle = 0;
    }
    pthread_mutex_unlock(&lock);
    if (!exists)
        return fab_fail(FAB_ERR_ARGUMENT, "operation %d is unknown, or has been freed", (int)op);
    return FAB_OK;
}

fab_status fab_user_op_find(fab_op op, struct fab_user_op *found)
{
    return look_up(op, found, false);
}

fab_status fab_op_free(fab_op op)
{
    if (fab_op_name(op))
        return fab_fail(FAB_ERR_ARGUMENT, "operation %s is built in, and cannot be freed",
                        fab_op_name(op));
    struct fab_user_op removed;
    return look_up(op, &removed, true);
}
