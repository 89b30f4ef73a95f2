/* cmocka, with the headers that it needs before it. */
#ifndef FAB_TESTS_UNIT_UNIT_H
#define FAB_TESTS_UNIT_UNIT_H

#include "fabcoll.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void assert_error_has(const char *words)
{
    if (!strstr(fab_last_error(), words))
        fail_msg("\"%s\" is not in the error: %s", words, fab_last_error());
}

struct temporary_file {
    char path[4096];
};

static inline struct temporary_file write_temporary(const void *contents, size_t bytes)
{
    struct temporary_file file;
    const char *folder = getenv("TMPDIR");
    snprintf(file.path, sizeof file.path, "%s/fabcoll-XXXXXX", folder ? folder : "/tmp");
    int fd = mkstemp(file.path);
    assert_true(fd >= 0);
    assert_int_equal(write(fd, contents, bytes), bytes);
    close(fd);
    return file;
}

#endif
