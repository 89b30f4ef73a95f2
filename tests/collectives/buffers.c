/* Where a trial's blocks lie, and what they hold before and after the call.
 *
 * Each rank's data repeats with a prime period, so the reference reduces one period however long
 * the message is, and yet a misplaced slice shows. */
#include "tests/collectives/trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GUARD = 128, GUARD_BYTE = 0xa5, SHORT_PERIOD = 67, LONG_PERIOD = 1021, BLOCK_PHASE = 37 };

static size_t block_count(const struct trial *trial, uint64_t from, uint64_t to)
{
    if (!has(trial, UNEVEN))
        return trial->count;
    from = has(trial, RECEIVES_EACH) ? from : 0;
    to = has(trial, SENDS_EACH) ? to : 0;
    bool swap = trial->kind == ALLTOALLV && trial->in_place && from > to;
    uint64_t random = trial->seed ^ (swap ? to << 32 | from : from << 32 | to);
    uint64_t shape = random_below(&random, 5);
    return shape == 0 ? 0 : shape == 1 ? trial->count : random_below(&random, trial->count + 1);
}

static struct side lay_out(const struct trial *trial, bool sending, uint64_t random)
{
    struct side side = {.blocks =
                            has(trial, sending ? SENDS_EACH : RECEIVES_EACH) ? trial->size : 1};
    side.counts = allocate(side.blocks, sizeof(size_t));
    side.offsets = allocate(side.blocks, sizeof(size_t));
    if (has(trial, sending ? ROOT_SENDS : ROOT_RECEIVES) && trial->rank != trial->root)
        side.blocks = 0;

    bool scattered = !trial->packed && side.blocks > 1;
    int first = scattered ? (int)random_below(&random, side.blocks) : 0;
    int step = scattered && random_below(&random, 2) ? side.blocks - 1 : 1;
    for (int i = 0; i < side.blocks; i++) {
        int block = (first + i * step) % side.blocks;
        side.counts[block] = sending ? block_count(trial, trial->rank, block)
                                     : block_count(trial, block, trial->rank);
        side.offsets[block] = side.extent + (scattered ? random_below(&random, 4) : 0);
        side.extent = side.offsets[block] + side.counts[block];
    }
    return side;
}

void trial_allocate(struct trial *trial)
{
    uint64_t random = trial->seed + trial->rank + 1; /* ranks place their buffers differently */
    struct side *send = &trial->send, *recv = &trial->recv;
    trial->packed = !has(trial, UNEVEN) || has(trial, REDUCES) || random_below(&random, 3) == 0;
    uint64_t layout = random_bits(&random);
    *send = lay_out(trial, true, layout);
    *recv = lay_out(trial, false, trial->in_place ? layout : random_bits(&random));

    size_t size = fab_dtype_size(trial->dtype);
    size_t send_at = GUARD + random_below(&random, 64 / size) * size;
    size_t recv_at =
        send_at + send->extent * size + GUARD + random_below(&random, 64 / size) * size;
    /* An output is lent only if it has its pages to itself. */
    bool paged = trial->kind == ALLREDUCE && (trial->seed >> 23 & 1) && random_below(&random, 16);
    if (paged) {
        send_at = getpagesize();
        recv_at = (recv_at / send_at + 2) * send_at;
    }
    if (trial->in_place && send->blocks > 0 && recv->blocks > 0) {
        /* In a ReduceScatter, every other trial has the result at the start of `send`. */
        bool own_block = !has(trial, REDUCES) || trial->seed % 2;
        recv_at = send_at;
        if (send->blocks < recv->blocks)
            send_at += recv->offsets[trial->rank] * size;
        else if (send->blocks > recv->blocks && own_block)
            recv_at += send->offsets[trial->rank] * size;
    }
    size_t send_end = send_at + send->extent * size, recv_end = recv_at + recv->extent * size;
    trial->memory_bytes = (send_end > recv_end ? send_end : recv_end) + (paged ? 0 : GUARD);
    /* Often all ranks can lend their buffers, and now and then only some. */
    uint64_t common = trial->seed >> 20 & 7;
    if (common < 3 || (common == 3 && random_below(&random, 2)))
        SUCCEEDS(fab_mem_alloc(trial->comm, trial->memory_bytes, &trial->mem));
    trial->memory = trial->mem ? fab_mem_address(trial->mem) : allocate(trial->memory_bytes, 1);
    trial->expected = allocate(trial->memory_bytes, 1);
    send->base = send->blocks > 0 ? trial->memory + send_at : NULL;
    recv->base = recv->blocks > 0 ? trial->memory + recv_at : NULL;
}

/* Element i gets codes[(phase + i) % period * stride]. */
static void write_block(const struct trial *trial, char *base, const struct side *side, int block,
                        const uint64_t *codes, size_t stride, size_t period, size_t phase)
{
    size_t size = fab_dtype_size(trial->dtype), count = side->counts[block];
    char *start = base + (side->base - trial->memory) + side->offsets[block] * size;
    for (size_t i = 0; i < count && i < period; i++)
        set_code(start, i, trial->dtype, codes[(phase + i) % period * stride]);
    repeat(start, period * size, count * size);
}

static int source_of(const struct trial *trial, int block)
{
    if (trial->kind == SEND_RECV)
        return (trial->rank + trial->size - trial->root) % trial->size;
    return has(trial, RECEIVES_EACH) ? block : trial->root;
}

void trial_fill(struct trial *trial, int round)
{
    size_t ranks = trial->size, period = trial->count < SHORT_PERIOD ? SHORT_PERIOD : LONG_PERIOD;
    uint64_t *codes = allocate(period * ranks, sizeof *codes), random = ~trial->seed + round;
    for (size_t i = 0; i < period; i++)
        draw_operands(trial, &random, codes + i * ranks);

    memset(trial->memory, GUARD_BYTE, trial->memory_bytes);
    for (int block = 0; block < trial->send.blocks; block++)
        write_block(trial, trial->memory, &trial->send, block, codes + trial->rank, ranks, period,
                    block * BLOCK_PHASE);
    memcpy(trial->expected, trial->memory, trial->memory_bytes);

    size_t phase = has(trial, SENDS_EACH) ? trial->rank * BLOCK_PHASE : 0;
    int included = trial->kind == SCAN     ? trial->rank + 1
                   : trial->kind == EXSCAN ? trial->rank
                                           : trial->size;
    for (int block = 0; block < trial->recv.blocks && included > 0; block++) {
        int source = source_of(trial, block);
        for (size_t i = 0; i < period && has(trial, REDUCES); i++)
            codes[i * ranks + source] = reduce_operands(trial, codes + i * ranks, included);
        write_block(trial, trial->expected, &trial->recv, block, codes + source, ranks, period,
                    phase);
    }
    free(codes);
}

/* The values are positive, so codes count units in the last place, and each sum can lose one. */
static void accept_inexact_result(const struct trial *trial)
{
    char *expected = trial->expected + (trial->recv.base - trial->memory);
    uint64_t hash = 0, slack = 2 * (uint64_t)trial->size;
    for (size_t i = 0; i < trial->count; i++) {
        uint64_t code = code_at(trial->recv.base, i, trial->dtype);
        if (code + slack - code_at(expected, i, trial->dtype) <= 2 * slack)
            set_code(expected, i, trial->dtype, code);
        hash += code;
        hash = random_bits(&hash);
    }
    uint64_t hash_of_rank_0 = hash;
    SUCCEEDS(fab_broadcast(trial->comm, &hash_of_rank_0, 1, FAB_U64, 0, NULL));
    CHECK(hash == hash_of_rank_0);
}

void trial_compare(const struct trial *trial)
{
    if (trial->inexact)
        accept_inexact_result(trial);
    if (trial->kind == SEND_RECV) {
        CHECK(trial->envelope.rank == source_of(trial, 0));
        CHECK(trial->envelope.bytes == trial->count * fab_dtype_size(trial->dtype));
    }
    if (memcmp(trial->memory, trial->expected, trial->memory_bytes) == 0)
        return;

    size_t size = fab_dtype_size(trial->dtype), at = 0;
    while (trial->memory[at] == trial->expected[at])
        at++;
    at -= at % size;
    const char *base = trial->recv.base ? trial->recv.base : trial->send.base;
    FAIL("element %td of the %s buffer is %#" PRIx64 ", not %#" PRIx64 " (last algorithm: %s)",
         (trial->memory + at - base) / (ptrdiff_t)size, trial->recv.base ? "receive" : "send",
         code_at(trial->memory + at, 0, trial->dtype),
         code_at(trial->expected + at, 0, trial->dtype), fab_comm_last_algorithm(trial->comm));
}

void trial_free(struct trial *trial)
{
    for (size_t i = 0; i < LENGTH(trial->requests); i++)
        if (trial->requests[i])
            SUCCEEDS(fab_request_free(trial->requests[i]));
    free(trial->send.counts);
    free(trial->send.offsets);
    free(trial->recv.counts);
    free(trial->recv.offsets);
    if (trial->mem)
        SUCCEEDS(fab_mem_free(trial->mem));
    else
        free(trial->memory);
    free(trial->expected);
}
