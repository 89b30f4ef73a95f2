#include "tests/fake/sweep.h"

#include <stdatomic.h>

/* Steps spend most of their time waiting for time-outs. */
enum { WORKERS = 8 };

struct sweep {
    bool (*step)(int number, const void *context);
    const void *context;
    int stride;
    atomic_int next, reached;
};

static void *work(void *argument)
{
    struct sweep *sweep = argument;
    while (sweep->step(atomic_fetch_add(&sweep->next, sweep->stride), sweep->context))
        sweep->reached += sweep->stride;
    return NULL;
}

int sweep(bool (*step)(int number, const void *context), const void *context, int stride)
{
    stride = thorough ? 1 : getenv("SANITIZED") ? 4 * stride + 3 : stride;
    struct sweep shared = {step, context, .stride = stride};
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        REQUIRE(pthread_create(&workers[i], NULL, work, &shared) == 0);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    printf("# %d steps\n", shared.reached / shared.stride);
    return shared.reached;
}
