/* fabagg: sums the vectors of a job's hosts where their traffic meets. */
#include "base/text.h"
#include "runtime/offload/protocol.h"
#include "tools/agg/status.h"
#include "tools/common/command.h"

#include <stdio.h>
#include <stdlib.h>

enum { SLOTS_DEFAULT = 8192, SLOTS_MAX = 1 << 21, CAPACITY_MAX = 4096 };

static struct {
    const char *key_file, *port, *slots, *capacity, *devices, *attached;
} given;

static struct agg_options options;

static void accept_input(fab_status status)
{
    if (status != FAB_OK)
        tool_refuse("%s", fab_last_error());
}

static uint64_t count_from(const char *text, const char *flag, int least, int most, int otherwise)
{
    uint64_t count = otherwise;
    if (text && !(fab_text_to_count(text, most, &count) && count >= (uint64_t)least))
        tool_refuse("%s is \"%.100s\", but must be a number from %d to %d", flag, text, least,
                    most);
    return count;
}

static void set_key(const char *text)
{
    accept_input(fab_settings_set(&options.settings, "AGGREGATOR_KEY", text));
}

static void read_settings(const struct tool_arguments *arguments)
{
    char *text, line[FAB_SETTING_TEXT_MAX];
    options.json = arguments->json;
    accept_input(fab_settings_load(&options.settings));
    fab_log_configure(options.settings.log, -1);
    if (given.devices)
        accept_input(fab_settings_set(&options.settings, "DEVICES", given.devices));
    if (given.attached) {
        set_key(fgets(line, sizeof line, stdin) ? line : "");
    } else if (given.key_file) {
        accept_input(fab_text_read_file(given.key_file, "key file", sizeof line, &text));
        set_key(text);
        free(text);
    }
    if (!*options.settings.aggregator_key)
        tool_refuse("there is no key: give --key-file or set FABCOLL_AGGREGATOR_KEY");
}

static void serve(const struct tool_arguments *arguments)
{
    options.port = count_from(given.port, "--port", 0, UINT16_MAX, FAB_AGGREGATOR_PORT);
    options.slots = count_from(given.slots, "--slots", 2, SLOTS_MAX, SLOTS_DEFAULT);
    options.capacity = count_from(given.capacity, "--capacity", 1, CAPACITY_MAX, 0);
    options.attached = given.attached != NULL;
    read_settings(arguments);
    tool_require(agg_serve(&options));
}

static void report(const struct tool_arguments *arguments)
{
    read_settings(arguments);
    fab_status status =
        agg_status(&options, arguments->count > 0 ? arguments->operands[0] : "localhost");
    if (status == FAB_ERR_SETTING)
        accept_input(status);
    tool_require(status);
}

#define KEY_FILE                                                                                   \
    {                                                                                              \
        "key-file", "FILE", "the key that jobs must hold (default: $FABCOLL_AGGREGATOR_KEY)",      \
            &given.key_file                                                                        \
    }

static const struct tool_option serving_options[] = {
    KEY_FILE,
    {"port", "N", "where to listen; 0 for any free port (default: 7468)", &given.port},
    {"slots", "N", "the pool, in slots of 32 KiB (default: 8192)", &given.slots},
    {"capacity", "N", "NICs' worth of traffic that it takes on a rail (default: its ports)",
     &given.capacity},
    {"devices", "LIST", "RDMA ports and interfaces to use (default: $FABCOLL_DEVICES)",
     &given.devices},
    {"attached", NULL, "read the key from standard input, and end when that ends", &given.attached},
    {0},
};

static const struct tool_option reporting_options[] = {KEY_FILE, {0}};

static const struct tool_command serving = {
    "serve", "", 0, 0, "Aggregates for jobs that hold the key", serving_options, serve};
static const struct tool_command reporting = {
    "status",          "[HOST[:PORT]]", 0, 1, "Shows an aggregator's jobs, slots and bytes",
    reporting_options, report};

int main(int argc, char **argv)
{
    static const struct tool_command *const commands[] = {&serving, &reporting, NULL};
    static const struct tool fabagg = {
        "fabagg", "Reduces and broadcasts in the network for fabcoll jobs. See fabagg(1).",
        commands, true};
    tool_run(&fabagg, argc, argv);
    return 0;
}
