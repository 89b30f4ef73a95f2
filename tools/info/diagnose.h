/* The rules by which a host's facts become problems. */
#ifndef FAB_TOOLS_INFO_DIAGNOSE_H
#define FAB_TOOLS_INFO_DIAGNOSE_H

#include "base/settings.h"
#include "tools/common/json.h"

void info_diagnose(const json_t *host, const struct fab_settings *settings, json_t *problems);

#endif
