#include "base/copy.h"
#include "base/settings.h"
#include "base/siphash.h"
#include "base/text.h"
#include "tests/unit/unit.h"

/* The key is bytes 0 to 15 and the message bytes 0 to n - 1, as in the SipHash paper. */
TEST(siphash_gives_the_published_values)
{
    uint8_t bytes[16];
    for (int i = 0; i < 16; i++)
        bytes[i] = (uint8_t)i;
    assert_int_equal(fab_siphash(bytes, bytes, 0), 0x726fdb47dd0e0e31);
    assert_int_equal(fab_siphash(bytes, bytes, 15), 0xa129ca6149be45e5);
}

TEST(copies_are_exact_at_every_alignment)
{
    enum { ROOM = FAB_COPY_LONG + 400 };
    static char from[ROOM], into[ROOM], expected[ROOM];
    for (size_t i = 0; i < ROOM; i++)
        from[i] = (char)(1 + i % 251);
    for (size_t offset = 0; offset < 128; offset++) {
        for (size_t bytes = FAB_COPY_LONG - 1; bytes < FAB_COPY_LONG + 130; bytes++) {
            memset(into, 0, ROOM);
            memset(expected, 0, ROOM);
            fab_copy(into + offset, from + 3, bytes, offset >= 64);
            memcpy(expected + offset, from + 3, bytes);
            assert_memory_equal(into, expected, ROOM);
        }
    }
}

/* Their thirds are staggered, which leaves tails of up to three pages. */
TEST(long_copies_past_the_cache_are_exact)
{
    enum { ROOM = 40000 };
    static char from[ROOM], into[ROOM];
    for (size_t i = 0; i < ROOM; i++)
        from[i] = (char)(1 + i % 251);
    for (size_t bytes = FAB_COPY_LONG; bytes < ROOM; bytes += 61) {
        memset(into, 0, ROOM);
        fab_copy(into, from, bytes, true);
        assert_memory_equal(into, from, bytes);
        assert_int_equal(strnlen(into, ROOM), bytes);
    }
}

TEST(sizes_and_times_read_as_people_type_them)
{
    uint64_t bytes;
    assert_true(fab_text_to_bytes("64M", &bytes) && bytes == 64 << 20);
    assert_true(fab_text_to_bytes("4 KiB", &bytes) && bytes == 4096);
    assert_true(fab_text_to_bytes("8", &bytes) && bytes == 8);
    const char *bad_sizes[] = {"", "M", "-1", "1.5M", "8X", "99999999999999999999", "16777216T"};
    for (size_t i = 0; i < sizeof bad_sizes / sizeof *bad_sizes; i++)
        assert_false(fab_text_to_bytes(bad_sizes[i], &bytes));

    double seconds;
    assert_true(fab_text_to_seconds(".5", &seconds) && seconds == 0.5);
    assert_true(fab_text_to_seconds("30m", &seconds) && seconds == 1800);
    const char *bad_times[] = {"", ".", "-1", "nan", "inf", "1,5", "5 days"};
    for (size_t i = 0; i < sizeof bad_times / sizeof *bad_times; i++)
        assert_false(fab_text_to_seconds(bad_times[i], &seconds));
}

static fab_status read_back(const char *contents, size_t bytes, char **text)
{
    struct temporary_file file = write_temporary(contents, bytes);
    fab_status status = fab_text_read_file(file.path, "list", 64, text);
    unlink(file.path);
    return status;
}

#define LITERAL(text) (text), sizeof(text) - 1

TEST(files_read_the_same_however_they_were_saved)
{
    const struct {
        const char *contents;
        size_t bytes;
    } files[] = {
        {LITERAL("a b\nc\n")},
        {LITERAL("\xef\xbb\xbf"
                 "a b\r\nc\r\n")},
        {LITERAL("a\xc2\xa0"
                 "b\rc\r")},
        {LITERAL("\xff\xfe"
                 "a\0 \0b\0\r\0\n\0c\0\n\0")},
        {LITERAL("\xfe\xff\0a\0\xa0\0b\0\n\0c\0\n")},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char *text = NULL;
        assert_int_equal(read_back(files[i].contents, files[i].bytes, &text), FAB_OK);
        assert_string_equal(text, "a b\nc\n");
        free(text);
    }
}

TEST(files_that_are_not_text_or_too_long_are_refused)
{
    char *text;
    assert_int_not_equal(read_back(LITERAL("a\0b"), &text), FAB_OK);
    assert_error_has("not a text file");
    assert_int_not_equal(fab_text_read_file("/dev/zero", "list", 64, &text), FAB_OK);
    assert_error_has("limit of 64 bytes");
    assert_int_not_equal(fab_text_read_file("/", "list", 64, &text), FAB_OK);
    assert_error_has("directory");
}

TEST(settings_take_any_case_and_name_bad_values)
{
    struct fab_settings settings;
    assert_int_equal(fab_settings_set(&settings, "fabcoll_transport", " TCP, shm\r"), FAB_OK);
    assert_int_equal(settings.transports, FAB_TRANSPORT_TCP | FAB_TRANSPORT_SHM);
    assert_int_equal(fab_settings_set(&settings, "timeout", ""), FAB_OK);
    assert_true(settings.timeout == 1800);

    assert_int_equal(fab_settings_set(&settings, "transport", "shm,udp"), FAB_ERR_SETTING);
    assert_error_has("FABCOLL_TRANSPORT is \"shm,udp\"");
    assert_int_equal(fab_settings_set(&settings, "timeout", "0"), FAB_ERR_SETTING);
    assert_int_equal(fab_settings_set(&settings, "colour", "1"), FAB_ERR_SETTING);
    assert_error_has("\"colour\"");
}

TEST(numeric_settings_keep_to_their_ranges)
{
    struct fab_settings settings;
    assert_int_equal(fab_settings_set(&settings, "pkey", "0x80aB"), FAB_OK);
    assert_int_equal(settings.pkey, 0x80ab);
    assert_int_equal(fab_settings_set(&settings, "gid_index", "010"), FAB_OK);
    assert_int_equal(settings.gid_index, 10);
    assert_int_equal(fab_settings_set(&settings, "gid_index", "Auto"), FAB_OK);
    assert_int_equal(settings.gid_index, FAB_SETTING_AUTO);

    static const char *const bad[][2] = {
        {"pkey", "0x8000"},
        {"pkey", "0x"},
        {"pkey", "65536"},
        {"gid_index", "-1"},
        {"gid_index", "3x"},
        {"traffic_class", "256"},
        {"service_level", "16"},
        {"ack_timeout", "0"},
        {"ack_timeout", "32"},
        {"pulls", "2"},
        {"queue_pairs", "0"},
        {"queue_pairs", "9"},
        {"queue_pairs", "18446744073709551617"},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_int_equal(fab_settings_set(&settings, bad[i][0], bad[i][1]), FAB_ERR_SETTING);
        assert_error_has(bad[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(siphash_gives_the_published_values),
        cmocka_unit_test(copies_are_exact_at_every_alignment),
        cmocka_unit_test(long_copies_past_the_cache_are_exact),
        cmocka_unit_test(sizes_and_times_read_as_people_type_them),
        cmocka_unit_test(files_read_the_same_however_they_were_saved),
        cmocka_unit_test(files_that_are_not_text_or_too_long_are_refused),
        cmocka_unit_test(settings_take_any_case_and_name_bad_values),
        cmocka_unit_test(numeric_settings_keep_to_their_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
