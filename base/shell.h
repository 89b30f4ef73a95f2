/* Words for a remote shell. */
#ifndef FAB_BASE_SHELL_H
#define FAB_BASE_SHELL_H

#include "fabcoll.h"

#include <wordexp.h>

/* A command that runs `path`, whatever characters it has, with `arguments` as they are. The caller
 * frees it. NULL if there is no memory. */
char *fab_shell_command(const char *path, const char *arguments);

/* A program's path as it is, spaces and all, or else words as a shell splits them. After success
 * there is at least one, and the caller calls wordfree(). `option` is for the error. */
fab_status fab_shell_split(const char *option, const char *command, wordexp_t *words);

#endif
