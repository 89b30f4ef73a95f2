/* fabtopo's JSON. Jansson's constructors pass a failure up as NULL, so only the end is checked. */
#ifndef FAB_TOOLS_TOPO_JSON_H
#define FAB_TOOLS_TOPO_JSON_H

#include <jansson.h>

/* A string for text from a file, or null for NULL. If the text is not UTF-8, its bytes beyond ASCII
 * become '?'. */
json_t *topo_json_text(const char *text);

/* Appends `item`, which the array then owns. */
void topo_json_append(json_t *array, json_t *item);

/* Moves the keys of `more` to `object`, and frees it. */
void topo_json_merge(json_t *object, json_t *more);

/* Prints the keys `format` and `version`, then those of `object`, and frees it. */
void topo_json_print(json_t *object);

#endif
