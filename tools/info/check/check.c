/* fabinfo check: tests each rail between the hosts of a job. */
#include "tools/common/units.h"
#include "tools/info/check/campaign.h"
#include "tools/info/check/report.h"
#include "tools/info/commands.h"

static const char *rate_text, *timeout_text;

static void run(const struct tool_arguments *arguments)
{
    static struct check_crowd crowd;
    static struct check_rails rails;
    double least_rate = tool_parse_rate("min-rate", rate_text, 0);
    int timeout = tool_parse_count("timeout", timeout_text, 1, 3600, 5);
    tool_require(fab_settings_load(&crowd.settings));
    check_crowd_meet(&crowd);
    if (crowd.host_count < 2 && crowd.rank == 0)
        tool_refuse("check needs two hosts or more: fabrun --host h1,h2 fabinfo check");
    if (crowd.host_count < 2)
        return;

    check_rails_find(&crowd, &rails);
    check_campaign_run(&crowd, &rails, least_rate, timeout);
    /* Some launchers cannot look up what a rank has published once it has exited. */
    check_crowd_swap(&crowd, "", 1, 0, 0, NULL);

    /* Only rank 0 fails, or a launcher might end it before it has said why. */
    if (crowd.rank != 0)
        return;
    json_t *report = check_report_make(&crowd, &rails);
    if (arguments->json) {
        tool_json_print(report);
        return;
    }
    check_report_print(report);
    json_decref(report);
}

static const struct tool_option options[] = {
    {"min-rate", "RATE", "call less than this slow (default: 70% of the usual)", &rate_text},
    {"timeout", "SECONDS", "call a link broken after this silence (default: 5)", &timeout_text},
    {0},
};

const struct tool_command info_check_command = {
    "check", "", 0, 0, "Under a launcher, tests each rail and names slow or broken links.",
    options, run};
