#include "tools/info/settings.h"

#include "coll/choose.h"
#include "coll/tuning.h"
#include "tools/info/problems.h"
#include "topo/files.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static void refuse(json_t *problems, const char *name)
{
    info_problem(problems, INFO_FAULT, "bad_setting", info_format("%s", fab_last_error()),
                 info_format("correct " FAB_SETTING_PREFIX "%s, or unset it", name));
}

/* `entry` is NAME=value, without the prefix. */
static void apply(const char *entry, struct fab_settings *settings, json_t *rows, json_t *problems)
{
    size_t length = strcspn(entry, "="), index = 0;
    const char *value = entry + length + (entry[length] == '=');
    const struct fab_setting *setting;
    while ((setting = fab_setting_at(index)) &&
           (strlen(setting->name) != length || strncasecmp(setting->name, entry, length) != 0))
        index++;
    if (!setting) {
        info_problem(problems, INFO_WARNING, "unknown_setting",
                     info_format(FAB_SETTING_PREFIX "%.*s is not a setting and has no effect",
                                 (int)length, entry),
                     info_format("correct its spelling, or unset it"));
        return;
    }
    bool secret = setting->offset == offsetof(struct fab_settings, secret) ||
                  setting->offset == offsetof(struct fab_settings, aggregator_key);
    if (*value)
        tool_json_set(json_array_get(rows, index), "value",
                      tool_json_text(secret ? "(hidden)" : value));
    if (fab_settings_set(settings, setting->name, value) != FAB_OK) {
        refuse(problems, setting->name);
        fab_settings_set(settings, setting->name, "");
    }
}

static void try_names_and_files(const struct fab_settings *settings, json_t *problems)
{
    const struct fab_algorithm *algorithm;
    struct fab_tuning tuning = {0};
    struct fab_topo_files files = {0};
    if (!fab_algorithm_find(settings->algorithm, FAB_SETTING_PREFIX "ALGO", &algorithm))
        refuse(problems, "ALGO");
    if (fab_tuning_load(&tuning, settings->tuning) != FAB_OK)
        refuse(problems, "TUNING");
    if (fab_topo_files_add(&files, settings->topology) != FAB_OK)
        refuse(problems, "TOPOLOGY");
    fab_tuning_destroy(&tuning);
    fab_topo_files_destroy(&files);
}

json_t *info_settings_read(struct fab_settings *settings, json_t *problems)
{
    json_t *rows = json_array();
    const struct fab_setting *setting;
    for (size_t i = 0; (setting = fab_setting_at(i)); i++) {
        fab_settings_set(settings, setting->name, "");
        tool_json_append(rows, json_pack("{s:s+, s:s, s:s, s:s}", "name", FAB_SETTING_PREFIX,
                                         setting->name, "value", setting->default_value, "default",
                                         setting->default_value, "help", setting->help));
    }
    size_t prefix = strlen(FAB_SETTING_PREFIX);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, FAB_SETTING_PREFIX, prefix) == 0)
            apply(*entry + prefix, settings, rows, problems);
    try_names_and_files(settings, problems);
    return rows;
}
