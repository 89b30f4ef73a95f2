#include "bindings/mpi/call/stray.h"

#include <pthread.h>

atomic_int mpi_stray_receives;

/* Not the layer's lock: this one is held while fabcoll's is awaited, and an operation's function
 * may want the layer's while it has fabcoll's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mpi_request *strays;
static size_t stray_count, next_sweep;

typedef bool stray_test(const struct mpi_request *request, const void *context);

static bool must_deliver(const struct mpi_request *request)
{
    return request->receives && request->chores;
}

/* Removes those that pass the test, and gives them as a list. */
static struct mpi_request *take(stray_test *test, const void *context)
{
    struct mpi_request *taken = NULL;
    pthread_mutex_lock(&lock);
    for (struct mpi_request **link = &strays, *stray; (stray = *link);) {
        if (!test(stray, context)) {
            link = &stray->next_stray;
            continue;
        }
        *link = stray->next_stray;
        stray->next_stray = taken;
        taken = stray;
        stray_count--;
        mpi_stray_receives -= must_deliver(stray);
    }
    /* Sweeping at each doubling keeps the cost for one stray constant. */
    next_sweep = 2 * stray_count;
    pthread_mutex_unlock(&lock);
    return taken;
}

static int finish_all(struct mpi_request *list)
{
    int error = MPI_SUCCESS;
    for (struct mpi_request *stray; (stray = list); mpi_request_destroy(stray)) {
        list = stray->next_stray;
        mpi_request_finish(stray);
        error = error ? error : stray->error;
    }
    return error;
}

static bool is_ready(const struct mpi_request *request, const void *context)
{
    (void)context;
    return mpi_request_is_ready(request);
}

static bool is_send(const struct mpi_request *request, const void *pool)
{
    return pool ? request->pool == pool : !request->receives && !request->generalized;
}

void mpi_strays_sweep(void)
{
    finish_all(take(is_ready, NULL));
}

void mpi_stray_adopt(struct mpi_request *request)
{
    pthread_mutex_lock(&lock);
    request->next_stray = strays;
    strays = request;
    mpi_stray_receives += must_deliver(request);
    bool due = ++stray_count > next_sweep || request->generalized;
    pthread_mutex_unlock(&lock);
    if (due)
        mpi_strays_sweep();
}

int mpi_strays_flush(const struct mpi_pool *pool)
{
    return finish_all(take(is_send, pool));
}

static void release_list(void *chore)
{
    finish_all(*(struct mpi_request **)chore);
}

int mpi_strays_hand_over(struct mpi_request *call, const struct mpi_pool *pool)
{
    static const struct mpi_chore_ops ops = {.release = release_list};
    struct mpi_request **list = mpi_add_chore(call, &ops, sizeof(struct mpi_request *));
    if (!list)
        return MPI_ERR_NO_MEM;
    int count = 0;
    *list = take(is_send, pool);
    for (struct mpi_request *send = *list; send; send = send->next_stray)
        count++;
    TRY(mpi_reserve_parts(call, count));
    for (struct mpi_request *send = *list; send; send = send->next_stray)
        call->parts[call->part_count++] = send->parts[--send->part_count];
    return MPI_SUCCESS;
}

void mpi_strays_forget(void)
{
    for (struct mpi_request *stray; (stray = strays); mpi_request_destroy(stray)) {
        strays = stray->next_stray;
        stray->part_count = 0;
        stray->generalized = NULL;
    }
}
