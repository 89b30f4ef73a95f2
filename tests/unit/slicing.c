/* How calls are cut into slices, and paced. */
#include "coll/slicing.h"
#include "coll/algorithms/algorithms.h"
#include "coll/build.h"
#include "coll/choose.h"
#include "tests/unit/unit.h"

enum { RANKS = 2 };

static struct fab_slicing cut(enum fab_collective collective, size_t bytes, bool small_caches)
{
    struct fab_layout layout;
    assert_int_equal(fab_layout_init(&layout, RANKS, (uint64_t[RANKS]){0}, NULL), FAB_OK);
    struct fab_problem problem = {
        collective, &layout, {true, .crowding = 1, .small_caches = small_caches}, .bytes = bytes};
    struct fab_slicing slicing =
        fab_slicing_for(fab_choose(&problem, NULL).method, &problem,
                        &(struct fab_plan){.blocks = RANKS}, false, bytes, 1);
    fab_layout_destroy(&layout);
    return slicing;
}

TEST(blocks_are_cut_into_even_slices_of_whole_lines)
{
    for (size_t bytes = 64 * FAB_KIB + 1; bytes < 3 * FAB_MIB; bytes += 4099) {
        struct fab_slicing slicing = cut(FAB_ALLGATHER, bytes, false);
        assert_int_equal(slicing.slices, fab_divide_up(bytes, 64 * FAB_KIB));
        assert_int_equal(slicing.chunk % FAB_CACHE_LINE, 0);
        assert_in_range(slicing.slices * slicing.chunk, bytes,
                        bytes + slicing.slices * FAB_CACHE_LINE);
    }
}

TEST(a_vector_is_cut_into_even_slices_too)
{
    for (size_t bytes = 128 * FAB_KIB + 1; bytes < 3 * FAB_MIB; bytes += 4099) {
        struct fab_slicing slicing = cut(FAB_ALLREDUCE, bytes, false);
        assert_int_equal(slicing.slices, fab_divide_up(bytes, 128 * FAB_KIB));
        assert_in_range(slicing.chunk - slicing.last_chunk, 0, slicing.slices * FAB_CACHE_LINE);
        size_t held = RANKS * ((slicing.slices - 1) * slicing.chunk + slicing.last_chunk);
        assert_in_range(held, bytes, bytes + (size_t)RANKS * FAB_CACHE_LINE);
    }
}

TEST(an_empty_call_has_one_slice)
{
    struct fab_slicing slicing = cut(FAB_ALLGATHER, 0, false);
    assert_int_equal(slicing.slices, 1);
    assert_int_equal(slicing.chunk, 1);
}

TEST(small_caches_lengthen_only_the_slices_of_an_alltoall)
{
    assert_int_equal(cut(FAB_ALLTOALL, FAB_MIB, false).slices, 16);
    assert_int_equal(cut(FAB_ALLTOALL, FAB_MIB, true).slices, 4);
    assert_int_equal(cut(FAB_ALLGATHER, FAB_MIB, true).slices, 16);
}

static int fan_in_among_three_hosts(enum fab_collective collective, int columns)
{
    struct fab_layout layout;
    assert_int_equal(fab_layout_init(&layout, 6, (uint64_t[]){0, 0, 1, 1, 2, 2}, NULL), FAB_OK);
    struct fab_problem problem = {collective, &layout, .among_hosts = true, .columns = columns};
    struct fab_plan plan = {&layout, .blocks = 6};
    fab_choose(&problem, &fab_pairwise)
        .method->build(
            &(struct fab_task){&problem, &plan, .size = 3, .segments = 3, .whole_hosts = true});
    int fan_in = plan.fan_in;
    fab_plan_destroy(&plan);
    fab_layout_destroy(&layout);
    return fan_in;
}

TEST(a_burst_is_shared_by_the_messages_that_meet_at_a_host)
{
    assert_int_equal(fan_in_among_three_hosts(FAB_ALLGATHER, 1), 3);
    assert_int_equal(fan_in_among_three_hosts(FAB_ALLTOALL, 2), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_cut_into_even_slices_of_whole_lines),
        cmocka_unit_test(a_vector_is_cut_into_even_slices_too),
        cmocka_unit_test(an_empty_call_has_one_slice),
        cmocka_unit_test(a_burst_is_shared_by_the_messages_that_meet_at_a_host),
        cmocka_unit_test(small_caches_lengthen_only_the_slices_of_an_alltoall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
