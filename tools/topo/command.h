/* What fabtopo's subcommands share: how they are declared, and how they fail. */
#ifndef FAB_TOOLS_TOPO_COMMAND_H
#define FAB_TOOLS_TOPO_COMMAND_H

#include "base/status.h"

enum { TOPO_EXIT_FAILURE = 1, TOPO_EXIT_USAGE = 2 };

struct topo_option {
    const char *name;
    const char *value_name; /* for --help; NULL if the option takes no value */
    const char *help;
    const char **value; /* gets the last value given, or "" for an option that takes none */
};

struct topo_arguments {
    bool json;
    int count;
    char **operands;
};

/* Every subcommand takes --json, --help and --version besides its own options. */
struct topo_command {
    const char *name;
    const char *operands; /* for --help, as in "[FILE]" */
    int least_operands, most_operands;
    const char *summary;
    const struct topo_option *options; /* ends with {0}; may be NULL */
    void (*run)(const struct topo_arguments *arguments);
};

/* Parses the words after the subcommand's name, which is argv[0], and runs it. */
void topo_command_run(const struct topo_command *command, int argc, char **argv);

void topo_print_version(void);

/* Prints "fabtopo: " and the message, and exits. */
_Noreturn void topo_fail(int exit_status, const char *format, ...) FAB_PRINTF(2, 3);
#define topo_refuse(...) topo_fail(TOPO_EXIT_USAGE, __VA_ARGS__)

/* Fails with the library's own message unless `status` is FAB_OK. */
static inline void topo_require(fab_status status)
{
    if (status != FAB_OK)
        topo_fail(TOPO_EXIT_FAILURE, "%s", fab_error_get());
}

#endif
