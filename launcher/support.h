/* Memory, lists of strings and messages, for a program that may simply stop when memory runs out:
 * whichever of a job's processes stops, another one cleans up. */
#ifndef FAB_LAUNCHER_SUPPORT_H
#define FAB_LAUNCHER_SUPPORT_H

#include "base/status.h"

#include <stdarg.h>

/* Exit statuses that are fabrun's own. From 124 on they are those of timeout(1). */
enum {
    FAB_EXIT_USAGE = 2,
    FAB_EXIT_TIMEOUT = 124,
    FAB_EXIT_LAUNCHER = 125,
    FAB_EXIT_NOT_RUNNABLE = 126,
    FAB_EXIT_NOT_FOUND = 127,
    FAB_EXIT_SIGNAL = 128, /* plus its number */
};

/* Prints "fabrun: ..." on standard error. */
void fab_say(const char *format, ...) FAB_PRINTF(1, 2);

/* Exits, saying that `what` failed and why, unless `succeeded`. */
void fab_insist(bool succeeded, const char *what);

/* These never return NULL. The caller frees the result. */
void *fab_allocate(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
char *fab_copy(const char *text) __attribute__((returns_nonnull));
char *fab_format(const char *format, ...) FAB_PRINTF(1, 2) __attribute__((returns_nonnull));
char *fab_format_list(const char *format, va_list values) FAB_PRINTF(1, 0)
    __attribute__((returns_nonnull));

/* The line that fab_say() would print. */
char *fab_format_line(const char *format, va_list values) FAB_PRINTF(1, 0);

/* Makes room for element `count` of an array that has only ever grown through this function. */
void *fab_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

static inline const char *fab_plural(long count)
{
    return count == 1 ? "" : "s";
}

/* Starts zeroed. Once it has an item, `items` ends with NULL, as execve() wants. */
struct fab_strings {
    char **items;
    size_t count;
};

void fab_strings_add(struct fab_strings *strings, const char *text);
void fab_strings_add_all(struct fab_strings *strings, char *const *texts);
void fab_strings_clear(struct fab_strings *strings);

bool fab_starts_with(const char *text, const char *prefix);

#endif
