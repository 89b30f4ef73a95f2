/* A host's facts, for people. */
#ifndef FAB_TOOLS_INFO_HOST_TABLE_H
#define FAB_TOOLS_INFO_HOST_TABLE_H

#include "tools/common/json.h"

void info_print_host(const json_t *host);

#endif
