#include "launcher/options.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A flag as it was typed, on its way to the function that takes it. */
struct use {
    struct fab_options *options;
    const struct flag *flag;
    const char *spelling;
    const char *values[2];
    void *field;
};

struct flag {
    const char *names; /* one dash does as well as two, and '_' as well as '-' */
    size_t values;
    fab_status (*take)(const struct use *use);
    size_t offset;
    int most; /* for counts */
};

static fab_status refuse(const struct use *use, const char *expected)
{
    return fab_fail(FAB_ERR_ARGUMENT, "%s is \"%.100s\", but must be %s", use->spelling,
                    use->values[0], expected);
}

static fab_status take_switch(const struct use *use)
{
    *(int32_t *)use->field = true;
    return FAB_OK;
}

static fab_status take_text(const struct use *use)
{
    *(const char **)use->field = use->values[0];
    return *use->values[0] ? FAB_OK : refuse(use, "not empty");
}

static fab_status take_another(const struct use *use)
{
    fab_strings_add(use->field, use->values[0]);
    return FAB_OK;
}

static fab_status take_count(const struct use *use)
{
    uint64_t count;
    if (!fab_text_to_count(use->values[0], use->flag->most, &count) || count == 0)
        return fab_fail(FAB_ERR_ARGUMENT, "%s is \"%.100s\", but must be a number from 1 to %d",
                        use->spelling, use->values[0], use->flag->most);
    *(int *)use->field = (int)count;
    return FAB_OK;
}

static fab_status take_restarts(const struct use *use)
{
    uint64_t count;
    if (!fab_text_to_count(use->values[0], INT32_MAX, &count))
        return refuse(use, "a number from 0 to 2147483647");
    *(int32_t *)use->field = (int32_t)count;
    return FAB_OK;
}

static fab_status take_timeout(const struct use *use)
{
    double *seconds = use->field;
    bool valid = fab_text_to_seconds(use->values[0], seconds) && *seconds > 0;
    return valid ? FAB_OK : refuse(use, "a positive number of seconds");
}

static fab_status take_delay(const struct use *use)
{
    double seconds;
    if (!fab_text_to_seconds(use->values[0], &seconds))
        return refuse(use, "a number of seconds");
    *(int64_t *)use->field = fab_clock_from_seconds(seconds);
    return FAB_OK;
}

/* Signs of life come once a second, so a shorter limit would end healthy jobs. */
static fab_status take_host_timeout(const struct use *use)
{
    double seconds;
    if (!fab_text_to_seconds(use->values[0], &seconds) || seconds < 2)
        return refuse(use, "2 seconds or more");
    *(int32_t *)use->field = (int32_t)(fab_clock_from_seconds(seconds) / FAB_SECOND);
    return FAB_OK;
}

static fab_status set_variable(const struct use *use, const char *name, size_t length,
                               const char *value)
{
    if (length == 0)
        return refuse(use, "NAME or NAME=value");
    char *entry = fab_format("%.*s=%s", (int)length, name, value);
    fab_strings_add(&use->options->variables, entry);
    free(entry);
    return FAB_OK;
}

static fab_status take_variable(const struct use *use)
{
    const char *name = use->values[0];
    size_t length = strcspn(name, "=");
    const char *value = name[length]     ? name + length + 1
                        : use->values[1] ? use->values[1]
                                         : getenv(name);
    if (value || length == 0)
        return set_variable(use, name, length, value);
    fab_say("%s %s has no effect: that variable is not set", use->spelling, name);
    return FAB_OK;
}

static fab_status take_master_address(const struct use *use)
{
    return set_variable(use, "MASTER_ADDR", strlen("MASTER_ADDR"), use->values[0]);
}

static fab_status take_master_port(const struct use *use)
{
    uint64_t port;
    if (!fab_text_to_count(use->values[0], UINT16_MAX, &port) || port == 0)
        return refuse(use, "a port from 1 to 65535");
    return set_variable(use, "MASTER_PORT", strlen("MASTER_PORT"), use->values[0]);
}

static fab_status ignore(const struct use *use)
{
    const char *first = use->values[0], *second = use->values[1];
    fab_say("%s%s%s%s%s has no effect", use->spelling, first ? " " : "", first ? first : "",
            second ? " " : "", second ? second : "");
    return FAB_OK;
}

/* Steps past `word` and its colon, if the text starts with them. */
static bool take_word(const char **text, const char *word)
{
    size_t length = strcspn(*text, ":");
    if (length != strlen(word) || strncasecmp(*text, word, length) != 0)
        return false;
    *text += length + ((*text)[length] == ':');
    return true;
}

static fab_status take_modifiers(const struct use *use, const char *rest)
{
    if (take_word(&rest, "oversubscribe"))
        use->options->oversubscribe = true;
    if (*rest)
        fab_say("\"%s\" in %s has no effect", rest, use->spelling);
    return FAB_OK;
}

static fab_status take_binding(const struct use *use)
{
    static const struct {
        const char *name;
        enum fab_bind bind;
    } kinds[] = {{"auto", FAB_BIND_AUTO},         {"none", FAB_BIND_NONE},
                 {"hwthread", FAB_BIND_HWTHREAD}, {"core", FAB_BIND_CORE},
                 {"l3cache", FAB_BIND_L3CACHE},   {"numa", FAB_BIND_NUMA},
                 {"package", FAB_BIND_PACKAGE},   {"socket", FAB_BIND_PACKAGE}};
    const char *rest = use->values[0];
    for (size_t i = 0; i < FAB_LENGTH(kinds); i++) {
        if (take_word(&rest, kinds[i].name)) {
            use->options->settings.bind = (int32_t)kinds[i].bind;
            return take_modifiers(use, rest);
        }
    }
    return refuse(use, "auto, none, hwthread, core, l3cache, numa or socket");
}

static fab_status take_mapping(const struct use *use)
{
    static const char *const within_host[] = {"hwthread", "core", "l1cache", "l2cache",
                                              "l3cache",  "numa", "socket",  "package"};
    const char *rest = use->values[0];
    if (take_word(&rest, "ppr")) {
        char *end;
        long count = strtol(rest, &end, 10);
        rest = end + (*end == ':');
        if (count < 1 || count > FAB_HOST_RANKS_MAX || *end != ':' || !take_word(&rest, "node"))
            return refuse(use, "ppr:N:node, as ranks are counted by host only");
        use->options->per_host = (int)count;
        return take_modifiers(use, rest);
    }
    use->options->settings.by_node = take_word(&rest, "node");
    if (use->options->settings.by_node || take_word(&rest, "slot") || take_word(&rest, ""))
        return take_modifiers(use, rest);
    for (size_t i = 0; i < FAB_LENGTH(within_host); i++)
        if (take_word(&rest, within_host[i]))
            return ignore(use);
    return refuse(use, "slot, node or ppr:N:node");
}

#define AT(field) offsetof(struct fab_options, field)

static const struct flag flags[] = {
    {"np n c", 1, take_count, AT(ranks), FAB_JOB_RANKS_MAX},
    {"N ppn npernode perhost nproc-per-node ntasks-per-node num-gpus", 1, take_count, AT(per_host),
     FAB_HOST_RANKS_MAX},
    {"nnodes num-nodes", 1, take_count, AT(host_count), FAB_JOB_RANKS_MAX},
    {"host hosts H", 1, take_another, AT(hosts), 0},
    {"hostfile machinefile f", 1, take_another, AT(hostfiles), 0},
    {"include", 1, take_text, AT(include), 0},
    {"exclude", 1, take_text, AT(exclude), 0},
    {"map-by", 1, take_mapping, 0, 0},
    {"oversubscribe", 0, take_switch, AT(oversubscribe), 0},
    {"dry-run", 0, take_switch, AT(dry_run), 0},
    {"x", 1, take_variable, 0, 0},
    {"genv env", 2, take_variable, 0, 0},
    {"master-addr", 1, take_master_address, 0, 0},
    {"master-port", 1, take_master_port, 0, 0},
    {"topology", 1, take_another, AT(topologies), 0},
    {"aggregators", 1, take_another, AT(aggregators), 0},
    {"wdir wd", 1, take_text, AT(directory), 0},
    {"bind-to", 1, take_binding, 0, 0},
    {"report-bindings", 0, take_switch, AT(settings.report_bindings), 0},
    {"tag-output l prepend-rank", 0, take_switch, AT(tag_output), 0},
    {"timeout", 1, take_timeout, AT(timeout), 0},
    {"kill-after", 1, take_delay, AT(settings.kill_after), 0},
    {"keep-going enable-recovery", 0, take_switch, AT(settings.keep_going), 0},
    {"max-restarts", 1, take_restarts, AT(settings.max_restarts), 0},
    {"rsh", 1, take_text, AT(rsh), 0},
    {"fanout", 1, take_count, AT(settings.fanout), FAB_FANOUT_MAX},
    {"host-timeout", 1, take_host_timeout, AT(settings.host_timeout), 0},
    {"help h", 0, take_switch, AT(help), 0},
    {"version V", 0, take_switch, AT(version), 0},
    {"allow-run-as-root use-hwthread-cpus standalone display-map display-allocation", 0, ignore, 0,
     0},
    {"prefix rank-by", 1, ignore, 0, 0},
    {"mca gmca prtemca pmixmca omca", 2, ignore, 0, 0},
};

static const struct flag *find_flag(const char *spelling)
{
    char *wanted = fab_format(" %s ", spelling + (spelling[1] == '-' ? 2 : 1));
    for (char *at = wanted + 1; at[1]; at++)
        *at = *at == '_' ? '-' : *at == ' ' ? '_' : *at;
    const struct flag *found = NULL;
    for (size_t i = 0; !found && i < FAB_LENGTH(flags); i++) {
        char *names = fab_format(" %s ", flags[i].names);
        found = strstr(names, wanted) ? &flags[i] : NULL;
        free(names);
    }
    free(wanted);
    return found;
}

/* Takes a flag and its values from `*arguments`, which is just past it. */
static fab_status take_flag(struct use *use, char ***arguments)
{
    use->flag = find_flag(use->spelling);
    if (!use->flag)
        return fab_fail(FAB_ERR_ARGUMENT, "there is no option %.100s; see fabrun --help",
                        use->spelling);
    size_t needed = use->flag->values;
    if (needed == 0 && use->values[0])
        return fab_fail(FAB_ERR_ARGUMENT, "%s takes no value", use->spelling);
    for (size_t i = 0; i < needed; i++) {
        if (i == 1 && use->flag->take == take_variable && strchr(use->values[0], '='))
            break; /* -genv NAME=value */
        if (!use->values[i] && !**arguments)
            return fab_fail(FAB_ERR_ARGUMENT, "%s needs %s", use->spelling,
                            needed == 1 ? "a value" : "a name and a value");
        if (!use->values[i])
            use->values[i] = *(*arguments)++;
    }
    use->field = (char *)use->options + use->flag->offset;
    return use->flag->take(use);
}

fab_status fab_options_parse(char **arguments, struct fab_options *options)
{
    *options = (struct fab_options){
        .rsh = "ssh", .settings = {.kill_after = 3 * FAB_SECOND, .host_timeout = 60, .fanout = 32}};
    while (*arguments && **arguments == '-') {
        const char *argument = *arguments++;
        if (strcmp(argument, "--") == 0)
            break;
        size_t length = strcspn(argument, "=");
        char *spelling = fab_format("%.*s", (int)length, argument);
        struct use use = {.options = options, .spelling = spelling};
        use.values[0] = argument[length] ? argument + length + 1 : NULL;
        fab_status status = take_flag(&use, &arguments);
        free(spelling);
        FAB_TRY(status);
    }
    options->command = arguments;
    return FAB_OK;
}

void fab_options_print_help(void)
{
    fputs("Usage: fabrun [OPTION]... PROGRAM [ARGUMENT]...\n"
          "Starts the ranks of a parallel job, on this host or on many.\n"
          "\n"
          "Ranks and hosts:\n"
          "  -np N                   the number of ranks (default: one for each slot)\n"
          "  -N N                    the number of ranks on each host\n"
          "  --nnodes N              use the first N hosts only\n"
          "  --host LIST             hosts and slots: h1:8,h2:8 or node[01-16]:8\n"
          "  --hostfile FILE         the same, a host a line: h1 slots=8\n"
          "                          (default: the Slurm, PBS or LSF allocation, or this host)\n"
          "  --include LIST          keep only these hosts and slots: h1:0,1@h2\n"
          "  --exclude LIST          leave these out\n"
          "  --map-by HOW            slot (the default), node, or ppr:N:node\n"
          "  --oversubscribe         allow more ranks than slots\n"
          "  --dry-run               print each rank's host, and start nothing\n"
          "\n"
          "What ranks get:\n"
          "  -x NAME[=VALUE]         set a variable, or pass on the caller's\n"
          "  --wdir DIRECTORY        where ranks start (default: the caller's directory)\n"
          "  --bind-to WHAT          auto (the default), none, hwthread, core, l3cache,\n"
          "                          numa or socket\n"
          "  --report-bindings       print each rank's processors\n"
          "  --topology FILE[,FILE]  a host file, a fabric file or both; see fabtopo(1)\n"
          "  --aggregators LIST      run fabagg(1) on these hosts, to reduce in the network\n"
          "  --tag-output            start each line of output with [RANK]\n"
          "\n"
          "Starting and ending:\n"
          "  --rsh COMMAND           reach hosts as `COMMAND host command` (default: ssh)\n"
          "  --fanout N              the most hosts that one host starts (default: 32)\n"
          "  --host-timeout SECONDS  give up on a silent host (default: 60)\n"
          "  --timeout SECONDS       end the job after this long\n"
          "  --kill-after SECONDS    from asking ranks to end to SIGKILL (default: 3)\n"
          "  --keep-going            leave the others running when a rank or host is lost\n"
          "  --max-restarts N        start a failed job again, without its failed hosts\n"
          "\n"
          "  -h, --help              print this text\n"
          "  -V, --version           print the version\n"
          "\n"
          "The usual flags of mpirun, mpiexec and torchrun work too. The exit status is that\n"
          "of the first rank to fail. See fabrun(1).\n",
          stdout);
}
