/* Trees of aggregators, and when the cost model takes them. */
#include "coll/choose.h"
#include "tests/unit/unit.h"
#include "topo/fabric/seat.h"

enum { SPINE = FAB_NO_LEAF };

static struct fab_branch branches[FAB_TREES_MAX];

/* The members sit `each` to a leaf. */
static struct fab_aggregation plan(const struct fab_aggregator_site *sites, int site_count,
                                   int members, int each, int member)
{
    int leaves[64];
    for (int i = 0; i < members; i++)
        leaves[i] = i / each;
    struct fab_aggregation aggregation;
    assert_int_equal(fab_forest_plan(&(struct fab_forest){sites, site_count, leaves, members, 1},
                                     member, &aggregation, branches),
                     FAB_OK);
    return aggregation;
}

static void assert_berth(struct fab_berth berth, int aggregator, int child, int children)
{
    assert_int_equal(berth.aggregator, aggregator);
    assert_int_equal(berth.child, child);
    assert_int_equal(berth.children, children);
}

TEST(each_spine_has_a_tree_with_the_leaves_of_its_rail)
{
    const struct fab_aggregator_site sites[] = {{0, 4}, {0, 4},     {1, 4},
                                                {1, 4}, {SPINE, 2}, {SPINE, 2}};
    struct fab_aggregation aggregation = plan(sites, 6, 8, 4, 6);
    assert_int_equal(aggregation.trees, 2);
    assert_int_equal(aggregation.levels, 2);
    assert_true(aggregation.keeps_order);
    for (int tree = 0; tree < 2; tree++) {
        assert_berth(branches[tree].own, 2 + tree, 2, 4);
        assert_berth(branches[tree].above, 4 + tree, 1, 2);
    }
    assert_false(plan(sites, 6, 6, 3, 0).keeps_order);
}

TEST(hosts_without_a_leaf_aggregator_talk_to_the_root)
{
    const struct fab_aggregator_site sites[] = {{0, 4}, {SPINE, 4}};
    assert_false(plan(sites, 2, 8, 4, 5).keeps_order);
    assert_berth(branches->own, 1, 2, 5);
    assert_int_equal(branches->above.aggregator, FAB_NO_AGGREGATOR);
}

TEST(members_on_one_leaf_stay_there)
{
    const struct fab_aggregator_site sites[] = {{SPINE, 4}, {1, 4}, {0, 4}};
    struct fab_aggregation aggregation = plan(sites, 3, 4, 4, 3);
    assert_int_equal(aggregation.trees, 1);
    assert_int_equal(aggregation.levels, 1);
    assert_berth(branches->own, 2, 3, 4);
}

TEST(an_aggregator_is_on_a_leaf_as_its_switch_or_its_host)
{
    static const char text[] = "SwitchName=a Nodes=h[1-3]\nSwitchName=b Nodes=h[4-6]\n"
                               "SwitchName=top Switches=a,b\n";
    struct temporary_file file = write_temporary(text, strlen(text));
    const char *const hosts[] = {"h1", "h2", "h4"};
    struct fab_fabric *fabric;
    assert_int_equal(fab_fabric_read(file.path, &fabric), FAB_OK);
    assert_int_equal(fab_fabric_find_beside(fabric, "b", hosts, 3), 2);
    assert_int_equal(fab_fabric_find_beside(fabric, "h3", hosts, 3), 0);
    assert_int_equal(fab_fabric_find_beside(fabric, "top", hosts, 3), -1);
    assert_int_equal(fab_fabric_find_beside(fabric, "elsewhere", hosts, 3), -1);
    fab_fabric_free(fabric);
    unlink(file.path);
}

static bool auto_aggregates(int hosts, int each, int capacity, int aggregators)
{
    const struct fab_aggregator_site sites[] = {{SPINE, capacity}, {SPINE, capacity}};
    uint64_t keys[64];
    for (int rank = 0; rank < hosts * each; rank++)
        keys[rank] = rank / each;
    struct fab_layout layout;
    assert_int_equal(fab_layout_init(&layout, hosts * each, keys, NULL), FAB_OK);
    struct fab_problem problem = {FAB_ALLREDUCE,
                                  &layout,
                                  {true, false, 1, .rails = 1},
                                  16 << 20,
                                  .aggregation = plan(sites, aggregators, hosts, 1, 0)};
    const char *name = fab_choose(&problem, NULL).algorithm->name;
    fab_layout_destroy(&layout);
    return strcmp(name, "innetwork") == 0;
}

TEST(auto_takes_aggregators_that_can_keep_up)
{
    assert_true(auto_aggregates(8, 1, 8, 1));
    assert_true(auto_aggregates(8, 4, 8, 1));
    assert_false(auto_aggregates(8, 1, 8, 0));
    assert_false(auto_aggregates(8, 1, 1, 1));
    assert_false(auto_aggregates(8, 1, 4, 1));
    assert_true(auto_aggregates(8, 1, 4, 2));
    assert_false(auto_aggregates(2, 1, 8, 1));
    assert_false(auto_aggregates(1, 8, 8, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spine_has_a_tree_with_the_leaves_of_its_rail),
        cmocka_unit_test(hosts_without_a_leaf_aggregator_talk_to_the_root),
        cmocka_unit_test(members_on_one_leaf_stay_there),
        cmocka_unit_test(an_aggregator_is_on_a_leaf_as_its_switch_or_its_host),
        cmocka_unit_test(auto_takes_aggregators_that_can_keep_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
