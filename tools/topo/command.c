#include "tools/topo/command.h"

#include "config.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { OPERAND = 1, JSON = 256, FIRST_OWN, MOST_OWN = 32 };

void topo_fail(int exit_status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("fabtopo: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    /* Not exit(): what the caller still holds is no leak worth a sanitizer's report. */
    _Exit(exit_status);
}

void topo_print_version(void)
{
    puts("fabtopo " PACKAGE_VERSION);
}

static void print_option(const char *name, const char *value_name, const char *help)
{
    char left[64];
    snprintf(left, sizeof left, "--%s %s", name, value_name ? value_name : "");
    printf("  %-22s %s\n", left, help);
}

static void print_help(const struct topo_command *command)
{
    printf("usage: fabtopo %s %s%s[OPTION...]\n%s\n\n", command->name, command->operands,
           *command->operands ? " " : "", command->summary);
    for (const struct topo_option *option = command->options; option && option->name; option++)
        print_option(option->name, option->value_name, option->help);
    print_option("json", NULL, "print one JSON document, not a table");
    print_option("help", NULL, "show this");
}

/* Returns false if the words asked for something that has now been printed. */
static bool parse(const struct topo_command *command, int argc, char **argv,
                  struct topo_arguments *arguments)
{
    const struct topo_option *own = command->options;
    struct option flags[3 + MOST_OWN + 1] = {{"json", no_argument, NULL, JSON},
                                             {"help", no_argument, NULL, 'h'},
                                             {"version", no_argument, NULL, 'V'}};
    for (int i = 0; own && own[i].name && i < MOST_OWN; i++)
        flags[3 + i] = (struct option){own[i].name, own[i].value_name != NULL, NULL, FIRST_OWN + i};

    /* The leading '-' hands over operands in their place, and the ':' tells a missing value apart.
     * Operands gather at the start of argv, over words that have been read. */
    *arguments = (struct topo_arguments){.operands = argv};
    for (int key, at = 1; (key = getopt_long(argc, argv, "-:hV", flags, NULL)) != -1; at = optind) {
        switch (key) {
        case '?':
            topo_refuse("\"%.100s\" is not an option; see fabtopo %s --help", argv[at],
                        command->name);
        case ':':
            topo_refuse("%s needs a value", argv[at]);
        case 'h':
            print_help(command);
            return false;
        case 'V':
            topo_print_version();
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

void topo_command_run(const struct topo_command *command, int argc, char **argv)
{
    struct topo_arguments arguments;
    if (!parse(command, argc, argv, &arguments))
        return;
    if (arguments.count < command->least_operands)
        topo_refuse("%s needs %s; see fabtopo %s --help", command->name, command->operands,
                    command->name);
    if (arguments.count > command->most_operands)
        topo_refuse("\"%.100s\" is a word too many; see fabtopo %s --help",
                    arguments.operands[command->most_operands], command->name);
    command->run(&arguments);
}
