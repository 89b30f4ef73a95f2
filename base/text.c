#include "base/text.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char spaces[] = " \t\r\n\v\f";

char *fab_text_trim(char *text)
{
    text += strspn(text, spaces);
    size_t length = strlen(text);
    while (length > 0 && strchr(spaces, text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Reads at least one digit, and moves `*text` past them all. */
static bool take_digits(const char **text, uint64_t *value)
{
    const char *start = *text;
    for (*value = 0; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **text - '0', value))
            return false;
    return *text != start;
}

/* Whether `word` is in `choices`, which has a '|' after each. */
static bool is_one_of(const char *word, const char *choices)
{
    size_t length = strlen(word);
    for (const char *end; (end = strchr(choices, '|')); choices = end + 1)
        if ((size_t)(end - choices) == length && strncasecmp(word, choices, length) == 0)
            return true;
    return false;
}

bool fab_text_to_count(const char *text, uint64_t most, uint64_t *value)
{
    return take_digits(&text, value) && *text == '\0' && *value <= most;
}

bool fab_text_to_bytes(const char *text, uint64_t *value)
{
    static const char *const units[] = {"|b|", "k|kb|kib|", "m|mb|mib|", "g|gb|gib|", "t|tb|tib|"};
    if (!take_digits(&text, value))
        return false;
    for (size_t i = 0; i < FAB_LENGTH(units); i++)
        if (is_one_of(text + strspn(text, spaces), units[i]))
            return !__builtin_mul_overflow(*value, UINT64_C(1) << 10 * i, value);
    return false;
}

bool fab_text_to_seconds(const char *text, double *value)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"|s|sec|", 1}, {"ms|", 1e-3}, {"m|min|", 60}, {"h|", 3600}};

    uint64_t whole = 0, fraction = 0;
    double scale = 1;
    if (*text != '.' && !take_digits(&text, &whole))
        return false;
    if (*text == '.') {
        const char *digit = ++text;
        if (!take_digits(&text, &fraction))
            return false;
        for (; digit < text; digit++)
            scale *= 10;
    }
    for (size_t i = 0; i < FAB_LENGTH(units); i++) {
        if (is_one_of(text + strspn(text, spaces), units[i].names)) {
            *value = ((double)whole + (double)fraction / scale) * units[i].seconds;
            return true;
        }
    }
    return false;
}

bool fab_text_to_bool(const char *text, bool *value)
{
    *value = is_one_of(text, "1|true|yes|on|y|");
    return *value || is_one_of(text, "0|false|no|off|n|");
}

/* `out` needs room for 3 bytes a unit. No syntax of ours has characters beyond 16 bits, so the
 * halves of a surrogate pair are left unjoined. */
static size_t utf16_to_utf8(const unsigned char *in, size_t bytes, unsigned char *out)
{
    int high = in[0] == 0xff;
    size_t length = 0;
    for (size_t i = 0; i + 1 < bytes; i += 2) {
        unsigned code = (unsigned)in[i + high] << 8 | in[i + !high];
        if (code >= 0x800) {
            out[length++] = 0xe0 | code >> 12;
            out[length++] = 0x80 | (code >> 6 & 0x3f);
        } else if (code >= 0x80) {
            out[length++] = 0xc0 | code >> 6;
        }
        out[length++] = code < 0x80 ? code : 0x80 | (code & 0x3f);
    }
    return length;
}

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A terminal's code for a colour, as `script` and `grep --color` leave them. 0 if there is none. */
static size_t colour_code_length(const char *text)
{
    if (!begins_with(text, "\x1b["))
        return 0;
    size_t end = 2 + strspn(text + 2, "0123456789;");
    return text[end] == 'm' || text[end] == 'K' ? end + 1 : 0;
}

static void normalize(char *text)
{
    static const struct {
        const char *from, *to;
    } changes[] = {{"\r\n", "\n"}, {"\r", "\n"}, {"\xef\xbb\xbf", ""}, {"\xc2\xa0", " "}};

    char *out = text;
    while (*text) {
        size_t i = 0, colour = colour_code_length(text);
        while (i < FAB_LENGTH(changes) && !begins_with(text, changes[i].from))
            i++;
        if (colour > 0) {
            text += colour;
        } else if (i == FAB_LENGTH(changes)) {
            size_t plain = 1 + strcspn(text + 1, "\r\x1b\xef\xc2");
            out = (char *)memmove(out, text, plain) + plain;
            text += plain;
        } else {
            text += strlen(changes[i].from);
            out = mempcpy(out, changes[i].to, strlen(changes[i].to));
        }
    }
    *out = '\0';
}

/* A pipe does not tell its size, so the buffer grows until there is one byte too many. */
static fab_status read_bytes(FILE *file, const char *path, const char *what, size_t limit,
                             unsigned char **raw, size_t *bytes)
{
    for (size_t room = 0; *bytes == room;) {
        if (room > limit)
            return fab_fail(FAB_ERR_SETTING, "the %s %s is larger than the limit of %zu bytes",
                            what, path, limit);
        room = fab_min(fab_max(8 * room, 16 * FAB_KIB), limit + 1);
        unsigned char *larger = realloc(*raw, room);
        if (!larger)
            return fab_fail_memory(what);
        *raw = larger;
        *bytes += fread(larger + *bytes, 1, room - *bytes, file);
    }
    return ferror(file) ? fab_fail_errno("cannot read the %s %s", what, path) : FAB_OK;
}

static fab_status decode(const char *path, const char *what, const unsigned char *raw, size_t bytes,
                         char **text)
{
    char *decoded = calloc(2 * bytes + 1, 1);
    if (!decoded)
        return fab_fail_memory(what);
    if (bytes >= 2 && (memcmp(raw, "\xff\xfe", 2) == 0 || memcmp(raw, "\xfe\xff", 2) == 0))
        bytes = utf16_to_utf8(raw, bytes, (unsigned char *)decoded);
    else
        memcpy(decoded, raw, bytes);
    if (memchr(decoded, '\0', bytes)) {
        free(decoded);
        return fab_fail(FAB_ERR_SETTING, "the %s %s is not a text file", what, path);
    }
    decoded[bytes] = '\0';
    normalize(decoded);
    *text = decoded;
    return FAB_OK;
}

fab_status fab_text_read_file(const char *path, const char *what, size_t limit, char **text)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fab_fail_errno("cannot open the %s %s", what, path);
    unsigned char *raw = NULL;
    size_t bytes = 0;
    fab_status status = read_bytes(file, path, what, limit, &raw, &bytes);
    fclose(file);
    if (status == FAB_OK)
        status = decode(path, what, raw, bytes, text);
    free(raw);
    return status;
}

char *fab_text_next_line(char **rest)
{
    if (!*rest || **rest == '\0')
        return NULL;
    char *line = strsep(rest, "\n");
    line[strcspn(line, "#")] = '\0';
    return fab_text_trim(line);
}
