/* The kernel's files of one value each. Any of them may be missing. */
#ifndef FAB_TOOLS_INFO_SYSFS_H
#define FAB_TOOLS_INFO_SYSFS_H

#include "tools/common/json.h"

#include <limits.h>

struct info_path {
    char text[PATH_MAX];
};

struct info_path info_path(const char *folder, const char *name);

struct info_value {
    char text[128];
};

/* The first line, or "". */
struct info_value info_read(const char *folder, const char *name);

/* These give null for what is missing. A number may be hexadecimal, and have words after it. */
json_t *info_read_text(const char *folder, const char *name);
json_t *info_read_number(const char *folder, const char *name);

/* An array of the names in a folder, with mlx5_2 before mlx5_10. */
json_t *info_list(const char *folder, const char *name);

#endif
