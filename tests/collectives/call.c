/* Makes a trial's call. */
#include "tests/collectives/trial.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void user_function(const void *left, void *right, size_t count, fab_dtype dtype,
                          void *context)
{
    const struct trial *trial = context;
    CHECK(dtype == trial->dtype);
    CHECK(((uintptr_t)left | (uintptr_t)right) % fab_dtype_size(dtype) == 0);
    CHECK(trial->in_place || (uintptr_t)right - (uintptr_t)trial->send.base >=
                                 trial->send.extent * fab_dtype_size(dtype));
    apply_user_op(trial->op, left, right, count, dtype);
}

/* The receive is never blocking, so that every rank gets to its send. */
static fab_status send_and_receive(struct trial *t, const fab_opts *opts)
{
    fab_opts receiving = *opts;
    receiving.request = &t->requests[1];
    int tag = (int)(t->seed >> 34), from = (t->rank + t->size - t->root) % t->size;
    SUCCEEDS(fab_recv(t->comm, t->recv.base, t->count, t->dtype, t->seed % 2 ? from : FAB_ANY_RANK,
                      tag, &t->envelope, &receiving));
    return fab_send(t->comm, t->send.base, t->count, t->dtype, (t->rank + t->root) % t->size, tag,
                    opts);
}

static fab_status call(struct trial *t, const struct side *s, const struct side *r, fab_op op,
                       const fab_opts *opts)
{
    switch (t->kind) {
    case BARRIER:
        return fab_barrier(t->comm, opts);
    case BROADCAST:
        return fab_broadcast(t->comm, r->base, t->count, t->dtype, t->root, opts);
    case ALLREDUCE:
        return fab_allreduce(t->comm, s->base, r->base, t->count, t->dtype, op, opts);
    case REDUCE:
        return fab_reduce(t->comm, s->base, r->base, t->count, t->dtype, op, t->root, opts);
    case SCAN:
        return fab_scan(t->comm, s->base, r->base, t->count, t->dtype, op, opts);
    case EXSCAN:
        return fab_exscan(t->comm, s->base, r->base, t->count, t->dtype, op, opts);
    case REDUCE_SCATTER:
        return fab_reduce_scatter(t->comm, s->base, r->base, t->count, t->dtype, op, opts);
    case REDUCE_SCATTERV:
        return fab_reduce_scatterv(t->comm, s->base, r->base, s->counts, t->dtype, op, opts);
    case ALLGATHER:
        return fab_allgather(t->comm, s->base, r->base, t->count, t->dtype, opts);
    case ALLGATHERV:
        return fab_allgatherv(t->comm, s->base, r->base, r->counts, r->offsets, t->dtype, opts);
    case GATHER:
        return fab_gather(t->comm, s->base, r->base, t->count, t->dtype, t->root, opts);
    case GATHERV:
        return fab_gatherv(t->comm, s->base, s->extent, r->base, r->counts, r->offsets, t->dtype,
                           t->root, opts);
    case SCATTER:
        return fab_scatter(t->comm, s->base, r->base, t->count, t->dtype, t->root, opts);
    case SCATTERV:
        return fab_scatterv(t->comm, s->base, s->counts, s->offsets, r->base, r->extent, t->dtype,
                            t->root, opts);
    case ALLTOALL:
        return fab_alltoall(t->comm, s->base, r->base, t->count, t->dtype, opts);
    case ALLTOALLV:
        return fab_alltoallv(t->comm, s->base, s->counts, s->offsets, r->base, r->counts,
                             r->offsets, t->dtype, opts);
    default:
        return send_and_receive(t, opts);
    }
}

/* The library gets copies of the arrays, which are spoiled as soon as the call returns. */
static struct side lend(const struct trial *trial, struct side side, size_t *room)
{
    size_t bytes = side.blocks * sizeof *room;
    side.counts = side.base ? memcpy(room, side.counts, bytes) : NULL;
    side.offsets =
        side.base && !trial->packed ? memcpy(room + trial->size, side.offsets, bytes) : NULL;
    return side;
}

static void issue(struct trial *trial)
{
    fab_opts opts = FAB_OPTS_INIT;
    opts.flags = (trial->mode == PERSISTENT ? FAB_PERSISTENT : 0) |
                 (trial->reproducible ? FAB_REPRODUCIBLE : 0);
    opts.request = trial->mode == BLOCKING ? NULL : &trial->requests[0];
    opts.algorithm = trial->algorithm;

    fab_op op = trial->op;
    if (trial->op >= OP_COUNT)
        SUCCEEDS(fab_op_create(user_function, trial, trial->op != USER_IN_ORDER, &op));
    size_t *room = allocate(4 * (size_t)trial->size, sizeof *room);
    struct side send = lend(trial, trial->send, room);
    struct side recv = lend(trial, trial->recv, room + 2 * trial->size);
    SUCCEEDS(call(trial, &send, &recv, op, &opts));
    explicit_bzero(room, 4 * sizeof *room * trial->size);
    free(room);
    if (trial->op >= OP_COUNT)
        SUCCEEDS(fab_op_free(op));
}

void trial_start(struct trial *trial)
{
    if (!trial->requests[0])
        issue(trial);
    for (size_t i = 0; i < LENGTH(trial->requests) && trial->mode == PERSISTENT; i++)
        if (trial->requests[i])
            SUCCEEDS(fab_start(trial->requests[i]));
}

void trial_finish(struct trial *trial, bool poll)
{
    for (size_t i = 0; i < LENGTH(trial->requests); i++) {
        if (!poll)
            SUCCEEDS(fab_wait(&trial->requests[i]));
        for (bool done = !poll; !done; sched_yield())
            SUCCEEDS(fab_test(&trial->requests[i], &done));
    }
    CHECK((trial->requests[0] != NULL) == (trial->mode == PERSISTENT));
}
