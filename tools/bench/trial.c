#include "tools/bench/trial.h"

#include "tools/bench/job.h"

#include <stdlib.h>
#include <string.h>

static int blocks_held(enum bench_side side, bool is_root)
{
    if (side == BENCH_NOTHING || (side >= BENCH_ROOT_ONE && !is_root))
        return 0;
    return bench_side_has_each(side) ? bench_job.ranks : 1;
}

double bench_case_memory(const struct bench_case *what)
{
    bool is_root = bench_job.rank == what->root;
    int blocks =
        blocks_held(what->collective->send, is_root) + blocks_held(what->collective->recv, is_root);
    return (double)what->count * (double)fab_dtype_size(what->dtype) * blocks;
}

/* Uneven blocks are by turns half as long again and half as long, which keeps the total. */
static size_t share(const struct bench_case *what, int index)
{
    int ranks = bench_job.ranks;
    index %= ranks;
    if (!what->collective->uneven || (index % 2 == 0 && index == ranks - 1))
        return what->count;
    return index % 2 == 0 ? what->count + what->count / 2 : what->count - what->count / 2;
}

static void set_counts(struct bench_trial *trial)
{
    /* Both ends of an AlltoAll's block must find the same length, so it goes by their sum. */
    const struct bench_collective *collective = trial->what.collective;
    bool pairwise = bench_side_has_each(collective->send) && bench_side_has_each(collective->recv);
    trial->arguments.count = share(&trial->what, bench_job.rank);
    trial->arguments.counts = bench_allocate(bench_job.ranks, sizeof(size_t));
    for (int rank = 0; rank < bench_job.ranks; rank++)
        trial->arguments.counts[rank] = share(&trial->what, rank + (pairwise ? bench_job.rank : 0));
}

size_t bench_trial_block_count(const struct bench_trial *trial, const struct bench_buffer *buffer,
                               int block)
{
    return buffer->blocks > 1 ? trial->arguments.counts[block] : trial->arguments.count;
}

static size_t block_offset(const struct bench_trial *trial, const struct bench_buffer *buffer,
                           int block)
{
    size_t count = 0;
    for (int before = 0; before < block; before++)
        count += bench_trial_block_count(trial, buffer, before);
    return count * fab_dtype_size(trial->what.dtype);
}

static void allocate(struct bench_buffer *buffer)
{
    void *start = NULL;
    if (buffer->blocks > 0 && posix_memalign(&start, 4096, buffer->bytes + BENCH_GUARD_BYTES) != 0)
        bench_fail(BENCH_EXIT_FAILURE, "there is no memory for a buffer of %zu bytes",
                   buffer->bytes);
    buffer->start = start;
}

static void make_buffers(struct bench_trial *trial)
{
    const struct bench_collective *collective = trial->what.collective;
    struct bench_buffer *send = &trial->send, *recv = &trial->recv;
    send->blocks = blocks_held(collective->send, bench_job.rank == trial->what.root);
    recv->blocks = blocks_held(collective->recv, bench_job.rank == trial->what.root);
    send->bytes = block_offset(trial, send, send->blocks);
    recv->bytes = block_offset(trial, recv, recv->blocks);

    struct bench_buffer *outer = send->blocks > recv->blocks ? send : recv;
    struct bench_buffer *inner = outer == send ? recv : send;
    bool one_buffer = trial->what.in_place || collective->send == BENCH_ROOT_ONE;
    allocate(outer);
    inner->borrowed = one_buffer && inner->blocks > 0;
    if (!inner->borrowed)
        allocate(inner);
    else if (inner->blocks == outer->blocks)
        inner->start = outer->start;
    else
        inner->start = outer->start + block_offset(trial, outer, bench_job.rank);
    trial->arguments.send = send->start;
    trial->arguments.recv = recv->start;
}

void bench_trial_zero(const struct bench_trial *trial)
{
    if (trial->send.start)
        memset(trial->send.start, 0, trial->send.bytes);
    if (trial->recv.start)
        memset(trial->recv.start, 0, trial->recv.bytes);
}

static void issue(struct bench_trial *trial)
{
    const struct bench_collective *collective = trial->what.collective;
    if (collective->listen)
        bench_require(collective->listen(&trial->arguments, &trial->listen_opts));
    bench_require(collective->call(&trial->arguments, &trial->opts));
}

void bench_trial_open(struct bench_trial *trial, const struct bench_case *what)
{
    *trial = (struct bench_trial){.what = *what, .opts = FAB_OPTS_INIT};
    trial->arguments = (struct bench_arguments){
        .comm = bench_job.world, .dtype = what->dtype, .op = what->op, .root = what->root};
    set_counts(trial);
    make_buffers(trial);
    bench_trial_zero(trial);

    trial->opts.algorithm = what->algorithm;
    trial->opts.flags = (what->reproducible ? FAB_REPRODUCIBLE : 0) |
                        (what->mode == BENCH_PERSISTENT ? FAB_PERSISTENT : 0);
    trial->opts.request = what->mode == BENCH_BLOCKING ? NULL : &trial->request;
    trial->listen_opts = trial->opts;
    trial->listen_opts.request = &trial->listen_request;
    if (what->mode == BENCH_PERSISTENT)
        issue(trial);
}

void bench_trial_close(struct bench_trial *trial)
{
    if (trial->request)
        bench_require(fab_request_free(trial->request));
    if (trial->listen_request)
        bench_require(fab_request_free(trial->listen_request));
    if (!trial->send.borrowed)
        free(trial->send.start);
    if (!trial->recv.borrowed)
        free(trial->recv.start);
    free(trial->arguments.counts);
}

void bench_trial_start(struct bench_trial *trial)
{
    if (trial->what.mode != BENCH_PERSISTENT) {
        issue(trial);
        return;
    }
    if (trial->listen_request)
        bench_require(fab_start(trial->listen_request));
    bench_require(fab_start(trial->request));
}

void bench_trial_finish(struct bench_trial *trial)
{
    if (trial->request)
        bench_require(fab_wait(&trial->request));
    if (trial->listen_request)
        bench_require(fab_wait(&trial->listen_request));
}

void bench_trial_repeat(struct bench_trial *trial, size_t calls)
{
    for (size_t call = 0; call < calls; call++) {
        bench_trial_start(trial);
        bench_trial_finish(trial);
    }
}
