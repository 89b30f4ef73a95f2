/* The cost model, forced algorithms and tuning files. */
#include "coll/choose.h"
#include "coll/tuning.h"
#include "tests/unit/unit.h"

static struct fab_layout layout;

static struct fab_problem allreduce(int hosts, int each, uint64_t bytes)
{
    uint64_t keys[1024];
    for (int rank = 0; rank < hosts * each; rank++)
        keys[rank] = rank / each;
    fab_layout_destroy(&layout);
    assert_int_equal(fab_layout_init(&layout, hosts * each, keys, NULL), FAB_OK);
    return (struct fab_problem){
        FAB_ALLREDUCE, &layout, {true, true, 1, 1, .unpaced = true}, .bytes = bytes};
}

static const char *chosen(struct fab_problem problem, const char *preferred)
{
    const struct fab_algorithm *algorithm;
    assert_true(fab_algorithm_find(preferred, "the name", &algorithm));
    return fab_choose(&problem, algorithm).algorithm->name;
}

TEST(auto_suits_the_size_and_the_placement)
{
    assert_string_equal(chosen(allreduce(1, 8, 1 << 20), "auto"), "direct");
    assert_string_equal(chosen(allreduce(16, 1, 8), "auto"), "doubling");
    assert_string_equal(chosen(allreduce(64, 1, 1 << 18), "auto"), "halving");
    assert_string_equal(chosen(allreduce(16, 1, 1 << 28), "auto"), "ring");
    assert_string_equal(chosen(allreduce(16, 8, 4096), "auto"), "hierarchical");
}

/* In the order of the methods of `direct`. */
enum { BY_EVERYONE, IN_SHARES, BY_LEADER };

static long method_on_two_cores(int ranks, uint64_t bytes)
{
    struct fab_problem problem = allreduce(1, ranks, bytes);
    problem.machine.crowding = (ranks + 1) / 2;
    struct fab_choice choice = fab_choose(&problem, NULL);
    assert_string_equal(choice.algorithm->name, "direct");
    return choice.method - choice.algorithm->methods;
}

TEST(a_few_crowded_ranks_save_the_turn_that_a_leader_takes)
{
    assert_int_equal(method_on_two_cores(3, 5000), BY_EVERYONE);
    assert_int_equal(method_on_two_cores(7, 8), BY_EVERYONE);
    assert_int_equal(method_on_two_cores(7, 5000), BY_LEADER);
    assert_int_equal(method_on_two_cores(32, 8), BY_LEADER);
}

/* Each is the quickest in netlab on two cores, or as good. */
TEST(hosts_that_share_cores_weigh_packets_against_the_rate)
{
    static const struct {
        int hosts;
        uint32_t megabits;
        uint64_t bytes;
        const char *algorithm;
    } cases[] = {
        {4, 10000, 8, "doubling"},       {4, 10000, 1 << 14, "doubling"},
        {4, 10000, 100000, "doubling"},  {4, 10000, 1 << 18, "halving"},
        {4, 10000, 1 << 20, "halving"},  {4, 10000, 1 << 24, "ring"},
        {8, 10000, 8, "binomial"},       {8, 10000, 1 << 16, "binomial"},
        {8, 10000, 1 << 20, "halving"},  {8, 0, 1 << 24, "ring"},
        {4, 1000, 8, "doubling"},        {4, 1000, 1 << 14, "halving"},
        {8, 1000, 8, "binomial"},        {8, 1000, 1 << 16, "halving"},
        {8, 1000, 1 << 24, "ring"},      {4, 10000, 1 << 12, "doubling"},
        {8, 10000, 1 << 12, "binomial"}, {8, 10000, 100000, "binomial"},
        {8, 10000, 1 << 18, "halving"},  {5, 10000, 8, "doubling"},
        {5, 10000, 100000, "doubling"},  {7, 10000, 1 << 24, "ring"},
        {7, 10000, 1 << 21, "halving"},  {7, 10000, 330000, "halving"},
        {5, 10000, 1 << 20, "halving"},  {8, 10000, 170000, "halving"},
        {7, 10000, 1 << 22, "ring"},     {7, 10000, 1 << 16, "tree"},
        {10, 10000, 1 << 16, "tree"},    {8, 1000, 1 << 14, "halving"},
        {4, 3000, 46336, "halving"},     {10, 1000, 11696, "tree"},
    };
    for (size_t i = 0; i < FAB_LENGTH(cases); i++) {
        struct fab_problem problem = allreduce(cases[i].hosts, 1, cases[i].bytes);
        problem.machine.verbs = false;
        problem.machine.crowding = (cases[i].hosts + 1) / 2;
        problem.machine.tcp_megabits = cases[i].megabits;
        assert_string_equal(chosen(problem, "auto"), cases[i].algorithm);
    }
}

TEST(a_limited_wire_carries_the_blocks_of_all_its_ranks)
{
    struct fab_problem problem = allreduce(2, 4, 4668);
    problem.collective = FAB_ALLTOALL;
    problem.machine =
        (struct fab_machine){true, false, 4, 1, .one_kernel = true, .tcp_megabits = 1000};
    assert_string_not_equal(chosen(problem, "auto"), "bruck");
}

TEST(bruck_pays_only_for_the_blocks_of_a_short_last_round)
{
    struct fab_problem problem = allreduce(5, 1, 3344);
    problem.collective = FAB_ALLTOALL;
    problem.machine = (struct fab_machine){true, false, 3, 1, .one_kernel = true};
    assert_string_equal(chosen(problem, "auto"), "bruck");
}

TEST(hosts_of_several_ranks_that_share_cores_gather_on_the_board)
{
    struct fab_problem problem = allreduce(4, 2, 100000);
    problem.collective = FAB_ALLGATHER;
    problem.machine = (struct fab_machine){true, false, 4, 1, .tcp_megabits = 10000};
    assert_string_equal(chosen(problem, "auto"), "hierarchical");
}

TEST(a_long_alltoall_keeps_to_columns_only_where_they_keep_to_a_core)
{
    for (int local = 2; local <= 4; local++) {
        struct fab_problem problem = allreduce(2, local, 1 << 20);
        problem.collective = FAB_ALLTOALL;
        problem.machine = (struct fab_machine){true, false, local, 1, .one_kernel = true};
        assert_string_equal(chosen(problem, "auto"), local == 3 ? "pairwise" : "hierarchical");
    }
}

TEST(hosts_on_one_machine_pay_for_each_packet_however_few_they_are)
{
    struct fab_problem problem = allreduce(2, 1, 330000);
    problem.machine = (struct fab_machine){true, false, 1, 1, .one_kernel = true};
    assert_string_equal(chosen(problem, "auto"), "ring");
}

TEST(pacing_makes_fewer_messages_the_quicker)
{
    struct fab_problem problem = allreduce(5, 1, 1 << 19);
    problem.machine = (struct fab_machine){true, false, 1, 1, .unpaced = true};
    assert_string_equal(chosen(problem, "auto"), "pairwise");
    problem.machine.unpaced = false;
    assert_string_equal(chosen(problem, "auto"), "halving");

    problem.bytes = 1 << 20;
    problem.machine.crowding = 3;
    assert_string_equal(chosen(problem, "auto"), "halving");
}

TEST(a_slower_wire_calls_for_fewer_bytes_sooner)
{
    struct fab_problem problem = allreduce(16, 1, 1 << 14);
    problem.machine.verbs = false;
    assert_string_equal(chosen(problem, "auto"), "doubling");
    problem.machine.tcp_megabits = 1000;
    assert_string_equal(chosen(problem, "auto"), "halving");

    problem = allreduce(2, 512, UINT64_C(1) << 40);
    problem.machine.verbs = false;
    problem.machine.tcp_megabits = 1;
    assert_string_equal(chosen(problem, "auto"), "hierarchical");
}

TEST(long_data_is_spread_over_the_rails)
{
    enum fab_collective collectives[] = {FAB_ALLREDUCE, FAB_ALLGATHER, FAB_REDUCE_SCATTER,
                                         FAB_ALLTOALL};
    struct fab_problem problem = allreduce(16, 8, 1 << 24);
    problem.machine.rails = 8;
    for (size_t i = 0; i < FAB_LENGTH(collectives); i++) {
        problem.collective = collectives[i];
        assert_string_equal(chosen(problem, "auto"), "hierarchical");
    }
}

TEST(a_forced_algorithm_gives_way_only_where_it_cannot_serve)
{
    struct fab_problem problem = allreduce(6, 1, 1 << 28);
    assert_string_equal(chosen(problem, "Tree"), "tree");
    assert_string_equal(chosen(problem, "bruck"), "ring");
    assert_string_equal(chosen(problem, "direct"), "ring");
    problem.ordered = true;
    assert_string_equal(chosen(problem, "ring"), "pairwise");
}

static fab_status load(const char *text, struct fab_tuning *tuning)
{
    struct temporary_file file = write_temporary(text, strlen(text));
    fab_status status = fab_tuning_load(tuning, file.path);
    unlink(file.path);
    return status;
}

static const char *tuned(const struct fab_tuning *tuning, struct fab_problem problem)
{
    const struct fab_algorithm *algorithm = fab_tuning_lookup(tuning, &problem);
    return algorithm ? algorithm->name : "auto";
}

/* Every later release must read this text as it is. */
static const char version_1[] = "fabcoll-tuning 1\n"
                                "# a comment\n"
                                "allreduce 8 2 4096 ring\n"
                                "allreduce 8 2 0 tree\n"
                                "allreduce 8 2 1048576 auto\n"
                                "reduce_scatter 8 2 0 halving\n";

TEST(version_1_of_the_tuning_format_is_read)
{
    struct fab_tuning tuning;
    assert_int_equal(load(version_1, &tuning), FAB_OK);
    assert_string_equal(tuned(&tuning, allreduce(2, 4, 4095)), "tree");
    assert_string_equal(tuned(&tuning, allreduce(2, 4, 4096)), "ring");
    assert_string_equal(tuned(&tuning, allreduce(2, 4, 1 << 20)), "auto");
    assert_string_equal(tuned(&tuning, allreduce(4, 2, 4096)), "auto");
    fab_tuning_destroy(&tuning);
}

TEST(a_retyped_tuning_file_has_the_same_rules)
{
    struct fab_tuning clean, retyped;
    assert_int_equal(load(version_1, &clean), FAB_OK);
    assert_int_equal(
        load("\xef\xbb\xbf# mine\r\n\r\n FABCOLL-TUNING\t1\r\nAllReduce  8 2 4K Ring # why\r\n"
             "allreduce 8 2 0 tree\r\nfabcoll-tuning 1\r\nallreduce 8 2 1MiB "
             "auto\r\nreduce_scatter 8 2 0 halving",
             &retyped),
        FAB_OK);
    assert_int_equal(retyped.rule_count, 4);
    assert_int_equal(retyped.digest, clean.digest);
    fab_tuning_destroy(&clean);
    fab_tuning_destroy(&retyped);
}

TEST(a_bad_tuning_file_is_refused_with_line_and_cause)
{
    const char *cases[][2] = {
        {"", "is empty"},
        {"allreduce 8 2 0 ring\n", ":1: a tuning file must begin"},
        {"fabcoll-tuning 2\n", ":1: the format is version 2"},
        {"fabcoll-tuning 1\n\nallreduce 8 2 ring\n", ":3: expected COLLECTIVE"},
        {"fabcoll-tuning 1\nallsum 8 2 0 ring\n", ":2: \"allsum\" is not a collective"},
        {"fabcoll-tuning 1\nallreduce 8 9 0 ring\n", "\"9\" is not a number of hosts"},
        {"fabcoll-tuning 1\nallreduce 8 2 -4 ring\n", "\"-4\" is not a size"},
        {"fabcoll-tuning 1\nallreduce 8 2 0 rung\n", "\"rung\", but must be one of auto, direct"},
    };
    for (size_t i = 0; i < FAB_LENGTH(cases); i++) {
        struct fab_tuning tuning;
        assert_int_equal(load(cases[i][0], &tuning), FAB_ERR_SETTING);
        assert_error_has(cases[i][1]);
        fab_tuning_destroy(&tuning);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_suits_the_size_and_the_placement),
        cmocka_unit_test(a_forced_algorithm_gives_way_only_where_it_cannot_serve),
        cmocka_unit_test(a_few_crowded_ranks_save_the_turn_that_a_leader_takes),
        cmocka_unit_test(hosts_that_share_cores_weigh_packets_against_the_rate),
        cmocka_unit_test(a_limited_wire_carries_the_blocks_of_all_its_ranks),
        cmocka_unit_test(bruck_pays_only_for_the_blocks_of_a_short_last_round),
        cmocka_unit_test(hosts_of_several_ranks_that_share_cores_gather_on_the_board),
        cmocka_unit_test(a_long_alltoall_keeps_to_columns_only_where_they_keep_to_a_core),
        cmocka_unit_test(hosts_on_one_machine_pay_for_each_packet_however_few_they_are),
        cmocka_unit_test(pacing_makes_fewer_messages_the_quicker),
        cmocka_unit_test(a_slower_wire_calls_for_fewer_bytes_sooner),
        cmocka_unit_test(long_data_is_spread_over_the_rails),
        cmocka_unit_test(version_1_of_the_tuning_format_is_read),
        cmocka_unit_test(a_retyped_tuning_file_has_the_same_rules),
        cmocka_unit_test(a_bad_tuning_file_is_refused_with_line_and_cause),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fab_layout_destroy(&layout);
    return failures;
}
