/* How calls on one host are cut into slices. */
#include "coll/slicing.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_cut_into_even_slices_of_whole_lines),
        cmocka_unit_test(an_empty_call_has_one_slice),
        cmocka_unit_test(small_caches_lengthen_only_the_slices_of_an_alltoall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
