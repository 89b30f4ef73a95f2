/* fabtopo: shows hosts and fabrics as fabcoll sees them, and what a job would do on them. */
#include "tools/topo/commands.h"

#include <stdio.h>
#include <string.h>

static const struct topo_command *const commands[] = {
    &topo_host_command, &topo_fabric_command, &topo_plan_command, &topo_predict_command, NULL,
};

static void print_help(void)
{
    puts("usage: fabtopo COMMAND [OPTION...]\n"
         "Shows hosts and fabrics as fabcoll sees them, and what a job would do on them.\n");
    for (const struct topo_command *const *command = commands; *command; command++)
        printf("  %-8s %s\n", (*command)->name, (*command)->summary);
    puts("\nEach command prints a table, or JSON with --json, and takes --help.");
}

static const struct topo_command *find_command(const char *name)
{
    for (const struct topo_command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    topo_refuse("\"%.100s\" is not a command; see fabtopo --help", name);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        topo_refuse("name a command, as in `fabtopo host`, or see fabtopo --help");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_help();
    else if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0)
        topo_print_version();
    else
        topo_command_run(find_command(argv[1]), argc - 1, argv + 1);

    if (fflush(stdout) != 0 || ferror(stdout))
        topo_fail(TOPO_EXIT_FAILURE, "the results could not be written to standard output");
    return 0;
}
