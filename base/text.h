/* Text as people type and save it. */
#ifndef FAB_BASE_TEXT_H
#define FAB_BASE_TEXT_H

#include "fabcoll.h"

/* Cuts white space from both ends, in place. */
char *fab_text_trim(char *text);

/* The parsers take the whole of `text` or return false. None depends on the locale. */
bool fab_text_to_count(const char *text, uint64_t most, uint64_t *value);
bool fab_text_to_bytes(const char *text, uint64_t *value); /* 8, 4k, 64M, 1GiB: powers of 1024 */
bool fab_text_to_seconds(const char *text, double *value); /* 0.5, 90, 90s, 30m, 2h */
bool fab_text_to_bool(const char *text, bool *value);      /* 1, true, yes, on, and opposites */

/* Reads a text file of at most `limit` bytes into a string for the caller to free. Byte-order
 * marks and colour codes go, UTF-16 becomes UTF-8, every line ends in '\n' alone, and no-break
 * spaces are spaces. `what` names the kind of file in errors. */
fab_status fab_text_read_file(const char *path, const char *what, size_t limit, char **text);

/* Cuts the next line from `*rest`, trimmed and without its '#' comment. NULL after the last. */
char *fab_text_next_line(char **rest);

#endif
