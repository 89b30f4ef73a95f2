#include "base/hostlist.h"

#include "base/status.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS_MAX = 18, BRACKETS_MAX = 16 };

struct range {
    uint64_t first, last;
    int width;
};

struct expansion {
    fab_hostlist_fn *visit;
    void *context;
    char name[FAB_HOSTLIST_NAME_MAX + 1];
};

char *fab_hostlist_next_item(char **rest)
{
    char *item = *rest, *end = item;
    if (!item)
        return NULL;
    for (bool inside = false; *end && (inside || *end != ','); end++)
        inside = *end == '[' || (inside && *end != ']');
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return fab_text_trim(item);
}

/* Returns the number of digits, or 0 if there is no number. */
static int take_number(const char **text, uint64_t *value)
{
    *text += strspn(*text, " \t");
    size_t digits = strspn(*text, "0123456789");
    *value = strtoull(*text, NULL, 10);
    *text += digits;
    *text += strspn(*text, " \t");
    return digits <= DIGITS_MAX ? (int)digits : 0;
}

/* Steps from a '[' or ',' to the ',' or ']' after the range. */
static bool take_range(const char **text, struct range *range)
{
    ++*text;
    range->width = take_number(text, &range->first);
    range->last = range->first;
    if (**text == '-') {
        ++*text;
        if (!take_number(text, &range->last))
            return false;
    }
    return range->width > 0 && (**text == ',' || **text == ']');
}

static fab_status refuse_as_too_many(const char *item)
{
    return fab_fail(FAB_ERR_SETTING, "\"%.100s\" takes the list past the limit of %d names", item,
                    FAB_HOSTLIST_MAX);
}

/* Steps from a '[' to its ']', and finds how many numbers lie between, and the widest. */
static fab_status measure_brackets(const char *item, const char **at, uint64_t *count, int *width)
{
    for (*count = 0, *width = 0; **at != ']';) {
        struct range range;
        if (!take_range(at, &range))
            return fab_fail(
                FAB_ERR_SETTING,
                "\"%.100s\" needs a range such as [01-04,07], with numbers of up to %d digits",
                item, DIGITS_MAX);
        if (range.last < range.first)
            return fab_fail(FAB_ERR_SETTING, "a range in \"%.100s\" runs backwards", item);
        *count += range.last - range.first + 1;
        if (*count > FAB_HOSTLIST_MAX)
            return refuse_as_too_many(item);
        int digits = snprintf(NULL, 0, "%0*llu", range.width, (unsigned long long)range.last);
        *width = digits > *width ? digits : *width;
    }
    return FAB_OK;
}

static fab_status check_item(const char *item, uint64_t *total)
{
    uint64_t names = 1;
    size_t longest = 0, brackets = 0;
    for (const char *at = item; *at; at++) {
        uint64_t count = 1;
        int width = 1;
        if (*at == ']')
            return fab_fail(FAB_ERR_SETTING, "\"%.100s\" has a ] without a [", item);
        if (*at == '[' && ++brackets > BRACKETS_MAX)
            return fab_fail(FAB_ERR_SETTING, "\"%.100s\" is past the limit of %d pairs of brackets",
                            item, BRACKETS_MAX);
        if (*at == '[')
            FAB_TRY(measure_brackets(item, &at, &count, &width));
        names *= count;
        longest += width;
        if (*total + names > FAB_HOSTLIST_MAX)
            return refuse_as_too_many(item);
    }
    if (longest > FAB_HOSTLIST_NAME_MAX)
        return fab_fail(FAB_ERR_SETTING, "\"%.40s...\" is longer than the limit of %d characters",
                        item, FAB_HOSTLIST_NAME_MAX);
    *total += *item ? names : 0;
    return FAB_OK;
}

/* Inner brackets are read again for each number of the outer, and so must be no longer than their
 * numbers make them. */
static char *without_blanks_in_brackets(char *item)
{
    char *out = item;
    bool inside = false;
    for (const char *in = item; *in; in++) {
        inside = *in == '[' || (inside && *in != ']');
        if (!inside || (*in != ' ' && *in != '\t'))
            *out++ = *in;
    }
    *out = '\0';
    return item;
}

/* Visits every name that continues the first `length` characters of expansion->name. */
static fab_status expand(struct expansion *expansion, size_t length, const char *rest)
{
    size_t plain = strcspn(rest, "[");
    memcpy(expansion->name + length, rest, plain);
    length += plain;
    rest += plain;
    expansion->name[length] = '\0';
    if (*rest == '\0')
        return expansion->visit(expansion->name, expansion->context);

    const char *after = strchr(rest, ']') + 1;
    for (struct range range; *rest != ']' && take_range(&rest, &range);) {
        for (unsigned long long number = range.first; number <= range.last; number++) {
            int digits = snprintf(expansion->name + length, sizeof expansion->name - length,
                                  "%0*llu", range.width, number);
            FAB_TRY(expand(expansion, length + digits, after));
        }
    }
    return FAB_OK;
}

fab_status fab_hostlist_expand(const char *list, fab_hostlist_fn *visit, void *context)
{
    char *copy = strdup(list);
    if (!copy)
        return fab_fail_memory("a list of hosts");

    fab_status status = FAB_OK;
    uint64_t total = 0;
    for (char *rest = copy, *item; status == FAB_OK && (item = fab_hostlist_next_item(&rest));)
        status = check_item(item, &total);

    struct expansion expansion = {.visit = visit, .context = context};
    memcpy(copy, list, strlen(list) + 1);
    for (char *rest = copy, *item; status == FAB_OK && (item = fab_hostlist_next_item(&rest));)
        status = *item ? expand(&expansion, 0, without_blanks_in_brackets(item)) : FAB_OK;
    free(copy);
    return status;
}
