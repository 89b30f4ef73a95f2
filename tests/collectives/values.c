/* Operands for which a trial's result is fixed, and that result. */
#include "tests/collectives/trial.h"

/* Small integers, so few that every partial sum is exact in the type. */
static void draw_terms(const struct trial *trial, uint64_t *random, uint64_t *codes)
{
    static const int exact_up_to[DTYPE_COUNT] = {
        [FAB_F8E4M3] = 16, [FAB_F8E5M2] = 8,    [FAB_F16] = 2048,
        [FAB_BF16] = 256,  [FAB_F32] = 1 << 24, [FAB_F64] = 1 << 29};
    int left = exact_up_to[trial->dtype], share = 2 * left / trial->size + 1;
    int first = (int)random_below(random, trial->size);
    for (int i = 0; i < trial->size; i++) {
        int term = (int)random_below(random, (share < left ? share : left) + 1);
        left -= term;
        codes[(first + i) % trial->size] =
            code_of(trial->dtype, random_below(random, 2) ? term : -term);
    }
}

static void draw_factors(const struct trial *trial, uint64_t *random, uint64_t *codes)
{
    static const double factors[] = {0.5, 2, 3};
    for (int rank = 0; rank < trial->size; rank++)
        codes[rank] = code_of(trial->dtype, random_below(random, 2) ? 1 : -1);
    for (size_t i = 0; i < LENGTH(factors); i++)
        codes[random_below(random, trial->size)] = code_of(trial->dtype, factors[i]);
}

void draw_operands(const struct trial *trial, uint64_t *random, uint64_t *codes)
{
    bool built_in = has(trial, REDUCES) && trial->op < OP_COUNT;
    bool order_is_open = !trial->reproducible && trial->op != FAB_MIN && trial->op != FAB_MAX;
    if (trial->inexact) {
        for (int rank = 0; rank < trial->size; rank++)
            codes[rank] = code_of(trial->dtype, 1 + (double)random_bits(random) * 0x1p-64);
    } else if (built_in && is_float(trial->dtype) && (order_is_open || trial->portable)) {
        (trial->op == FAB_PROD ? draw_factors : draw_terms)(trial, random, codes);
    } else {
        /* MPI passes a lone operand of a logical operation through as it is. */
        bool truth = built_in && trial->portable && trial->op >= FAB_LAND && trial->op <= FAB_LXOR;
        for (int rank = 0; rank < trial->size; rank++)
            codes[rank] = truth      ? random_below(random, 2)
                          : built_in ? random_code(random, trial->dtype)
                                     : random_bits(random);
    }
}

/* Only the element's own bits of the result count, and only they depend on those of a and b. */
static uint64_t combine(int op, fab_dtype dtype, uint64_t a, uint64_t b)
{
    if (op == USER_COMMUTATIVE)
        return a + b + 1;
    if (op == USER_ROUNDING)
        return 3 * (a + b) + 1;

    /* Each code is the map x -> (2 * low + 1) * x + high, and this is a, then b. */
    size_t half = 4 * fab_dtype_size(dtype);
    uint64_t mask = (UINT64_C(1) << half) - 1;
    return ((2 * a * b + a + b) & mask) | ((2 * b + 1) * (a >> half) + (b >> half)) << half;
}

void apply_user_op(int op, const void *left, void *right, size_t count, fab_dtype dtype)
{
    for (size_t i = 0; i < count; i++)
        set_code(right, i, dtype,
                 combine(op, dtype, code_at(left, i, dtype), code_at(right, i, dtype)));
}

uint64_t reduce_operands(const struct trial *trial, const uint64_t *codes, int ranks)
{
    if (trial->op < OP_COUNT)
        return reference_reduce(trial->dtype, trial->op, codes, ranks);
    if (ranks == 1)
        return codes[0];
    int half = left_ranks(ranks);
    return combine(trial->op, trial->dtype, reduce_operands(trial, codes, half),
                   reduce_operands(trial, codes + half, ranks - half));
}
