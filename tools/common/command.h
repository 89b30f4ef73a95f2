/* Tools with subcommands: how those are declared, and how they fail. */
#ifndef FAB_TOOLS_COMMON_COMMAND_H
#define FAB_TOOLS_COMMON_COMMAND_H

#include "base/status.h"

enum { TOOL_EXIT_FAILURE = 1, TOOL_EXIT_USAGE = 2 };

struct tool_option {
    const char *name;
    const char *value_name; /* for --help; NULL if the option takes no value */
    const char *help;
    const char **value; /* gets the last value given, or "" for an option that takes none */
};

struct tool_arguments {
    bool json;
    int count;
    char **operands;
};

/* Every subcommand takes --json, --help and --version besides its own options. */
struct tool_command {
    const char *name;
    const char *operands; /* for --help, as in "[FILE]" */
    int least_operands, most_operands;
    const char *summary;
    const struct tool_option *options; /* ends with {0}; may be NULL */
    void (*run)(const struct tool_arguments *arguments);
};

struct tool {
    const char *name, *summary;
    const struct tool_command *const *commands; /* ends with NULL */
    bool has_default;                           /* the first command need not be named */
};

/* Runs the command that the words name, and returns once its output is written. */
void tool_run(const struct tool *tool, int argc, char **argv);

/* Prints the tool's name and the message, and exits. */
_Noreturn void tool_fail(int exit_status, const char *format, ...) FAB_PRINTF(2, 3);
#define tool_refuse(...) tool_fail(TOOL_EXIT_USAGE, __VA_ARGS__)

/* Zeroed, and never NULL. */
void *tool_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Fails with the library's own message unless `status` is FAB_OK. */
static inline void tool_require(fab_status status)
{
    if (status != FAB_OK)
        tool_fail(TOOL_EXIT_FAILURE, "%s", fab_error_get());
}

#endif
