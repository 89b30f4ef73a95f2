/* The subcommands. Each is in the file of its name, and in the table in main.c. */
#ifndef FAB_TOOLS_TOPO_COMMANDS_H
#define FAB_TOOLS_TOPO_COMMANDS_H

#include "tools/common/command.h"

extern const struct tool_command topo_host_command;
extern const struct tool_command topo_fabric_command;
extern const struct tool_command topo_plan_command;
extern const struct tool_command topo_predict_command;

#endif
