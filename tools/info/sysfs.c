#include "tools/info/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct info_path info_path(const char *folder, const char *name)
{
    struct info_path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        *path.text = '\0';
    return path;
}

struct info_value info_read(const char *folder, const char *name)
{
    struct info_value value = {""};
    int fd = open(info_path(folder, name).text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return value;
    if (read(fd, value.text, sizeof value.text - 1) > 0)
        value.text[strcspn(value.text, "\r\n")] = '\0';
    close(fd);
    return value;
}

json_t *info_read_text(const char *folder, const char *name)
{
    struct info_value value = info_read(folder, name);
    return tool_json_text(*value.text ? value.text : NULL);
}

json_t *info_read_number(const char *folder, const char *name)
{
    struct info_value value = info_read(folder, name);
    if (!isdigit((unsigned char)*value.text))
        return json_null();
    return json_integer(strtoll(value.text, NULL, value.text[1] == 'x' ? 16 : 10));
}

json_t *info_list(const char *folder, const char *name)
{
    json_t *names = json_array();
    struct dirent **entries = NULL;
    int count = scandir(info_path(folder, name).text, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (*entries[i]->d_name != '.')
            tool_json_append(names, tool_json_text(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}
