/* The bootstrap through a callback, as one rank sees it; the callback plays the others. */
#include "runtime/boot/boot.h"

#include "base/integer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { RANK = 2, SIZE = 3000, ROSTER_BYTES = 100 + 4 * SIZE };

struct others {
    int result;
    int my_block;
    size_t sent, largest;
};

static const struct fab_settings settings = {.timeout = 1};

static unsigned char byte_of(int rank, size_t at)
{
    return fab_hash(rank, at);
}

static int allgather(const void *mine, void *all, size_t bytes, void *context)
{
    struct others *others = context;
    for (int rank = 0; rank < SIZE; rank += SIZE - 1)
        for (size_t i = 0; i < bytes; i++)
            ((unsigned char *)all)[rank * bytes + i] = byte_of(rank, others->sent + i);
    memcpy((char *)all + others->my_block * bytes, mine, bytes);
    others->sent += bytes;
    others->largest = fab_max(others->largest, SIZE * bytes);
    return others->result;
}

static fab_status publish(struct others *others, struct fab_boot **boot)
{
    struct fab_boot_callback callback = {allgather, others, RANK, SIZE};
    assert_int_equal(fab_boot_open(&settings, &callback, boot), FAB_OK);
    return fab_boot_publish(*boot, "card", 4);
}

static void delivers_in_bounded_memory(void **state)
{
    (void)state;
    struct others others = {.my_block = RANK};
    struct fab_boot *boot = NULL;
    assert_int_equal(publish(&others, &boot), FAB_OK);

    unsigned char roster[ROSTER_BYTES], card[4];
    assert_int_equal(fab_boot_broadcast(boot, roster, sizeof roster), FAB_OK);
    for (size_t i = 0; i < sizeof roster; i++)
        assert_int_equal(roster[i], byte_of(0, sizeof card + i));
    assert_in_range(others.largest, 1, 4 * FAB_MIB);

    assert_int_equal(fab_boot_lookup(boot, SIZE - 1, card, sizeof card), FAB_OK);
    for (size_t i = 0; i < sizeof card; i++)
        assert_int_equal(card[i], byte_of(SIZE - 1, i));
    fab_boot_close(boot);
}

static void expect_failure(struct others others, const char *words)
{
    struct fab_boot *boot = NULL;
    assert_int_equal(publish(&others, &boot), FAB_ERR_BOOTSTRAP);
    assert_non_null(strstr(fab_last_error(), words));
    fab_boot_close(boot);
}

static void reports_a_bad_callback(void **state)
{
    (void)state;
    expect_failure((struct others){.result = 7, .my_block = RANK}, "returned 7");
    expect_failure((struct others){.my_block = RANK + 1}, "in block 2");
}

static void refuses_a_rank_outside_the_job(void **state)
{
    (void)state;
    static const int places[][2] = {{-1, 2}, {2, 2}, {0, 0}, {0, FAB_RANKS_MAX + 1}};
    for (size_t i = 0; i < FAB_LENGTH(places); i++) {
        struct fab_boot_callback callback = {allgather, NULL, places[i][0], places[i][1]};
        struct fab_boot *boot = NULL;
        assert_int_equal(fab_boot_open(&settings, &callback, &boot), FAB_ERR_ARGUMENT);
    }
}

static void needs_no_turn_as_launchers_do(void **state)
{
    (void)state;
    unsetenv("PMIX_NAMESPACE");
    setenv("RANK", "0", 1);
    setenv("WORLD_SIZE", "1", 1);
    struct fab_boot *first = NULL, *second = NULL;
    assert_int_equal(fab_boot_open(&settings, NULL, &first), FAB_OK);
    assert_int_equal(fab_boot_open(&settings, NULL, &second), FAB_ERR_BOOTSTRAP);
    assert_int_equal(publish(&(struct others){.my_block = RANK}, &second), FAB_OK);
    assert_int_equal(second->size, SIZE);
    fab_boot_close(second);
    fab_boot_close(first);
    assert_int_equal(fab_boot_open(&settings, NULL, &second), FAB_OK);
    fab_boot_close(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delivers_in_bounded_memory),
        cmocka_unit_test(reports_a_bad_callback),
        cmocka_unit_test(refuses_a_rank_outside_the_job),
        cmocka_unit_test(needs_no_turn_as_launchers_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
