#include "runtime/api/submit.h"
#include "runtime/engine/message.h"
#include "runtime/engine/progress.h"

static struct fab_lock *lock_for(const fab_request *request)
{
    struct fab_lock *lock = &request->comm->engine->net.lock;
    fab_lock(lock);
    return lock;
}

static fab_status conclude(fab_request **request)
{
    fab_status status = fab_progress_collect(*request);
    if (!(*request)->persistent) {
        fab_request_destroy(*request);
        *request = NULL;
    }
    return status;
}

fab_status fab_start(fab_request *request)
{
    if (!request || !request->persistent)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_start: the request is %s",
                        request ? "not persistent" : "null");
    struct fab_lock *lock = lock_for(request);
    bool idle = request->state == FAB_REQUEST_IDLE;
    if (idle) {
        fab_progress_start(request);
        fab_progress_hand_over(request->comm->engine);
    }
    fab_unlock(lock);
    return idle ? FAB_OK
                : fab_fail(FAB_ERR_ARGUMENT,
                           "fab_start: the request is still running; wait for it first");
}

fab_status fab_wait(fab_request **request)
{
    if (!request)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_wait: the pointer to the request is null");
    if (!*request)
        return FAB_OK;
    struct fab_lock *lock = lock_for(*request);
    (*request)->awaited = true;
    fab_progress_wait(*request);
    (*request)->awaited = false;
    fab_status status = conclude(request);
    fab_unlock(lock);
    return status;
}

fab_status fab_test(fab_request **request, bool *done)
{
    if (!request || !done)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_test: the pointer to the %s is null",
                        request ? "answer" : "request");
    *done = true;
    if (!*request)
        return FAB_OK;
    struct fab_lock *lock = lock_for(*request);
    *done = fab_progress_test(*request);
    fab_status status = *done ? conclude(request) : FAB_OK;
    fab_unlock(lock);
    return status;
}

bool fab_request_done(fab_request *request)
{
    if (!request)
        return true;
    struct fab_lock *lock = lock_for(request);
    bool done = fab_progress_has_finished(request);
    fab_unlock(lock);
    return done;
}

fab_status fab_progress(fab_comm *comm)
{
    if (!comm)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_progress: the communicator is null");
    fab_lock(&comm->engine->net.lock);
    fab_progress_poll(comm->engine);
    fab_unlock(&comm->engine->net.lock);
    return FAB_OK;
}

fab_status fab_wait_any(fab_request *const *requests, size_t count, size_t *index)
{
    if (!index || (count > 0 && !requests))
        return fab_fail(FAB_ERR_ARGUMENT, "fab_wait_any: the pointer to the %s is null",
                        index ? "requests" : "index");
    struct fab_engine *engine = NULL;
    for (size_t i = 0; i < count; i++) {
        if (requests[i] && engine && requests[i]->comm->engine != engine)
            return fab_fail(FAB_ERR_ARGUMENT, "fab_wait_any: request %zu is of another world", i);
        if (requests[i])
            engine = requests[i]->comm->engine;
    }
    *index = count;
    if (!engine)
        return FAB_OK;
    fab_lock(&engine->net.lock);
    *index = fab_progress_wait_any(engine, requests, count);
    fab_unlock(&engine->net.lock);
    return FAB_OK;
}

fab_status fab_cancel(fab_request *request)
{
    if (!request)
        return FAB_OK;
    struct fab_lock *lock = lock_for(request);
    fab_message_cancel(request);
    fab_net_rouse(&request->comm->engine->net);
    fab_unlock(lock);
    return FAB_OK;
}

fab_status fab_request_free(fab_request *request)
{
    if (!request)
        return FAB_OK;
    struct fab_lock *lock = lock_for(request);
    /* One that has finished unseen counts too, or the answer would depend on timing. */
    bool idle = request->state == FAB_REQUEST_IDLE;
    if (idle)
        fab_request_destroy(request);
    fab_unlock(lock);
    return idle ? FAB_OK
                : fab_fail(FAB_ERR_ARGUMENT,
                           "fab_request_free: the request is still running; wait for it first");
}
