/* The settings: one table gives each FABCOLL_* variable its type, default and help line. */
#ifndef FAB_BASE_SETTINGS_H
#define FAB_BASE_SETTINGS_H

#include "base/log.h"

#define FAB_SETTING_PREFIX "FABCOLL_"

enum { FAB_SETTING_TEXT_MAX = 1024, FAB_SETTING_AUTO = -1, FAB_QUEUE_PAIRS_MAX = 8 };
/* As FABCOLL_AGGREGATORS: they were asked for, but none is there. */
#define FAB_NO_AGGREGATORS "none"

struct fab_settings {
    char algorithm[FAB_SETTING_TEXT_MAX];
    char tuning[FAB_SETTING_TEXT_MAX];
    char topology[FAB_SETTING_TEXT_MAX];
    char devices[FAB_SETTING_TEXT_MAX];
    char trace[FAB_SETTING_TEXT_MAX];
    char secret[FAB_SETTING_TEXT_MAX];
    char aggregators[FAB_SETTING_TEXT_MAX];
    char aggregator_key[FAB_SETTING_TEXT_MAX];
    unsigned transports; /* FAB_TRANSPORT_* */
    double timeout, warn_after, path_timeout;
    int queue_pairs;
    int gid_index, traffic_class, service_level, pkey, ack_timeout, pulls; /* or FAB_SETTING_AUTO */
    bool pacing;
    bool reproducible;
    bool progress_thread;
    bool loans;
    enum fab_log_level log;
};

struct fab_setting_type;

struct fab_setting {
    const char *name; /* without the prefix */
    const struct fab_setting_type *type;
    size_t offset;
    const char *default_value;
    const char *help;
};

/* The table's rows, from index 0 until NULL. */
const struct fab_setting *fab_setting_at(size_t index);

/* Defaults, then the environment. A bad value fails; an unknown name only warns, because it may
 * be meant for a later release. */
fab_status fab_settings_load(struct fab_settings *settings);

/* `key` may omit the prefix, and is in any case. An empty value means the default. */
fab_status fab_settings_set(struct fab_settings *settings, const char *key, const char *value);

#endif
