#include "launcher/hostfile.h"

#include "base/hostlist.h"
#include "base/integer.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FILE_MAX (16 * FAB_MIB)

/* Leaves one space between words, and none around punctuation or within brackets. */
static void tighten(char *text)
{
    char *out = text;
    bool bracketed = false;
    for (const char *in = text; *in;) {
        size_t gap = strspn(in, " \t\r\n\v\f");
        if (gap == 0) {
            bracketed = *in == '[' || (bracketed && *in != ']');
            *out++ = *in++;
            continue;
        }
        in += gap;
        if (out > text && *in && !bracketed && !strchr("=:,@", out[-1]) && !strchr("=:,@", *in))
            *out++ = ' ';
    }
    *out = '\0';
}

static fab_status set_count(int *count, const char *text)
{
    int value;
    FAB_TRY(fab_hosts_parse_slots(text, &value));
    if (*count && *count != value)
        return fab_fail(FAB_ERR_SETTING, "it gives two counts, %d and %d", *count, value);
    *count = value;
    return FAB_OK;
}

static fab_status set_user(const char **user, const char *text)
{
    if (*user && strcmp(*user, text) != 0)
        return fab_fail(FAB_ERR_SETTING, "it gives two users, %.40s and %.40s", *user, text);
    *user = text;
    return FAB_OK;
}

static bool is_key(const char *key, const char *one, const char *other)
{
    return strcasecmp(key, one) == 0 || strcasecmp(key, other) == 0;
}

static fab_status take_word(char *word, struct fab_host_traits *traits)
{
    static bool warned;
    char *value = word;
    const char *key = strsep(&value, "=");
    if (!value && key[strspn(key, "0123456789")] == '\0')
        return set_count(&traits->slots, key);
    if (!value)
        return fab_fail(FAB_ERR_SETTING,
                        "\"%.40s\" is neither a count nor key=value; put commas between hosts",
                        key);
    if (is_key(key, "slots", "slot") || is_key(key, "cpu", "count"))
        return set_count(&traits->slots, value);
    if (is_key(key, "max_slots", "max-slots"))
        return set_count(&traits->max_slots, value);
    if (is_key(key, "user", "username"))
        return set_user(&traits->user, value);
    if (!is_key(key, "binding", "ifhn"))
        return fab_fail(FAB_ERR_SETTING, "\"%.40s\" is not slots, max_slots or user", key);
    if (!warned)
        fab_say("%s= after a host has no effect", key);
    warned = true;
    return FAB_OK;
}

static fab_status add_item(struct fab_hosts *hosts, char *item, struct fab_host_traits traits)
{
    char *at = strrchr(item, '@');
    if (at) {
        *at = '\0';
        FAB_TRY(set_user(&traits.user, item));
        item = at + 1;
    }

    /* A bare IPv6 address has two colons or more, and can take no count after another. */
    char *colon = strchr(item, ':'), *bracket = strchr(item, ']');
    if (*item == '[' && colon && bracket > colon && (bracket[1] == '\0' || bracket[1] == ':')) {
        colon = bracket[1] ? bracket + 1 : NULL;
        *bracket = '\0';
        item++;
    } else if (colon && strchr(colon + 1, ':')) {
        colon = NULL;
    }
    if (colon) {
        *colon = '\0';
        FAB_TRY(set_count(&traits.slots, colon + 1));
    }
    if (*item == '\0')
        return fab_fail(FAB_ERR_SETTING, "a host's name is missing");
    return fab_hosts_add_range(hosts, item, traits);
}

static fab_status add_words(struct fab_hosts *hosts, char *words)
{
    struct fab_host_traits traits = {0};
    char *list = strsep(&words, " ");
    while (words)
        FAB_TRY(take_word(strsep(&words, " "), &traits));
    int before = hosts->mentions;
    for (char *item; (item = fab_hostlist_next_item(&list));)
        if (*item)
            FAB_TRY(add_item(hosts, item, traits));
    return hosts->mentions > before ? FAB_OK : fab_fail(FAB_ERR_SETTING, "it names no host");
}

fab_status fab_hostfile_add_entry(struct fab_hosts *hosts, const char *entry)
{
    char *words = fab_copy(entry);
    tighten(words);
    fab_status status = add_words(hosts, words);
    free(words);
    return status;
}

fab_status fab_hostfile_read(struct fab_hosts *hosts, const char *path)
{
    char *text;
    FAB_TRY(fab_text_read_file(path, "hostfile", FILE_MAX, &text));
    fab_status status = FAB_OK;
    int number = 1, before = hosts->mentions;
    for (char *rest = text, *line; status == FAB_OK && (line = fab_text_next_line(&rest)); number++)
        if (*line && fab_hostfile_add_entry(hosts, line) != FAB_OK)
            status = fab_fail(FAB_ERR_SETTING, "%.200s:%d: \"%.80s\": %s", path, number, line,
                              fab_last_error());
    free(text);
    if (status == FAB_OK && hosts->mentions == before)
        return fab_fail(FAB_ERR_SETTING, "the hostfile %s names no host", path);
    return status;
}
