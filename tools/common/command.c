#include "tools/common/command.h"

#include "config.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1, JSON = 256, FIRST_OWN, MOST_OWN = 32 };

static const struct tool *self;

void tool_fail(int exit_status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(stderr, "%s: ", self->name);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    /* Not exit(): what the caller still holds is no leak worth a sanitizer's report. */
    _Exit(exit_status);
}

void *tool_allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory)
        tool_fail(TOOL_EXIT_FAILURE, "out of memory");
    return memory;
}

static void print_version(void)
{
    printf("%s " PACKAGE_VERSION "\n", self->name);
}

static void print_option(const char *name, const char *value_name, const char *help)
{
    char left[64];
    snprintf(left, sizeof left, "--%s %s", name, value_name ? value_name : "");
    printf("  %-22s %s\n", left, help);
}

static void print_help(const struct tool_command *command)
{
    printf("usage: %s %s %s%s[OPTION...]\n%s\n\n", self->name, command->name, command->operands,
           *command->operands ? " " : "", command->summary);
    for (const struct tool_option *option = command->options; option && option->name; option++)
        print_option(option->name, option->value_name, option->help);
    print_option("json", NULL, "print one JSON document, not a table");
    print_option("help", NULL, "show this");
}

/* Returns false if the words asked for something that has now been printed. */
static bool parse(const struct tool_command *command, int argc, char **argv,
                  struct tool_arguments *arguments)
{
    const struct tool_option *own = command->options;
    struct option flags[3 + MOST_OWN + 1] = {{"json", no_argument, NULL, JSON},
                                             {"help", no_argument, NULL, 'h'},
                                             {"version", no_argument, NULL, 'V'}};
    for (int i = 0; own && own[i].name && i < MOST_OWN; i++)
        flags[3 + i] = (struct option){own[i].name, own[i].value_name != NULL, NULL, FIRST_OWN + i};

    /* The leading '-' hands over operands in their place, and the ':' tells a missing value apart.
     * Operands gather at the start of argv, over words that have been read. */
    *arguments = (struct tool_arguments){.operands = argv};
    for (int key, at = 1; (key = getopt_long(argc, argv, "-:hV", flags, NULL)) != -1; at = optind) {
        switch (key) {
        case '?':
            tool_refuse("\"%.100s\" is not an option; see %s %s --help", argv[at], self->name,
                        command->name);
        case ':':
            tool_refuse("%s needs a value", argv[at]);
        case 'h':
            print_help(command);
            return false;
        case 'V':
            print_version();
            return false;
        case OPERAND:
            argv[arguments->count++] = optarg;
            break;
        case JSON:
            arguments->json = true;
            break;
        default:
            if (own)
                *own[key - FIRST_OWN].value = own[key - FIRST_OWN].value_name ? optarg : "";
        }
    }
    while (optind < argc)
        argv[arguments->count++] = argv[optind++];
    return true;
}

/* Parses the words after argv[0], and runs the command. */
static void run_command(const struct tool_command *command, int argc, char **argv)
{
    struct tool_arguments arguments;
    if (!parse(command, argc, argv, &arguments))
        return;
    if (arguments.count < command->least_operands)
        tool_refuse("%s needs %s; see %s %s --help", command->name, command->operands, self->name,
                    command->name);
    if (arguments.count > command->most_operands)
        tool_refuse("\"%.100s\" is a word too many; see %s %s --help",
                    arguments.operands[command->most_operands], self->name, command->name);
    command->run(&arguments);
}

static void print_commands(void)
{
    printf("usage: %s %s [OPTION...]\n%s\n\n", self->name,
           self->has_default ? "[COMMAND]" : "COMMAND", self->summary);
    for (const struct tool_command *const *command = self->commands; *command; command++)
        printf("  %-8s %s%s\n", (*command)->name, (*command)->summary,
               self->has_default && command == self->commands ? " (the default)" : "");
    puts("\nEach command prints a table, or JSON with --json, and takes --help.");
}

static const struct tool_command *find_command(const char *name)
{
    for (const struct tool_command *const *command = self->commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    tool_refuse("\"%.100s\" is not a command; see %s --help", name, self->name);
}

void tool_run(const struct tool *tool, int argc, char **argv)
{
    self = tool;
    const char *word = argc > 1 ? argv[1] : "-";
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_commands();
    else if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)
        print_version();
    else if (tool->has_default && *word == '-')
        run_command(tool->commands[0], argc, argv);
    else if (argc > 1)
        run_command(find_command(word), argc - 1, argv + 1);
    else
        tool_refuse("name a command, as in `%s %s`, or see %s --help", tool->name,
                    tool->commands[0]->name, tool->name);

    if (fflush(stdout) != 0 || ferror(stdout))
        tool_fail(TOOL_EXIT_FAILURE, "the results could not be written to standard output");
}
