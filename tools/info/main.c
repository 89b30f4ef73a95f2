/* fabinfo: looks at a host, at the links between hosts, or at a running job. Each command builds a
 * JSON document, and prints that or a table made from it. */
#include "tools/info/commands.h"
#include "tools/info/problems.h"

int main(int argc, char **argv)
{
    static const struct tool_command *const commands[] = {&info_host_command, &info_check_command,
                                                          &info_job_command, NULL};
    static const struct tool fabinfo = {
        "fabinfo", "Finds what is wrong with a host, a network or a running job.", commands, true};
    tool_run(&fabinfo, argc, argv);
    return info_found_fault() ? TOOL_EXIT_FAILURE : 0;
}
