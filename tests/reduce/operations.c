/* Which reductions exist, how each is staged and ordered, and users' own operations. */
#include "coll/reduce/reduction.h"
#include "tests/reduce/reference.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct fab_reduction make(fab_dtype dtype, fab_op op, int ranks, bool reproducible)
{
    struct fab_reduction reduction;
    assert_int_equal(fab_reduction_init(&reduction, dtype, op, ranks, reproducible), FAB_OK);
    return reduction;
}

static void assert_refused(fab_status status, const char *words)
{
    assert_int_equal(status, FAB_ERR_ARGUMENT);
    assert_non_null(strstr(fab_last_error(), words));
}

/* Neither commutative nor associative, so the result shows the exact shape of the tree. */
static void mix(const void *left, void *right, size_t count, fab_dtype dtype, void *context)
{
    (void)context;
    assert_int_equal(dtype, FAB_U32);
    assert_int_equal(((uintptr_t)left | (uintptr_t)right) % sizeof(uint32_t), 0);
    assert_ptr_not_equal(left, right);
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)right)[i] = ((const uint32_t *)left)[i] * 31 + ((uint32_t *)right)[i] * 7 + 1;
}

static uint32_t mix_tree(const uint32_t *values, int ranks)
{
    if (ranks == 1)
        return values[0];
    int half = left_ranks(ranks);
    uint32_t left = mix_tree(values, half), right = mix_tree(values + half, ranks - half);
    mix(&left, &right, 1, FAB_U32, NULL);
    return right;
}

static void unknown_values_are_refused(void **state)
{
    (void)state;
    struct fab_reduction reduction;
    assert_refused(fab_reduction_init(&reduction, 14, FAB_SUM, 2, false), "type 14");
    assert_refused(fab_reduction_init(&reduction, -1, FAB_SUM, 2, false), "type -1");
    assert_refused(fab_reduction_init(&reduction, FAB_I8, 11, 2, false), "operation 11");
    assert_refused(fab_reduction_init(&reduction, FAB_I8, -1, 2, false), "operation -1");
    assert_refused(fab_reduction_init(&reduction, FAB_BF16, FAB_LAND, 2, false),
                   "land takes integer types only, not bf16");
    assert_int_equal(fab_dtype_size(14), 0);
    assert_null(fab_dtype_name(-1));
    assert_null(fab_op_name(11));

    fab_op op;
    assert_refused(fab_op_create(NULL, NULL, true, &op), "null function");
    assert_refused(fab_op_create(mix, NULL, true, NULL), "null place");
    assert_refused(fab_op_free(FAB_SUM), "sum is built in");
}

static void only_what_needs_it_is_staged_or_ordered(void **state)
{
    (void)state;
    static const struct {
        fab_dtype dtype;
        fab_op op;
        bool reproducible, staged, ordered;
        size_t partial_bytes;
    } rows[] = {
        {FAB_I32, FAB_SUM, true, false, false, 4},   {FAB_U8, FAB_AVG, true, true, false, 8},
        {FAB_I64, FAB_AVG, false, true, false, 16},  {FAB_F32, FAB_SUM, false, false, false, 4},
        {FAB_F32, FAB_SUM, true, false, true, 4},    {FAB_F64, FAB_AVG, false, true, false, 8},
        {FAB_BF16, FAB_SUM, false, false, false, 2}, {FAB_BF16, FAB_PROD, true, true, true, 4},
        {FAB_F8E4M3, FAB_AVG, true, true, true, 4},  {FAB_F16, FAB_MAX, true, false, false, 2},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct fab_reduction reduction = make(rows[i].dtype, rows[i].op, 3, rows[i].reproducible);
        assert_int_equal(reduction.staged, rows[i].staged);
        assert_int_equal(reduction.ordered, rows[i].ordered);
        assert_int_equal(reduction.partial_bytes, rows[i].partial_bytes);
    }
    for (int commutative = 0; commutative < 2; commutative++) {
        fab_op op;
        assert_int_equal(fab_op_create(mix, NULL, commutative, &op), FAB_OK);
        assert_int_equal(make(FAB_F16, op, 3, false).ordered, !commutative);
        assert_true(make(FAB_F16, op, 3, true).ordered);
        assert_false(make(FAB_F16, op, 3, true).staged);
        assert_int_equal(fab_op_free(op), FAB_OK);
    }
}

static void an_ordinary_average_is_the_sum_divided_by_the_ranks(void **state)
{
    (void)state;
    enum { RANKS = 40 };
    float values[RANKS], sum, average;
    const void *operands[RANKS];
    for (int ranks = 1; ranks <= RANKS; ranks++) {
        values[ranks - 1] = 1000.0F / (float)(3 * ranks - 61);
        operands[ranks - 1] = &values[ranks - 1];
        struct fab_reduction adder = make(FAB_F32, FAB_SUM, ranks, false);
        struct fab_reduction averager = make(FAB_F32, FAB_AVG, ranks, false);
        fab_reduction_fold_elements(&adder,
                                    &(struct fab_fold){&sum, NULL, operands, ranks, .count = 1});
        fab_reduction_fold_elements(
            &averager, &(struct fab_fold){&average, NULL, operands, ranks, .count = 1});
        assert_true(average == sum / (float)ranks);
    }
}

static void unstaged_narrow_floats_round_at_each_combine(void **state)
{
    (void)state;
    uint16_t big = code_of(FAB_BF16, 256), one = code_of(FAB_BF16, 1), result;
    struct fab_reduction reduction = make(FAB_BF16, FAB_SUM, 3, false);
    fab_reduction_combine(&reduction, &result, &big, &one, 1);
    assert_int_equal(result, big);
    fab_reduction_fold_partials(
        &reduction,
        &(struct fab_fold){&result, NULL, (const void *[]){&big, &one, &one}, 3, .count = 1});
    assert_int_equal(result, code_of(FAB_BF16, 258));
}

/* Operand r starts at values[r], so element i of all the operands starts at values[i]. */
static void check_user_fold(const struct fab_reduction *reduction, int ranks, size_t count)
{
    uint32_t *values = test_malloc((ranks + count) * sizeof *values);
    uint32_t *results = test_malloc(2 * count * sizeof *results);
    const void **operands = test_malloc(ranks * sizeof *operands);
    uint64_t random = 1;
    for (size_t i = 0; i < ranks + count; i++)
        values[i] = (uint32_t)random_bits(&random);
    for (int rank = 0; rank < ranks; rank++)
        operands[rank] = &values[rank];
    fab_reduction_fold_elements(
        reduction, &(struct fab_fold){results, results + count, operands, ranks, .count = count});
    for (size_t i = 0; i < 2 * count; i++)
        assert_int_equal(results[i], mix_tree(values + i % count, ranks));
    test_free(operands);
    test_free(results);
    test_free(values);
}

static void a_user_function_sees_the_rank_tree_even_once_freed(void **state)
{
    (void)state;
    fab_op op;
    assert_int_equal(fab_op_create(mix, NULL, false, &op), FAB_OK);
    struct fab_reduction reduction = make(FAB_U32, op, 2, false);
    assert_int_equal(fab_op_free(op), FAB_OK);
    for (int ranks = 1; ranks <= 20; ranks++)
        check_user_fold(&reduction, ranks, 5000);
    check_user_fold(&reduction, 1 << 20, 1);

    /* The result in the left operand, the right one, and neither. */
    for (int home = 0; home < 3; home++) {
        uint32_t values[] = {5, 9, 0}, expected[] = {5, 9, 0};
        expected[home] = mix_tree(values, 2);
        fab_reduction_combine(&reduction, &values[home], &values[0], &values[1], 1);
        assert_memory_equal(values, expected, sizeof values);
    }
}

static void a_freed_operation_stays_refused_when_the_table_is_full(void **state)
{
    (void)state;
    static fab_op ops[FAB_USER_OPS_MAX];
    fab_op freed, extra;
    assert_int_equal(fab_op_create(mix, NULL, true, &freed), FAB_OK);
    assert_int_equal(fab_op_free(freed), FAB_OK);
    for (int i = 0; i < FAB_USER_OPS_MAX; i++)
        assert_int_equal(fab_op_create(mix, NULL, true, &ops[i]), FAB_OK);
    assert_int_equal(fab_op_create(mix, NULL, true, &extra), FAB_ERR_MEMORY);
    assert_non_null(strstr(fab_last_error(), "4096"));
    assert_refused(fab_op_free(freed), "has been freed");
    for (int i = 0; i < FAB_USER_OPS_MAX; i++)
        assert_int_equal(fab_op_free(ops[i]), FAB_OK);
}

static void *churn(void *context)
{
    for (int i = 0; i < 20000; i++) {
        fab_op op;
        struct fab_reduction reduction;
        if (fab_op_create(mix, context, true, &op) != FAB_OK ||
            fab_reduction_init(&reduction, FAB_U32, op, 2, false) != FAB_OK ||
            reduction.user.context != context || fab_op_free(op) != FAB_OK)
            return NULL;
    }
    return context;
}

static void threads_get_their_own_operations(void **state)
{
    (void)state;
    pthread_t threads[4];
    char contexts[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &contexts[i]), 0);
    for (int i = 0; i < 4; i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
}

static void a_streamed_fold_equals_a_plain_one(void **state)
{
    (void)state;
    enum { ROOM = 1500, OPERANDS = 9 };
    static uint16_t values[OPERANDS][ROOM], plain[ROOM], streamed[ROOM], copy[ROOM],
        others[2][ROOM];
    const void *operands[OPERANDS];
    uint64_t random = 1;
    for (int i = 0; i < OPERANDS; i++) {
        operands[i] = values[i];
        for (int k = 0; k < ROOM; k++)
            values[i][k] = (uint16_t)random_bits(&random);
    }
    for (int trial = 0; trial < 300; trial++) {
        size_t first = random_below(&random, 32), count = random_below(&random, ROOM - 32);
        int ranks = 1 + trial % OPERANDS;
        struct fab_reduction reduction =
            make(FAB_BF16, trial % 4 ? FAB_SUM : FAB_AVG, ranks, false);
        memset(plain, 0, sizeof plain);
        memset(streamed, 0, sizeof streamed);
        fab_reduction_fold_elements(
            &reduction, &(struct fab_fold){plain + first, NULL, operands, ranks, .count = count});
        fab_reduction_fold_past_cache(&reduction,
                                      &(struct fab_fold){streamed + first, trial % 2 ? copy : NULL,
                                                         operands, ranks, .count = count},
                                      (void *[]){others[0], others[1] + 3}, trial % 5 % 3);
        assert_memory_equal(streamed, plain, sizeof plain);
        for (int i = 0; i < trial % 5 % 3; i++)
            assert_true(memcmp(&others[i][i ? 3 : 0], plain + first, count * sizeof *plain) == 0);
        assert_true(trial % 2 == 0 || memcmp(copy, plain + first, count * sizeof *copy) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_values_are_refused),
        cmocka_unit_test(only_what_needs_it_is_staged_or_ordered),
        cmocka_unit_test(an_ordinary_average_is_the_sum_divided_by_the_ranks),
        cmocka_unit_test(unstaged_narrow_floats_round_at_each_combine),
        cmocka_unit_test(a_user_function_sees_the_rank_tree_even_once_freed),
        cmocka_unit_test(a_freed_operation_stays_refused_when_the_table_is_full),
        cmocka_unit_test(a_streamed_fold_equals_a_plain_one),
        cmocka_unit_test(threads_get_their_own_operations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
