/* Checks one instruction set's kernels against the reference and against the scalar kernels.
 *
 *     kernels ISA [SEED]
 *
 * It uses no cmocka, so that it can be cross-compiled. */
#include "base/integer.h"
#include "coll/reduce/float_mode.h"
#include "coll/reduce/reduction.h"
#include "tests/reduce/reference.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD = 64, GUARD_BYTE = 0xa5, CODES = 1 << 16 };

static const struct fab_isa *isa;
static uint64_t seed = 1, state;

struct job {
    fab_dtype dtype;
    fab_op op;
    int ranks;
    size_t count;
    char **operands;
};

static void expect(bool holds, const struct job *job, const char *what)
{
    if (holds)
        return;
    printf("kernels %s %" PRIu64 ": %s of %d x %zu %s: %s\n", isa->name, seed, fab_op_name(job->op),
           job->ranks, job->count, fab_dtype_name(job->dtype), what);
    exit(1);
}

static void expect_code(const struct job *job, const void *result, size_t i, uint64_t expected)
{
    uint64_t actual = code_at(result, i, job->dtype);
    if (actual != expected)
        printf("element %zu is %#" PRIx64 ", not %#" PRIx64 "\n", i, actual, expected);
    expect(actual == expected, job, "the result differs from the reference");
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes + 1);
    if (!memory)
        abort();
    return memset(memory, GUARD_BYTE, bytes);
}

static struct fab_reduction reduction_on(const struct fab_isa *which, const struct job *job)
{
    struct fab_reduction reduction;
    expect(fab_reduction_init(&reduction, job->dtype, job->op, job->ranks, true) == FAB_OK, job,
           fab_last_error());
    reduction.isa = which;
    return reduction;
}

/* The operands follow each other closely, so their alignments vary with the count. */
static struct job make_job(fab_dtype dtype, fab_op op, int ranks, size_t count)
{
    struct job job = {dtype, op, ranks, count, allocate(ranks * sizeof(char *))};
    size_t stride = (count + 1) * fab_dtype_size(dtype);
    job.operands[0] = allocate(ranks * stride);
    for (int rank = 1; rank < ranks; rank++)
        job.operands[rank] = job.operands[0] + rank * stride;
    return job;
}

static struct job random_job(fab_dtype dtype, fab_op op, int ranks, size_t count)
{
    struct job job = make_job(dtype, op, ranks, count);
    for (int rank = 0; rank < ranks; rank++)
        for (size_t i = 0; i < count; i++)
            set_code(job.operands[rank], i, dtype, random_code(&state, dtype));
    return job;
}

static void free_job(struct job *job)
{
    free(job->operands[0]);
    free(job->operands);
}

static void fold(const struct fab_isa *which, const struct job *job, void *result, void *copy)
{
    struct fab_reduction reduction = reduction_on(which, job);
    fab_reduction_fold_elements(&reduction,
                                &(struct fab_fold){result, copy, (const void *const *)job->operands,
                                                   job->ranks, .count = job->count});
}

static void expect_reference(const struct job *job, const void *result)
{
    uint64_t *codes = allocate(job->ranks * sizeof *codes);
    for (size_t i = 0; i < job->count; i++) {
        for (int rank = 0; rank < job->ranks; rank++)
            codes[rank] = code_at(job->operands[rank], i, job->dtype);
        expect_code(job, result, i, reference_reduce(job->dtype, job->op, codes, job->ranks));
    }
    free(codes);
}

static void check_in_place(struct job job)
{
    size_t bytes = job.count * fab_dtype_size(job.dtype);
    char *result = allocate(bytes), *operand = job.operands[random_below(&state, job.ranks)];
    fold(isa, &job, result, NULL);
    expect_reference(&job, result);
    fold(isa, &job, operand, NULL);
    expect(memcmp(operand, result, bytes) == 0, &job, "the result differs in place");
    free(result);
    free_job(&job);
}

/* Whole buffers are compared, so a write outside the result shows. */
static void check_against_scalar(struct job job)
{
    size_t size = fab_dtype_size(job.dtype), bytes = job.count * size, room = bytes + 3 * GUARD;
    size_t at = GUARD + random_below(&state, GUARD / size) * size;
    char *scalar = allocate(bytes), *expected = allocate(room);
    char *result = allocate(room), *copy = allocate(room);
    fold(&fab_isa_scalar, &job, scalar, NULL);
    memcpy(expected + at, scalar, bytes);
    fold(isa, &job, result + at, copy + at);
    expect(memcmp(result, expected, room) == 0, &job, "the result differs from the scalar one");
    expect(memcmp(copy, expected, room) == 0, &job, "the copy differs from the scalar result");
    free(scalar);
    free(expected);
    free(result);
    free(copy);
    free_job(&job);
}

/* As algorithms do it: load, fold each half of the tree, combine the halves, store. */
static void check_by_stages(struct job job)
{
    struct fab_reduction reduction = reduction_on(isa, &job);
    size_t size = reduction.element_bytes, stride = job.count * reduction.partial_bytes + size;
    char *memory = allocate(job.ranks * stride), *result = allocate(job.count * size);
    char **partials = allocate(job.ranks * sizeof *partials);
    for (int rank = 0; rank < job.ranks; rank++) {
        partials[rank] = reduction.staged ? memory + rank * stride : job.operands[rank];
        if (reduction.staged)
            fab_reduction_load(&reduction, partials[rank], job.operands[rank], job.count);
    }
    int half = left_ranks(job.ranks);
    char *left = memory, *right = memory + half * stride;
    const void *const *from = (const void *const *)partials;
    fab_reduction_fold_partials(&reduction,
                                &(struct fab_fold){left, NULL, from, half, .count = job.count});
    fab_reduction_fold_partials(
        &reduction,
        &(struct fab_fold){right, NULL, from + half, job.ranks - half, .count = job.count});
    fab_reduction_combine(&reduction, right, left, right, job.count);
    if (reduction.staged)
        fab_reduction_store(&reduction, result, right, job.count);
    expect_reference(&job, reduction.staged ? result : right);
    free(partials);
    free(result);
    free(memory);
    free_job(&job);
}

static void check_random(fab_dtype dtype, fab_op op)
{
    for (size_t count = 0; count < 200 / fab_dtype_size(dtype); count++)
        check_against_scalar(random_job(dtype, op, 1 + (int)random_below(&state, 9), count));
    /* Two operands go in bursts of up to 256 bytes. */
    for (size_t bytes = 120; bytes < 1000; bytes += 72) {
        check_against_scalar(random_job(dtype, op, 2, bytes / fab_dtype_size(dtype)));
        check_in_place(random_job(dtype, op, 2, bytes / fab_dtype_size(dtype)));
    }
    for (int ranks = 1; ranks <= 35; ranks += 1 + ranks / 10 * 3) {
        check_in_place(random_job(dtype, op, ranks, 127));
        check_by_stages(random_job(dtype, op, ranks + 1, 127));
    }
    /* Longer than the block in which many operands are folded. */
    check_in_place(random_job(dtype, op, 9, 9000 / fab_dtype_size(dtype)));
}

/* Every pair of 8-bit codes, or every 16-bit code against a random one. */
static void check_every_code(fab_dtype dtype, fab_op op)
{
    struct job job = make_job(dtype, op, 2, CODES);
    for (size_t i = 0; i < CODES; i++) {
        set_code(job.operands[0], i, dtype, i);
        set_code(job.operands[1], i, dtype,
                 fab_dtype_size(dtype) == 1 ? i >> 8 : random_code(&state, dtype));
    }
    check_in_place(job);
}

/* Operands below each power of two in turn, so that every binade has its ties and near misses. */
static void check_several_fp8(fab_dtype dtype, fab_op op)
{
    for (int ranks = 3; ranks <= FAB_KERNEL_OPERANDS; ranks++) {
        struct job job = make_job(dtype, op, ranks, 4096);
        for (int rank = 0; rank < ranks; rank++)
            for (size_t i = 0; i < job.count; i++)
                set_code(job.operands[rank], i, dtype,
                         random_below(&state, 2) << 7 | random_below(&state, 4 + i / 128 * 4));
        check_in_place(job);
    }
}

/* Widens every code. Narrows it, the midpoint to the next, and the floats beside that midpoint. */
static void check_conversions(fab_dtype dtype)
{
    struct job job = make_job(dtype, FAB_SUM, 1, (size_t)1 << 8 * fab_dtype_size(dtype));
    struct fab_reduction reduction = reduction_on(isa, &job);
    float *wide = allocate(4 * job.count * sizeof *wide);
    char *narrow = allocate(4 * job.count * reduction.element_bytes);
    for (size_t code = 0; code < job.count; code++)
        set_code(job.operands[0], code, dtype, code);
    fab_reduction_load(&reduction, wide, job.operands[0], job.count);

    for (size_t code = 0; code < job.count; code++) {
        double value = value_of(dtype, code);
        expect(code_of(FAB_F32, wide[code]) == code_of(FAB_F32, value), &job, "widening is wrong");
        double step = fabs(value) == largest_value(dtype)
                          ? value - value_of(dtype, code - 1)
                          : value_of(dtype, (code + 1) % job.count) - value;
        float midpoint = (float)(value + step / 2);
        float *cases = wide + job.count + 3 * code;
        cases[0] = nextafterf(midpoint, -INFINITY);
        cases[1] = midpoint;
        cases[2] = nextafterf(midpoint, INFINITY);
    }
    fab_reduction_store(&reduction, narrow, wide, 4 * job.count);
    for (size_t i = 0; i < 4 * job.count; i++)
        expect_code(&job, narrow, i, code_of(dtype, wide[i]));
    free(wide);
    free(narrow);
    free_job(&job);
}

/* Summed one rank at a time, as a ring does, rounding errors all lean the same way. */
static void check_average_of_largest(fab_dtype dtype, int ranks)
{
    enum { COUNT = 17 };
    struct job job = {dtype, FAB_AVG, ranks, COUNT, NULL};
    struct fab_reduction reduction = reduction_on(isa, &job);
    double elements[COUNT], one[COUNT], sum[COUNT] = {0}, result[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        set_code(elements, i, dtype, code_of(dtype, (i % 2 ? 1 : -1) * largest_value(dtype)));
    fab_reduction_load(&reduction, one, elements, COUNT);
    for (int rank = 0; rank < ranks; rank++)
        fab_reduction_combine(&reduction, sum, sum, one, COUNT);
    fab_reduction_store(&reduction, result, sum, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        double ratio = value_of(dtype, code_at(result, i, dtype)) /
                       value_of(dtype, code_at(elements, i, dtype));
        expect(ratio > 0.99 && ratio <= 1, &job, "the average of the largest value is far from it");
    }
}

/* One kernel's average is not clamped. */
static void check_whole_average_of_largest(fab_dtype dtype, int ranks)
{
    struct job job = random_job(dtype, FAB_AVG, ranks, 150);
    for (int rank = 0; rank < ranks; rank++)
        for (size_t i = 0; i < job.count; i++)
            set_code(job.operands[rank], i, dtype,
                     code_of(dtype, (i % 3 ? 1 : -1) * largest_value(dtype)));
    check_in_place(job);
}

/* Each sum lies within `ranks` of an end of the range, or of zero, and meets every remainder. */
static struct job job_with_remainders(fab_dtype dtype, int ranks)
{
    uint64_t top = UINT64_C(1) << (8 * fab_dtype_size(dtype) - 1);
    const uint64_t edges[] = {0, top, top - 2, -UINT64_C(2), -UINT64_C(1)};
    size_t steps = ranks + 1;
    struct job job = make_job(dtype, FAB_AVG, ranks, 64 * steps);
    for (int rank = 0; rank < ranks; rank++)
        for (size_t i = 0; i < job.count; i++)
            set_code(job.operands[rank], i, dtype,
                     edges[i / steps % FAB_LENGTH(edges)] + ((size_t)rank < i % steps));
    return job;
}

/* Nearly the most ranks have the largest value, but the first has `less` than that. */
static void check_average_of_most_ranks(fab_dtype dtype, uint64_t largest, int less)
{
    enum { COUNT = 17 };
    struct job job = {dtype, FAB_AVG, FAB_AVERAGE_RANKS_MAX - 1, COUNT, NULL};
    struct fab_reduction reduction = reduction_on(isa, &job);
    __int128 elements[COUNT], sum[COUNT], power[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        set_code(elements, i, dtype, largest - less);
    fab_reduction_load(&reduction, sum, elements, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        set_code(elements, i, dtype, largest);
    fab_reduction_load(&reduction, power, elements, COUNT);
    for (int ranks = 1; ranks < job.ranks; ranks = 2 * ranks + 1) {
        fab_reduction_combine(&reduction, power, power, power, COUNT);
        fab_reduction_combine(&reduction, sum, sum, power, COUNT);
    }
    fab_reduction_store(&reduction, elements, sum, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        expect_code(&job, elements, i, largest - less);
}

static void check_integer_averages(fab_dtype dtype)
{
    for (int ranks = 2; ranks <= FAB_KERNEL_OPERANDS + 3; ranks++) {
        check_in_place(job_with_remainders(dtype, ranks));
        check_by_stages(job_with_remainders(dtype, ranks));
    }
    bool is_signed = fab_dtype_name(dtype)[0] == 'i';
    for (int less = 0; less <= 1; less++)
        check_average_of_most_ranks(
            dtype, UINT64_MAX >> (64 - 8 * fab_dtype_size(dtype) + is_signed), less);
}

static void check_in_odd_float_mode(struct job job)
{
#ifdef __x86_64__
    const uint64_t flush_subnormals = 0x8040;
#else
    const uint64_t flush_subnormals = 1 << 24;
#endif
    char *result = allocate(job.count * fab_dtype_size(job.dtype));
    fesetround(FE_UPWARD);
    fab_float_mode_set(fab_float_mode() | flush_subnormals);
    uint64_t mode = fab_float_mode();
    fold(isa, &job, result, NULL);
    expect(fab_float_mode() == mode, &job, "the thread's floating-point mode has changed");
    fesetenv(FE_DFL_ENV);
    expect_reference(&job, result);
    free(result);
    free_job(&job);
}

static void check_type(fab_dtype dtype)
{
    bool narrow = is_float(dtype) && fab_dtype_size(dtype) < 4;
    for (fab_op op = 0; (int)op < OP_COUNT && op_applies(dtype, op); op++) {
        check_random(dtype, op);
        if (narrow)
            check_every_code(dtype, op);
        if (narrow && fab_dtype_size(dtype) == 1)
            check_several_fp8(dtype, op);
        if (is_float(dtype))
            check_in_odd_float_mode(random_job(dtype, op, 2, 4095));
    }
    if (narrow)
        check_conversions(dtype);
    if (is_float(dtype)) {
        for (int ranks = 1; ranks <= 70; ranks++)
            check_average_of_largest(dtype, ranks);
        check_average_of_largest(dtype, 100000);
        for (int ranks = 1; ranks <= FAB_KERNEL_OPERANDS; ranks++)
            check_whole_average_of_largest(dtype, ranks);
    } else {
        check_integer_averages(dtype);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    if (argc > 2)
        seed = strtoull(argv[2], NULL, 10);
    state = seed;
    isa = strcmp(argv[1], "scalar") == 0 ? &fab_isa_scalar : fab_isa_best();
    while (isa && strcmp(isa->name, argv[1]) != 0)
        isa = isa->narrower;
    if (!isa) {
        printf("the library finds no %s on this processor\n", argv[1]);
        return 1;
    }

    for (fab_dtype dtype = 0; (int)dtype < DTYPE_COUNT; dtype++)
        check_type(dtype);
    check_in_place(random_job(FAB_U64, FAB_AVG, 1 << 20, 1));
    check_in_place(random_job(FAB_F64, FAB_SUM, 1000, 300));
    return 0;
}
