#include "tests/collectives/check.h"

#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

char failure_context[2048];

void fail_at(const char *file, int line, const char *format, ...)
{
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    fflush(stdout);
    fprintf(stderr, "%s:%d: %s\n%s\n", file, line, message, failure_context);
    _Exit(1);
}

void check_status(const char *file, int line, const char *call, fab_status actual,
                  fab_status expected, const char *pattern)
{
    if (actual != expected)
        fail_at(file, line, "%s gave %s, not %s: %s", call, fab_status_name(actual),
                fab_status_name(expected), actual == FAB_OK ? "" : fab_last_error());
    if (!pattern)
        return;
    regex_t regex;
    CHECK(regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0);
    if (regexec(&regex, fab_last_error(), 0, NULL, 0) != 0)
        fail_at(file, line, "%s said \"%s\", which does not match /%s/", call, fab_last_error(),
                pattern);
    regfree(&regex);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    CHECK(memory);
    /* Page faults would take most of the time of the tests on gibibytes. */
    size_t skipped = -(uintptr_t)memory % (2 * MIB);
    if (count * size >= 32 * MIB)
        madvise((char *)memory + skipped, (count * size - skipped) & -(2 * MIB), MADV_HUGEPAGE);
    return memory;
}

void repeat(void *data, size_t period, size_t bytes)
{
    for (size_t done = period; done < bytes; done *= 2)
        memcpy((char *)data + done, data, done < bytes - done ? done : bytes - done);
}

bool repeats(const void *data, size_t period, size_t bytes)
{
    return bytes <= period || memcmp(data, (const char *)data + period, bytes - period) == 0;
}
