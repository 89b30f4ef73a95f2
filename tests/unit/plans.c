/* Proves every method with the plan checker, and the checker with plans that are broken on purpose.
 */
#include "coll/build.h"
#include "coll/check/check.h"
#include "coll/choose.h"
#include "tests/unit/unit.h"

enum { RANKS_MAX = 1024 };

enum placement { ONE_HOST, ONE_EACH, FOURS, EIGHTS, ROUND_ROBIN, RAGGED, PLACEMENTS };

struct trial {
    const struct fab_method *method;
    struct fab_layout layout;
    struct fab_problem problem;
    bool in_place;
    int variant;
    struct fab_plan plans[RANKS_MAX];
};

static struct trial trial;

static void place(int size, enum placement placement)
{
    uint64_t hosts[RANKS_MAX];
    struct fab_seat seats[RANKS_MAX];
    for (int rank = 0; rank < size; rank++) {
        uint64_t by_placement[] = {0,        rank,     rank / 4,
                                   rank / 8, rank % 3, fab_hash(size, rank) % (size / 4 + 2)};
        hosts[rank] = by_placement[placement];
        seats[rank] = (struct fab_seat){hosts[rank] % 2, hosts[rank] % 5};
    }
    fab_layout_destroy(&trial.layout);
    assert_int_equal(
        fab_layout_init(&trial.layout, size, hosts, placement == RAGGED ? seats : NULL), FAB_OK);
    trial.problem =
        (struct fab_problem){.layout = &trial.layout, .machine = {true, true, 1, .rails = 1}};
}

static void build(void)
{
    for (int rank = 0; rank < trial.layout.size; rank++) {
        enum fab_collective collective = trial.problem.collective;
        bool has_both =
            (collective != FAB_REDUCE && collective != FAB_GATHER && collective != FAB_SCATTER) ||
            rank == trial.problem.root;
        bool in_place = trial.in_place && has_both && (collective != FAB_EXSCAN || rank > 0);
        assert_int_equal(fab_plan_build(&trial.plans[rank], trial.method, &trial.problem, rank,
                                        in_place, trial.variant),
                         FAB_OK);
    }
}

static bool check(void)
{
    bool sound = fab_plans_check(trial.method, &trial.problem, trial.in_place, trial.plans);
    for (int rank = 0; rank < trial.layout.size; rank++)
        fab_plan_destroy(&trial.plans[rank]);
    return sound;
}

/* One bit for each thing that can change a plan. The size steers a hierarchical form's middle,
 * and whether a vector is long enough to lend. */
enum {
    IN_PLACE = 1,
    ORDERED = 2,
    STAGED = 4,
    UNEVEN = 8,
    ODD = 16,
    LENT = 32,
    LENT_BOTH = 64,
    SIZE_SHIFT = 7,
    FORMS = 4 << SIZE_SHIFT
};

/* False if the form makes no sense for the method, or would repeat another. */
static bool take_form(unsigned form)
{
    static const uint64_t sizes[] = {8, 20000, 300000, 1 << 26};
    const struct fab_method *method = trial.method;
    struct fab_problem *problem = &trial.problem;
    unsigned allowed = fab_collectives[method->collective].reduces ? ORDERED | STAGED : 0;
    allowed |= method->collective > FAB_BROADCAST ? IN_PLACE : 0;
    allowed |= fab_collective_is_vector(method->collective) ? 0 : UNEVEN;
    allowed |= method->traits & FAB_ALTERNATES ? ODD : 0;
    allowed |= method->traits & FAB_BORROWS ? LENT : 0;
    allowed |= method->traits & FAB_ON_SHARED_HOSTS ? 3 << SIZE_SHIFT : 0;
    allowed |= method->traits & FAB_DELIVERS ? (form & LENT ? LENT_BOTH : 0) | 1 << SIZE_SHIFT : 0;

    trial.in_place = form & IN_PLACE;
    trial.variant = form & LENT_BOTH ? FAB_LENT_BOTH
                    : form & LENT    ? FAB_LENT
                    : form & ODD     ? FAB_ODD
                                     : FAB_USUAL;
    problem->collective = method->collective;
    problem->ordered = form & ORDERED;
    problem->staged = form & STAGED;
    problem->uneven = form & UNEVEN;
    problem->aggregation = (struct fab_aggregation){1, 1, trial.layout.size, 100, true};
    problem->bytes = sizes[form >> SIZE_SHIFT];
    problem->root = fab_collectives[method->collective].rooted
                        ? (int)(fab_hash(form, trial.layout.size) % trial.layout.size)
                        : 0;
    if ((form & LENT) && !fab_method_borrows(method, problem, trial.in_place))
        return false;
    return !(form & ~allowed) && fab_method_cost(method, problem) != FAB_COST_NEVER;
}

/* Returns how many forms it proved, trying `forms` of them, or all if that is NULL. */
static int prove(const char *name, int size, enum placement placement, const unsigned *forms,
                 unsigned form_count)
{
    int proved = 0;
    place(size, placement);
    for (unsigned i = 0; i < form_count; i++) {
        unsigned form = forms ? forms[i] : i;
        if (!take_form(form))
            continue;
        build();
        if (!check())
            fail_msg("%s %s on %d ranks (placement %d, form %#x, root %d): %s", name,
                     fab_collectives[trial.method->collective].name, size, placement, form,
                     trial.problem.root, fab_last_error());
        proved++;
    }
    return proved;
}

/* A flat method sees placement only as an order of the ranks, so two placements show it all. */
static bool suits(enum placement placement)
{
    if (trial.method->traits & FAB_ON_SHARED_HOSTS)
        return placement >= FOURS;
    return placement == ONE_HOST ||
           placement == (trial.method->traits & FAB_AGGREGATES ? ONE_EACH : RAGGED);
}

static void for_each_method(int (*prove_method)(const char *name))
{
    const struct fab_algorithm *algorithm;
    for (int index = 0; (algorithm = fab_algorithm_at(index)); index++) {
        for (size_t i = 0; i < algorithm->method_count; i++) {
            trial.method = &algorithm->methods[i];
            if (prove_method(algorithm->name) == 0)
                fail_msg("method %zu of %s was never tried", i, algorithm->name);
        }
    }
}

static int prove_small(const char *name)
{
    int proved = 0;
    /* The sanitizers look for faults in the code, which fewer ranks show as well and far sooner. */
    int most = getenv("SANITIZED") ? 24 : 65;
    for (int size = 1; size <= most; size++)
        for (int placement = 0; placement < PLACEMENTS; placement++)
            proved += suits(placement) ? prove(name, size, placement, NULL, FORMS) : 0;
    return proved;
}

static int prove_large(const char *name)
{
    static const unsigned forms[] = {0,    IN_PLACE | ORDERED, ODD,
                                     LENT, 3 << SIZE_SHIFT,    LENT | LENT_BOTH};
    bool on_one_host = trial.method->traits & (FAB_ON_ONE_HOST | FAB_AGGREGATES);
    return prove(name, RANKS_MAX, on_one_host ? ONE_HOST : EIGHTS, forms, FAB_LENGTH(forms));
}

TEST(every_method_is_sound_on_1_to_65_ranks)
{
    for_each_method(prove_small);
}

TEST(every_method_is_sound_on_1024_ranks)
{
    for_each_method(prove_large);
}

TEST(every_problem_has_a_method)
{
    for (int placement = 0; placement < PLACEMENTS; placement++) {
        for (int size = 1; size <= 20; size++) {
            place(size, placement);
            for (int form = 0; form < 4 * FAB_COLLECTIVE_COUNT; form++) {
                struct fab_problem problem = trial.problem;
                problem.collective = form / 4;
                problem.machine.shared_memory = form & 1;
                problem.ordered = (form & 2) && fab_collectives[problem.collective].reduces;
                problem.uneven = (form & 2) && !fab_collective_is_vector(problem.collective);
                problem.bytes = UINT64_C(1) << 3 * size;
                assert_non_null(fab_choose(&problem, NULL).method);
            }
        }
    }
}

TEST(a_ring_of_1024_is_a_few_steps)
{
    const struct fab_algorithm *ring;
    assert_true(fab_algorithm_find("ring", "the name", &ring));
    place(RANKS_MAX, ONE_EACH);
    trial.problem.collective = FAB_ALLREDUCE;
    assert_int_equal(fab_plan_build(trial.plans, fab_choose(&trial.problem, ring).method,
                                    &trial.problem, 7, false, 0),
                     FAB_OK);
    assert_int_equal(trial.plans->step_count, 4);
    fab_plan_destroy(trial.plans);
}

/* Counts the sends that leave a group of hosts, where `group_of` maps seats to groups. */
static int count_departures(uint32_t (*group_of)(struct fab_seat))
{
    int departures = 0;
    const struct fab_layout *layout = &trial.layout;
    for (int rank = 0; rank < layout->size; rank++) {
        const struct fab_plan *plan = &trial.plans[rank];
        for (const struct fab_step *step = plan->steps; step < plan->steps + plan->step_count;
             step++) {
            int peer = step->send.blocks.count ? fab_plan_peer(plan, &step->send, 0) : rank;
            departures += group_of(layout->seats[layout->host_of[rank]]) !=
                          group_of(layout->seats[layout->host_of[peer]]);
        }
    }
    return departures;
}

static uint32_t pod_of(struct fab_seat seat)
{
    return seat.pod;
}

static uint32_t leaf_of(struct fab_seat seat)
{
    return 5 * seat.pod + seat.leaf;
}

static void build_forced(const char *name)
{
    const struct fab_algorithm *algorithm;
    assert_true(fab_algorithm_find(name, "the name", &algorithm));
    struct fab_choice choice = fab_choose(&trial.problem, algorithm);
    assert_ptr_equal(choice.algorithm, algorithm);
    trial.method = choice.method;
    trial.in_place = false;
    build();
}

/* This placement has 2 pods of 5 leaves each. */
TEST(rings_and_trees_leave_each_leaf_and_pod_once)
{
    place(200, RAGGED);
    trial.problem.collective = FAB_ALLGATHER;
    build_forced("ring");
    assert_int_equal(count_departures(leaf_of), 10);
    assert_int_equal(count_departures(pod_of), 2);
    assert_true(check());

    trial.problem.collective = FAB_ALLREDUCE;
    for (trial.variant = 0; trial.variant < 2; trial.variant++) {
        build_forced("tree");
        assert_int_equal(count_departures(leaf_of), 2 * (10 - 1));
        assert_int_equal(count_departures(pod_of), 2 * (2 - 1));
        assert_true(check());
    }
}

/* Builds sound plans for 8 ranks on one host, and returns rank 1's steps for the caller to spoil.
 */
static struct fab_step *sound(const char *name, enum fab_collective collective, uint64_t bytes,
                              bool ordered)
{
    place(8, ONE_HOST);
    trial.problem.collective = collective;
    trial.problem.bytes = bytes;
    trial.problem.ordered = ordered;
    trial.variant = 0;
    build_forced(name);
    assert_true(check());
    build();
    return trial.plans[1].steps;
}

static void assert_refuted(const char *objection)
{
    assert_false(check());
    assert_error_has(objection);
}

static void drop_step(int rank, int step)
{
    struct fab_plan *plan = &trial.plans[rank];
    memmove(&plan->steps[step], &plan->steps[step + 1],
            (--plan->step_count - step) * sizeof *plan->steps);
}

TEST(the_checker_sees_wrong_contents)
{
    sound("ring", FAB_ALLREDUCE, 8, false)[1].receive.with_side = FAB_ALONE;
    assert_refuted("wrong contents");

    struct fab_step *steps = sound("doubling", FAB_SCAN, 8, false);
    steps[4].move.from = steps[4].move.with;
    assert_refuted("wrong contents");

    sound("pairwise", FAB_ALLTOALL, 8, false)[0].receive.blocks.start.stride = 1;
    assert_refuted("wrong contents");
}

TEST(the_checker_sees_a_wrong_order)
{
    sound("halving", FAB_ALLREDUCE, 8, true)[0].receive.with_side = FAB_LEFT;
    assert_refuted("rank tree's order");

    sound("doubling", FAB_ALLREDUCE, 8, false)[2].receive.with_side = FAB_RIGHT;
    assert_refuted("another order than on rank 0");
}

TEST(the_checker_sees_a_deadlock)
{
    sound("ring", FAB_ALLGATHER, 8, false)[1].send.peer.first = 3;
    assert_refuted("deadlocks");

    sound("direct", FAB_ALLGATHER, 8, false);
    drop_step(1, 1);
    assert_refuted("deadlocks");
}

TEST(the_checker_sees_data_overwritten_in_flight)
{
    struct fab_step *steps = sound("doubling", FAB_ALLREDUCE, 8, false);
    steps[1].receive.into = steps[1].send.from;
    assert_refuted("overwritten while in flight");

    sound("ring", FAB_ALLGATHER, 8, false)[1].serial = false;
    assert_refuted("overwritten while in flight");
}

TEST(the_checker_sees_races_on_the_board)
{
    sound("direct", FAB_ALLREDUCE, 1 << 20, false)[5].phase = 2;
    assert_refuted("without awaiting its signal");

    struct fab_step *steps = sound("direct", FAB_ALLREDUCE, 1 << 20, false);
    steps[0].move.blocks.count = 8;
    assert_refuted("after signalling it");
}

/* Signal, the own block unless in place, await, borrow, copy, signal, await, borrow. */
static void build_with_loans(bool in_place)
{
    sound("direct", FAB_ALLTOALL, 8, false);
    assert_true(check());
    trial.variant = FAB_LENT;
    trial.in_place = in_place;
    build();
    trial.variant = FAB_USUAL;
}

TEST(the_checker_sees_races_on_loans)
{
    build_with_loans(false);
    drop_step(7, 6);
    assert_refuted("may return while a buffer is on loan");

    build_with_loans(false);
    drop_step(1, 2);
    assert_refuted("without awaiting its signal");

    build_with_loans(true);
    assert_false(check());
}

/* Signal, await, borrow, fold, signal, await. */
static struct fab_step *build_with_deliveries(void)
{
    sound("direct", FAB_ALLREDUCE, 1 << 20, true);
    assert_true(check());
    trial.variant = FAB_LENT_BOTH;
    build();
    trial.variant = FAB_USUAL;
    return trial.plans->steps;
}

TEST(the_checker_sees_races_on_deliveries)
{
    build_with_deliveries();
    drop_step(7, 5);
    assert_refuted("may return while a buffer is on loan");

    build_with_deliveries()[3].copies--;
    assert_refuted("ends with the wrong contents");

    build_with_deliveries()[3].move.blocks.count = 2;
    assert_refuted("with a rank that delivers it");

    build_with_deliveries();
    trial.plans->borrows = FAB_LENDS_INPUT;
    assert_refuted("may only read");
}

TEST(the_checker_sees_lengths_and_bounds)
{
    sound("bruck", FAB_ALLGATHER, 8, false)[2].receive.blocks.count = 1;
    assert_refuted("expects 1 blocks");

    sound("ring", FAB_REDUCE_SCATTER, 8, false)[0].receive.into.base = 2;
    assert_refuted("out of bounds");

    sound("ring", FAB_REDUCE_SCATTER, 8, false);
    trial.plans[1].scratch_slots = 8;
    assert_refuted("more memory");

    sound("ring", FAB_ALLGATHER, 8, false);
    drop_step(1, 0);
    assert_refuted("before it is written");
}

TEST(the_checker_sees_a_leaky_barrier)
{
    sound("bruck", FAB_BARRIER, 0, false);
    for (int rank = 0; rank < 8; rank++)
        drop_step(rank, 2);
    assert_refuted("may leave the barrier");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_is_sound_on_1_to_65_ranks),
        cmocka_unit_test(every_method_is_sound_on_1024_ranks),
        cmocka_unit_test(every_problem_has_a_method),
        cmocka_unit_test(a_ring_of_1024_is_a_few_steps),
        cmocka_unit_test(rings_and_trees_leave_each_leaf_and_pod_once),
        cmocka_unit_test(the_checker_sees_wrong_contents),
        cmocka_unit_test(the_checker_sees_a_wrong_order),
        cmocka_unit_test(the_checker_sees_a_deadlock),
        cmocka_unit_test(the_checker_sees_data_overwritten_in_flight),
        cmocka_unit_test(the_checker_sees_races_on_the_board),
        cmocka_unit_test(the_checker_sees_races_on_loans),
        cmocka_unit_test(the_checker_sees_races_on_deliveries),
        cmocka_unit_test(the_checker_sees_lengths_and_bounds),
        cmocka_unit_test(the_checker_sees_a_leaky_barrier),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fab_layout_destroy(&trial.layout);
    return failures;
}
