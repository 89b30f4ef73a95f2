/* The tools' JSON. Jansson's constructors pass a failure up as NULL, so only the end is checked. */
#ifndef FAB_TOOLS_COMMON_JSON_H
#define FAB_TOOLS_COMMON_JSON_H

#include <jansson.h>

/* A string for text from a file, or null for NULL. If the text is not UTF-8, its bytes beyond ASCII
 * become '?'. */
json_t *tool_json_text(const char *text);

/* Appends `item`, which the array then owns. */
void tool_json_append(json_t *array, json_t *item);

/* Sets a key to `value`, which the object then owns. */
void tool_json_set(json_t *object, const char *key, json_t *value);

/* The string at `key`, or "" if there is none. */
const char *tool_json_string(const json_t *object, const char *key)
    __attribute__((returns_nonnull));

/* The number at `key`, or 0. */
double tool_json_number(const json_t *object, const char *key);

/* Moves the keys of `more` to `object`, and frees it. */
void tool_json_merge(json_t *object, json_t *more);

/* Prints the keys `format` and `version`, then those of `object`, and frees it. */
void tool_json_print(json_t *object);

#endif
