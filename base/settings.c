#include "base/settings.h"

#include "base/integer.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct fab_setting_type {
    bool (*parse)(char *text, void *value);
    const char *expected;
};

static int find_word(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(word, words[i]) == 0)
            return (int)i;
    return -1;
}

static bool parse_text(char *text, void *value)
{
    memcpy(value, text, strlen(text) + 1);
    return true;
}

static bool parse_bool(char *text, void *value)
{
    return fab_text_to_bool(text, value);
}

static bool parse_seconds(char *text, void *value)
{
    return fab_text_to_seconds(text, value) && *(double *)value > 0;
}

static bool parse_log_level(char *text, void *value)
{
    static const char *const names[] = {"none", "warn", "info", "debug"};
    int level = find_word(text, names, FAB_LENGTH(names));
    if (level >= 0)
        *(enum fab_log_level *)value = (enum fab_log_level)level;
    return level >= 0;
}

static bool parse_transports(char *text, void *value)
{
    static const char *const names[] = {"shm", "verbs", "tcp"}; /* in FAB_TRANSPORT_* bit order */
    unsigned transports = 0;
    char *rest = NULL;
    for (char *word = strtok_r(text, ", \t", &rest); word; word = strtok_r(NULL, ", \t", &rest)) {
        int bit = find_word(word, names, FAB_LENGTH(names));
        if (bit < 0)
            return false;
        transports |= 1U << bit;
    }
    *(unsigned *)value = transports;
    return transports != 0;
}

/* In decimal, or in hexadecimal after 0x. */
static bool parse_integer(const char *text, long least, long most, int *value)
{
    bool hexadecimal = strncasecmp(text, "0x", 2) == 0;
    const char *digits = hexadecimal ? text + 2 : text;
    if (!*digits || digits[strspn(digits, hexadecimal ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    long number = strtol(digits, NULL, hexadecimal ? 16 : 10);
    if (number < least || number > most)
        return false;
    *value = (int)number;
    return true;
}

static bool parse_auto(const char *text, int *value)
{
    if (strcasecmp(text, "auto") != 0)
        return false;
    *value = FAB_SETTING_AUTO;
    return true;
}

static bool parse_choice(char *text, void *value)
{
    bool chosen;
    if (!fab_text_to_bool(text, &chosen))
        return parse_auto(text, value);
    *(int *)value = chosen;
    return true;
}

static bool parse_queue_pairs(char *text, void *value)
{
    return parse_integer(text, 1, FAB_QUEUE_PAIRS_MAX, value);
}

static bool parse_byte(char *text, void *value)
{
    return parse_auto(text, value) || parse_integer(text, 0, UINT8_MAX, value);
}

static bool parse_service_level(char *text, void *value)
{
    return parse_auto(text, value) || parse_integer(text, 0, 15, value);
}

/* The top bit tells of full membership, and there is no partition 0. */
static bool parse_pkey(char *text, void *value)
{
    return parse_auto(text, value) || parse_integer(text, 1, 0x7fff, value) ||
           parse_integer(text, 0x8001, 0xffff, value);
}

/* To a device, 0 would mean for ever. */
static bool parse_exponent(char *text, void *value)
{
    return parse_auto(text, value) || parse_integer(text, 1, 31, value);
}

static const struct fab_setting_type text_type = {parse_text, "text"};
static const struct fab_setting_type bool_type = {parse_bool, "0 or 1"};
static const struct fab_setting_type choice_type = {parse_choice, "auto, 0 or 1"};
static const struct fab_setting_type seconds_type = {parse_seconds, "a positive number of seconds"};
static const struct fab_setting_type log_type = {parse_log_level, "none, warn, info or debug"};
static const struct fab_setting_type transports_type = {parse_transports,
                                                        "a list from shm, verbs and tcp"};
static const struct fab_setting_type queue_pairs_type = {parse_queue_pairs, "from 1 to 8"};
static const struct fab_setting_type byte_type = {parse_byte, "auto or from 0 to 255"};
static const struct fab_setting_type service_level_type = {parse_service_level,
                                                           "auto or from 0 to 15"};
static const struct fab_setting_type pkey_type = {parse_pkey,
                                                  "auto, or from 0x1 to 0xffff but not 0x8000"};
static const struct fab_setting_type exponent_type = {parse_exponent, "auto or from 1 to 31"};

#define AT(field) offsetof(struct fab_settings, field)

static const struct fab_setting table[] = {
    {"ALGO", &text_type, AT(algorithm), "auto",
     "The algorithm for the collectives that have it; the others stay on auto."},
    {"TUNING", &text_type, AT(tuning), "", "A file written by `fabbench tune`."},
    {"REPRODUCIBLE", &bool_type, AT(reproducible), "0",
     "Makes every reduction's bits depend on the ranks' values alone."},
    {"TRANSPORT", &transports_type, AT(transports), "shm,verbs,tcp",
     "The links that ranks may use."},
    {"DEVICES", &text_type, AT(devices), "",
     "RDMA ports and network interfaces to use (`mlx5_0:1,eth0`) or to avoid (`^docker0`)."},
    {"TOPOLOGY", &text_type, AT(topology), "",
     "A fabric's file, a host's file, or both with a comma between."},
    {"TIMEOUT", &seconds_type, AT(timeout), "1800",
     "Seconds that start-up or a call may wait without progress before it fails."},
    {"WARN_AFTER", &seconds_type, AT(warn_after), "60",
     "Seconds that a call may wait without progress before a warning names the late rank."},
    {"PATH_TIMEOUT", &seconds_type, AT(path_timeout), "2",
     "Seconds that a path may be silent before its traffic moves to others."},
    {"QUEUE_PAIRS", &queue_pairs_type, AT(queue_pairs), "2",
     "Queue pairs for each peer and rail, from 1 to 8, each with its own flow label."},
    {"PACING", &bool_type, AT(pacing), "1",
     "Keeps many ranks from sending to one at once. All ranks must agree."},
    {"GID_INDEX", &byte_type, AT(gid_index), "auto",
     "The entry of each RDMA port's GID table to send from."},
    {"TRAFFIC_CLASS", &byte_type, AT(traffic_class), "auto",
     "DSCP x 4 plus the ECN bits. `auto` is 106 on RoCE and 0 on InfiniBand."},
    {"SERVICE_LEVEL", &service_level_type, AT(service_level), "auto",
     "The service level of RDMA traffic, from 0 to 15. `auto` is 0."},
    {"PKEY", &pkey_type, AT(pkey), "auto",
     "The partition's key (`0x8001`). `auto` is the first with full membership."},
    {"ACK_TIMEOUT", &exponent_type, AT(ack_timeout), "auto",
     "An adapter resends after 4.096 us x 2 to this power. `auto` follows the path time-out."},
    {"LOANS", &bool_type, AT(loans), "1",
     "Lets a host's ranks use each other's `fab_mem_alloc` memory. 0 keeps it private."},
    {"PULLS", &choice_type, AT(pulls), "auto",
     "Lets the kernel copy long blocks in `direct` collectives. `auto` goes by the processor."},
    {"PROGRESS_THREAD", &bool_type, AT(progress_thread), "0",
     "Advances non-blocking calls on a thread of their own."},
    {"SECRET", &text_type, AT(secret), "",
     "Text that ranks must prove they know to meet at `MASTER_ADDR`."},
    {"TRACE", &text_type, AT(trace), "",
     "A file or folder for a timeline of all calls, and a summary of the stragglers."},
    {"AGGREGATORS", &text_type, AT(aggregators), "",
     "The `fabagg` daemons to reduce through: `sw1,leaf[1-4]:7468`."},
    {"AGGREGATOR_KEY", &text_type, AT(aggregator_key), "",
     "The key that those daemons were given."},
    {"LOG", &log_type, AT(log), "warn", "What to print: `none`, `warn`, `info` or `debug`."},
};

const struct fab_setting *fab_setting_at(size_t index)
{
    return index < FAB_LENGTH(table) ? &table[index] : NULL;
}

static const struct fab_setting *find_setting(const char *name, size_t length)
{
    for (size_t i = 0; i < FAB_LENGTH(table); i++)
        if (strlen(table[i].name) == length && strncasecmp(name, table[i].name, length) == 0)
            return &table[i];
    return NULL;
}

static fab_status assign(struct fab_settings *settings, const struct fab_setting *setting,
                         const char *value)
{
    char copy[FAB_SETTING_TEXT_MAX];
    if (strlen(value) >= sizeof copy)
        return fab_fail(FAB_ERR_SETTING, FAB_SETTING_PREFIX "%s is longer than %zu bytes",
                        setting->name, sizeof copy - 1);
    if (value[strspn(value, " \t\r\n")] == '\0')
        value = setting->default_value;
    memcpy(copy, value, strlen(value) + 1);
    if (!setting->type->parse(fab_text_trim(copy), (char *)settings + setting->offset))
        return fab_fail(FAB_ERR_SETTING, FAB_SETTING_PREFIX "%s is \"%.200s\", but must be %s",
                        setting->name, value, setting->type->expected);
    return FAB_OK;
}

fab_status fab_settings_set(struct fab_settings *settings, const char *key, const char *value)
{
    size_t prefix = strlen(FAB_SETTING_PREFIX);
    const char *name = strncasecmp(key, FAB_SETTING_PREFIX, prefix) == 0 ? key + prefix : key;
    const struct fab_setting *setting = find_setting(name, strlen(name));
    if (!setting)
        return fab_fail(FAB_ERR_SETTING, "there is no setting named \"%.200s\"", key);
    return assign(settings, setting, value);
}

fab_status fab_settings_load(struct fab_settings *settings)
{
    for (size_t i = 0; i < FAB_LENGTH(table); i++)
        FAB_TRY(assign(settings, &table[i], ""));

    size_t prefix = strlen(FAB_SETTING_PREFIX);
    for (char **entry = environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || strncmp(*entry, FAB_SETTING_PREFIX, prefix) != 0)
            continue;
        const struct fab_setting *setting = find_setting(*entry + prefix, equals - *entry - prefix);
        if (setting)
            FAB_TRY(assign(settings, setting, equals + 1));
        else
            fab_log(FAB_LOG_WARN, "%.*s is not a setting and has no effect", (int)(equals - *entry),
                    *entry);
    }
    return FAB_OK;
}
