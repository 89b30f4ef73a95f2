/* Checks for programs that run as several ranks. The first failure ends the rank, and so the job.
 */
#ifndef FAB_TESTS_COLLECTIVES_CHECK_H
#define FAB_TESTS_COLLECTIVES_CHECK_H

#include "fabcoll.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIB           ((size_t)1 << 20)

/* Printed with any failure: what was being done, and how to repeat it. */
extern char failure_context[2048];

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void check_status(const char *file, int line, const char *call, fab_status actual,
                  fab_status expected, const char *pattern);

#define FAIL(...)        fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("not true: %s", #condition))
#define SUCCEEDS(call)   check_status(__FILE__, __LINE__, #call, call, FAB_OK, NULL)

/* fab_last_error() must match `pattern`, an extended regular expression, in any letter case. */
#define FAILS(call, status, pattern) check_status(__FILE__, __LINE__, #call, call, status, pattern)

/* Zeroed, and never null. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* The first `period` bytes, over and over. */
void repeat(void *data, size_t period, size_t bytes);
bool repeats(const void *data, size_t period, size_t bytes);

#endif
