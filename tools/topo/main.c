/* fabtopo: shows hosts and fabrics as fabcoll sees them, and what a job would do on them. */
#include "tools/topo/commands.h"

static const struct tool_command *const commands[] = {
    &topo_host_command, &topo_fabric_command, &topo_plan_command, &topo_predict_command, NULL,
};

int main(int argc, char **argv)
{
    static const struct tool fabtopo = {
        "fabtopo", "Shows hosts and fabrics as fabcoll sees them, and what a job would do on them.",
        commands, false};
    tool_run(&fabtopo, argc, argv);
    return 0;
}
