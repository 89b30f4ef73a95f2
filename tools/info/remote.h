/* Reading the journals of other hosts, by running fabinfo there. */
#ifndef FAB_TOOLS_INFO_REMOTE_H
#define FAB_TOOLS_INFO_REMOTE_H

#include "tools/common/json.h"

/* Starts the lines that `fabinfo job --raw` prints, since login scripts may print too. */
#define INFO_RAW_MARK "fabinfo-rank-1 "

/* `hosts` is an object with a key for each login, and its remote shell's words as the value.
 * Appends to `ranks`, and to `silent` the logins that gave no answer within `seconds`. */
void info_remote_ask(json_t *hosts, int calls, int seconds, json_t *ranks, json_t *silent);

#endif
