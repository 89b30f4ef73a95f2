/* A running job, for people. */
#ifndef FAB_TOOLS_INFO_JOB_TABLE_H
#define FAB_TOOLS_INFO_JOB_TABLE_H

#include "tools/common/json.h"

void info_print_job(const json_t *job);

#endif
