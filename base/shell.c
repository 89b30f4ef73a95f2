#include "base/shell.h"

#include "base/status.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *fab_shell_command(const char *path, const char *arguments)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    char *command = malloc(3 * strlen(path) + strlen(arguments) + 2), *end = command;
    if (!command)
        return NULL;
    for (; *path; path++) {
        if (*path == '\n') {
            end = stpcpy(end, "'\n'");
            continue;
        }
        if (!strchr(plain, *path) && (unsigned char)*path < 0x80)
            *end++ = '\\';
        *end++ = *path;
    }
    *end++ = ' ';
    memcpy(end, arguments, strlen(arguments) + 1);
    return command;
}

fab_status fab_shell_split(const char *option, const char *command, wordexp_t *words)
{
    char *quoted = access(command, X_OK) == 0 ? fab_shell_command(command, "") : NULL;
    bool split = wordexp(quoted ? quoted : command, words, WRDE_NOCMD) == 0;
    free(quoted);
    if (split && words->we_wordc > 0)
        return FAB_OK;
    if (split)
        wordfree(words);
    return fab_fail(FAB_ERR_ARGUMENT, "%s is \"%.100s\", but must be a program and its arguments",
                    option, command);
}
