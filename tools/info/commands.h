#ifndef FAB_TOOLS_INFO_COMMANDS_H
#define FAB_TOOLS_INFO_COMMANDS_H

#include "tools/common/command.h"

extern const struct tool_command info_host_command, info_check_command, info_job_command;

#endif
