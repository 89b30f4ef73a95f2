#include "launcher/support.h"

#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fab_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *line = fab_format_line(format, values);
    va_end(values);
    dprintf(STDERR_FILENO, "%s", line);
    free(line);
}

void fab_insist(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    fab_error_set_errno("cannot %s", what);
    dprintf(STDERR_FILENO, "fabrun: %s\n", fab_last_error());
    _exit(FAB_EXIT_LAUNCHER);
}

static void *allocated(void *memory)
{
    if (memory)
        return memory;
    dprintf(STDERR_FILENO, "fabrun: out of memory\n");
    _exit(FAB_EXIT_LAUNCHER);
}

void *fab_allocate(size_t count, size_t size)
{
    return allocated(calloc(fab_max(count, 1), size));
}

char *fab_copy(const char *text)
{
    return allocated(strdup(text));
}

char *fab_format_list(const char *format, va_list values)
{
    char *text;
    return allocated(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *fab_format(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = fab_format_list(format, values);
    va_end(values);
    return text;
}

char *fab_format_line(const char *format, va_list values)
{
    char *text = fab_format_list(format, values), *line = fab_format("fabrun: %s\n", text);
    free(text);
    return line;
}

void *fab_grow(void *array, size_t count, size_t size)
{
    if (array && !fab_is_power_of_two(count))
        return array;
    return allocated(reallocarray(array, fab_max(2 * count, 2), size));
}

void fab_strings_add(struct fab_strings *strings, const char *text)
{
    strings->items = fab_grow(strings->items, strings->count + 1, sizeof *strings->items);
    strings->items[strings->count++] = fab_copy(text);
    strings->items[strings->count] = NULL;
}

void fab_strings_add_all(struct fab_strings *strings, char *const *texts)
{
    for (; texts && *texts; texts++)
        fab_strings_add(strings, *texts);
}

void fab_strings_clear(struct fab_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (struct fab_strings){0};
}

bool fab_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
