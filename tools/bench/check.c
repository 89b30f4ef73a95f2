#include "tools/bench/check.h"

#include "base/integer.h"
#include "tools/bench/job.h"
#include "tools/bench/values.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

/* A block's data repeats after this many elements, so that large ones are checked at the speed of
 * memcmp(). It is prime, so no chunk or slice of a sensible size can stand in for another. */
enum { PERIOD = 1021 };

enum { POISON = 0xa5 };

struct check {
    const struct bench_trial *trial;
    struct bench_values values;
    size_t element_bytes;
    int round;
    int64_t wrong;
    char first[200];
};

/* What a block holds: one rank's input, or the reduction of the first `reduced` ranks' inputs. */
struct origin {
    int rank;
    int reduced;
    int block; /* of their send buffers */
};

static uint64_t load(const struct check *check, const unsigned char *elements, size_t index)
{
    uint64_t element = 0;
    memcpy(&element, elements + index * check->element_bytes, check->element_bytes);
    return element;
}

static void make_period(const struct check *check, struct origin origin, size_t count,
                        unsigned char *elements)
{
    _Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "an element is the first bytes of its 64 bits");
    uint64_t seed = fab_hash(fab_hash(check->round, check->trial->what.count), origin.block);
    for (size_t i = 0; i < fab_min(count, PERIOD); i++) {
        uint64_t place = fab_hash(seed, i) >> 1;
        uint64_t element = origin.reduced
                               ? bench_values_reduce(&check->values, place, origin.reduced)
                               : bench_values_input(&check->values, place, origin.rank);
        memcpy(elements + i * check->element_bytes, &element, check->element_bytes);
    }
}

static bool is_own(const struct bench_buffer *buffer)
{
    return buffer->blocks > 0 && !buffer->borrowed;
}

static void poison(const struct bench_buffer *buffer)
{
    if (is_own(buffer))
        memset(buffer->start, POISON, buffer->bytes + BENCH_GUARD_BYTES);
}

static void fill(const struct check *check)
{
    const struct bench_trial *trial = check->trial;
    size_t period_bytes = PERIOD * check->element_bytes;
    unsigned char *at = trial->send.start;
    poison(&trial->send);
    poison(&trial->recv);
    for (int block = 0; block < trial->send.blocks; block++) {
        size_t count = bench_trial_block_count(trial, &trial->send, block);
        size_t bytes = count * check->element_bytes;
        make_period(check, (struct origin){.rank = bench_job.rank, .block = block}, count, at);
        for (size_t done = period_bytes; done < bytes; done += period_bytes)
            memcpy(at + done, at, fab_min(period_bytes, bytes - done));
        at += bytes;
    }
}

static struct origin origin_of(const struct bench_case *what, int block)
{
    int me = bench_job.rank;
    struct origin origin = {.block = bench_side_has_each(what->collective->send) ? me : 0};
    switch (what->collective->source) {
    case BENCH_FROM_OWNER:
        origin.rank = block;
        break;
    case BENCH_FROM_ROOT:
        origin.rank = what->root;
        break;
    case BENCH_FROM_PREVIOUS:
        origin.rank = fab_wrap(me - 1, bench_job.ranks);
        break;
    case BENCH_REDUCE_ALL:
        origin.reduced = bench_job.ranks;
        break;
    case BENCH_REDUCE_THROUGH:
        origin.reduced = me + 1;
        break;
    case BENCH_REDUCE_BELOW:
        origin.reduced = me;
        break;
    }
    return origin;
}

static void compare_element(struct check *check, uint64_t actual, uint64_t expected, int block,
                            size_t index)
{
    if (actual == expected || bench_values_close(&check->values, actual, expected) ||
        check->wrong++ > 0)
        return;
    char is[48], should[48];
    bench_values_format(check->values.dtype, actual, is, sizeof is);
    bench_values_format(check->values.dtype, expected, should, sizeof should);
    snprintf(check->first, sizeof check->first, "element %zu of block %d is %s, not %s", index,
             block, is, should);
}

static void compare(struct check *check)
{
    const struct bench_trial *trial = check->trial;
    const unsigned char *at = trial->recv.start;
    unsigned char expected[PERIOD * sizeof(uint64_t)];
    for (int block = 0; block < trial->recv.blocks; block++) {
        size_t count = bench_trial_block_count(trial, &trial->recv, block);
        /* Rank 0 of an exclusive scan keeps what it had: in place, that is its own input. */
        if (trial->what.collective->source == BENCH_REDUCE_BELOW && bench_job.rank == 0 &&
            !trial->what.in_place)
            memset(expected, POISON, sizeof expected);
        else
            make_period(check, origin_of(&trial->what, block), count, expected);

        for (size_t done = 0; done < count; done += PERIOD) {
            size_t length = fab_min(PERIOD, count - done);
            if (memcmp(at, expected, length * check->element_bytes) != 0)
                for (size_t i = 0; i < length; i++)
                    compare_element(check, load(check, at, i), load(check, expected, i), block,
                                    done + i);
            at += length * check->element_bytes;
        }
    }
}

static void compare_guard(struct check *check, const struct bench_buffer *buffer)
{
    for (size_t i = 0; is_own(buffer) && i < BENCH_GUARD_BYTES; i++) {
        if (buffer->start[buffer->bytes + i] != POISON) {
            if (check->wrong++ == 0)
                snprintf(check->first, sizeof check->first, "the call wrote past a buffer's end");
            return;
        }
    }
}

int64_t bench_check(struct bench_trial *trial, int round)
{
    const struct bench_case *what = &trial->what;
    bool reduces = bench_collective_reduces(what->collective);
    struct check check = {
        .trial = trial,
        /* Data that is only moved needs no care, so each rank's is as varied as if it were alone.
         */
        .values = {what->dtype, reduces ? what->op : FAB_SUM, reduces ? bench_job.ranks : 1},
        .element_bytes = fab_dtype_size(what->dtype),
        .round = round,
    };
    fill(&check);
    bench_trial_repeat(trial, 1);
    compare(&check);
    compare_guard(&check, &trial->send);
    compare_guard(&check, &trial->recv);
    bench_trial_zero(trial);

    /* The sum comes from the library under test, so it cannot overrule what this rank saw. */
    int64_t wrong = bench_job_reduce(check.wrong, FAB_SUM);
    if (wrong < check.wrong)
        bench_fail(BENCH_EXIT_FAILURE, "wrong result from %s: %s", what->collective->name,
                   check.first);
    if (wrong > 0 &&
        bench_job_reduce(check.wrong ? bench_job.rank : INT32_MAX, FAB_MIN) == bench_job.rank)
        fprintf(stderr, "fabbench: wrong result from %s of %zu %s on rank %d: %s\n",
                what->collective->name, what->count, fab_dtype_name(what->dtype), bench_job.rank,
                check.first);
    return wrong;
}
