/* The settings, as a job that starts from this environment would get them. */
#ifndef FAB_TOOLS_INFO_SETTINGS_H
#define FAB_TOOLS_INFO_SETTINGS_H

#include "base/settings.h"
#include "tools/common/json.h"

/* An array of them all. In `settings`, those that are wrong keep their defaults. */
json_t *info_settings_read(struct fab_settings *settings, json_t *problems);

#endif
