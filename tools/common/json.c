#include "tools/common/json.h"

#include "config.h"
#include "tools/common/command.h"

#include <stdlib.h>
#include <string.h>

/* Raised when a key is removed or changes its meaning, but not for a new key. */
enum { FORMAT = 1 };

static _Noreturn void give_up(void)
{
    tool_fail(TOOL_EXIT_FAILURE, "the JSON document could not be built");
}

json_t *tool_json_text(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    if (string)
        return string;
    char *plain = text ? strdup(text) : NULL;
    if (!plain)
        give_up();
    for (char *byte = plain; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

void tool_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0)
        give_up();
}

void tool_json_set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        give_up();
}

const char *tool_json_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double tool_json_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void tool_json_merge(json_t *object, json_t *more)
{
    if (json_object_update(object, more) != 0)
        give_up();
    json_decref(more);
}

void tool_json_print(json_t *object)
{
    json_t *document = json_pack("{s:i, s:s}", "format", FORMAT, "version", PACKAGE_VERSION);
    tool_json_merge(document, object);
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(document);
}
