/* Where lots and views of the commons are mapped. One process plays both ranks of a host. */
#include "runtime/os/commons.h"
#include "base/text.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const size_t lengths[] = {FAB_MIB + 5000, 16 * FAB_MIB, 256 * FAB_MIB, 3 * FAB_MIB + 1};

static void open_both(struct fab_commons commons[2])
{
    int fd = memfd_create("commons", MFD_CLOEXEC);
    assert_true(fd >= 0);
    fab_commons_open(&commons[0], dup(fd), 0, 2);
    fab_commons_open(&commons[1], fd, 1, 2);
    if (!commons[0].views)
        skip(); /* a limit or strict overcommit is in the way */
}

TEST(a_lot_lies_an_odd_number_of_mib_from_its_like_in_a_view)
{
    struct fab_commons commons[2];
    char *lots[FAB_LENGTH(lengths)][2];
    open_both(commons);
    for (size_t i = 0; i < FAB_LENGTH(lengths); i++) {
        size_t bytes = lengths[i];
        char *own = lots[i][0] = fab_commons_allocate(&commons[0], bytes);
        char *theirs = lots[i][1] = fab_commons_allocate(&commons[1], bytes);
        uint64_t offset;
        assert_true(fab_commons_find(&commons[1], theirs, bytes, &offset));
        assert_int_equal(fab_commons_view(&commons[0], 1, offset + bytes, true), FAB_OK);
        char *viewed = commons[0].views[1].base + offset;
        assert_int_equal(((uintptr_t)viewed - (uintptr_t)own) % (2 * FAB_MIB), FAB_MIB);

        viewed[0] = viewed[bytes - 1] = 1;
        assert_int_equal(theirs[0] + theirs[bytes - 1], 2);
        assert_int_equal(own[0] + own[bytes - 1], 0);
    }
    for (int rank = 0; rank < 2; rank++) {
        for (size_t i = 0; i < FAB_LENGTH(lengths); i++)
            fab_commons_free(&commons[rank], lots[i][rank], lengths[i]);
        fab_commons_close(&commons[rank]);
    }
}

static long mapped_pages(void)
{
    char *text;
    assert_int_equal(fab_text_read_file("/proc/self/statm", "the memory in use", FAB_KIB, &text),
                     FAB_OK);
    long pages = strtol(text, NULL, 10);
    free(text);
    assert_true(pages > 0);
    return pages;
}

/* The heap may grow a little meanwhile. */
TEST(the_room_reserved_to_place_a_lot_is_given_back)
{
    enum { LOTS = 64, BYTES = FAB_MIB + 64 * FAB_KIB };
    struct fab_commons commons[2];
    char *lots[LOTS];
    open_both(commons);
    long before = mapped_pages();
    for (int i = 0; i < LOTS; i++)
        lots[i] = fab_commons_allocate(&commons[0], BYTES);
    for (int i = 0; i < LOTS; i++)
        fab_commons_free(&commons[0], lots[i], BYTES);
    assert_true((mapped_pages() - before) * getpagesize() < (long)FAB_MIB);
    fab_commons_close(&commons[0]);
    fab_commons_close(&commons[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lot_lies_an_odd_number_of_mib_from_its_like_in_a_view),
        cmocka_unit_test(the_room_reserved_to_place_a_lot_is_given_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
