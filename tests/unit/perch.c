#include "tests/unit/unit.h"

#include "runtime/os/perch.h"

#include <sched.h>

static cpu_set_t allowed;
static int cpu_now, moves;

/* A machine with CPUs 2, 5 and 6, where a thread stays until its set leaves its CPU out. */
__typeof__(sched_getcpu) __wrap_sched_getcpu;
__typeof__(sched_getaffinity) __wrap_sched_getaffinity;
__typeof__(sched_setaffinity) __wrap_sched_setaffinity;

int __wrap_sched_getcpu(void)
{
    return cpu_now;
}

int __wrap_sched_getaffinity(pid_t pid, size_t bytes, cpu_set_t *cpus)
{
    (void)pid, (void)bytes;
    *cpus = allowed;
    return 0;
}

int __wrap_sched_setaffinity(pid_t pid, size_t bytes, const cpu_set_t *cpus)
{
    (void)pid, (void)bytes;
    allowed = *cpus;
    moves += !CPU_ISSET(cpu_now, cpus);
    while (!CPU_ISSET(cpu_now, cpus))
        cpu_now = (cpu_now + 1) % CPU_SETSIZE;
    return 0;
}

static int boot(void **state)
{
    (void)state;
    CPU_ZERO(&allowed);
    CPU_SET(2, &allowed);
    CPU_SET(5, &allowed);
    CPU_SET(6, &allowed);
    cpu_now = 2;
    moves = 0;
    return 0;
}

TEST(ranks_are_dealt_out_and_stay_unbound)
{
    const int plain[] = {2, 5, 6, 2, 5, 6, 2, 5, 6, 2}, skewed[] = {2, 5, 6, 5, 6, 2, 6, 2, 5, 5};
    for (int rank = 0; rank < 10; rank++) {
        fab_perch_return(&(struct fab_perch){0}, rank, false);
        assert_int_equal(cpu_now, plain[rank]);
        fab_perch_return(&(struct fab_perch){0}, rank, true);
        assert_int_equal(cpu_now, skewed[rank]);
        assert_int_equal(CPU_COUNT(&allowed), 3);
    }
}

TEST(on_two_cores_the_partners_of_a_hypercube_are_apart)
{
    int cpus[16];
    CPU_CLR(6, &allowed);
    for (int rank = 0; rank < 16; rank++) {
        fab_perch_return(&(struct fab_perch){0}, rank, true);
        cpus[rank] = cpu_now;
    }
    for (int rank = 0; rank < 16; rank++)
        for (int bit = 1; bit < 16; bit *= 2)
            assert_int_not_equal(cpus[rank], cpus[rank ^ bit]);
}

TEST(the_kernel_has_its_way_for_a_while)
{
    struct fab_perch perch = {0};
    fab_perch_return(&perch, 1, false);
    cpu_now = 6;
    perch.next_return = INT64_MAX;
    fab_perch_return(&perch, 1, false);
    assert_int_equal(cpu_now, 6);
    perch.next_return = 1;
    fab_perch_return(&perch, 1, false);
    assert_int_equal(cpu_now, 5);
}

TEST(a_thread_that_was_bound_is_left_there)
{
    struct fab_perch perch = {.cpu = 5, .next_return = 1};
    CPU_CLR(5, &allowed);
    CPU_CLR(6, &allowed);
    fab_perch_return(&perch, 1, false);
    assert_int_equal(moves, 0);
    assert_int_equal(CPU_COUNT(&allowed), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(ranks_are_dealt_out_and_stay_unbound, boot),
        cmocka_unit_test_setup(on_two_cores_the_partners_of_a_hypercube_are_apart, boot),
        cmocka_unit_test_setup(the_kernel_has_its_way_for_a_while, boot),
        cmocka_unit_test_setup(a_thread_that_was_bound_is_left_there, boot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
