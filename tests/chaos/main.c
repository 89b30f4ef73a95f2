/* The chaos run: jobs under `fabrun --keep-going` that each meet one random fault.
 *
 *   chaos [--seed N] [--first N] [--trials N] [--faults kill,stop,mismatch,cut] [--timeout SECONDS]
 *         [--hosts N] [--switch PROGRAM]
 *
 * --hosts uses h1, h2, ... of the lab in $LAB. `PROGRAM HOST dark|down|up` cuts a host off and puts
 * it back. --timeout is FABCOLL_TIMEOUT where a rank is stopped. Each trial takes its links from
 * its seed, unless FABCOLL_TRANSPORT is set. */
#include "tests/chaos/record.h"

#include "base/clock.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A job has hung after so many time-outs. */
enum { TIMEOUTS_TO_HANG = 20 };

static struct {
    uint64_t seed, first, trials;
    int hosts;
    unsigned faults;
    const char *timeout, *switch_program;
    bool is_rank;
} options = {.seed = 1, .trials = 10, .hosts = 1, .faults = (1 << CUT) - 1, .timeout = "3"};

static unsigned parse_faults(const char *list)
{
    unsigned faults = 0;
    for (int fault = 0; fault < FAULTS; fault++)
        faults |= (unsigned)(strstr(list, fault_names[fault]) != NULL) << fault;
    return faults;
}

static void parse(int argc, char **argv)
{
    static const struct option flags[] = {
        {"seed", 1, NULL, 's'},   {"first", 1, NULL, 'f'},   {"trials", 1, NULL, 'n'},
        {"faults", 1, NULL, 'F'}, {"timeout", 1, NULL, 't'}, {"hosts", 1, NULL, 'h'},
        {"switch", 1, NULL, 'w'}, {"rank", 0, NULL, 'r'},    {0}};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        uint64_t number = optarg ? strtoull(optarg, NULL, 10) : 0;
        options.seed = flag == 's' ? number : options.seed;
        options.first = flag == 'f' ? number : options.first;
        options.trials = flag == 'n' ? number : options.trials;
        options.hosts = flag == 'h' ? (int)number : options.hosts;
        options.faults = flag == 'F' && optarg ? parse_faults(optarg) : options.faults;
        options.timeout = flag == 't' ? optarg : options.timeout;
        options.switch_program = flag == 'w' ? optarg : options.switch_program;
        options.is_rank |= flag == 'r';
        CHECK(flag != '?');
    }
    CHECK(options.faults != 0 && options.hosts >= 1 && options.hosts <= RANKS_MAX);
    CHECK(options.is_rank || options.hosts == 1 || getenv("LAB"));
    if (!options.is_rank && options.faults >> CUT & 1 &&
        !(options.switch_program && options.hosts >= 4))
        FAIL("cuts need --switch, and 4 hosts for the survivors to be a majority");
}

__attribute__((format(printf, 1, 2))) static FILE *start_command(const char *format, ...)
{
    char command[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);
    FILE *output = popen(command, "r");
    CHECK(output);
    return output;
}

static void set_port(const struct trial *trial, const char *state)
{
    CHECK(pclose(start_command("\"$CHAOS_SWITCH\" h%d %s", 1 + trial_host_of(trial, trial->victim),
                               state)) == 0);
}

/* It may have ended already, with the job. */
static void resume(const struct trial *trial, long pid)
{
    char place[32] = "";
    if (trial->hosts > 1)
        snprintf(place, sizeof place, "\"$LAB/on\" h%d", 1 + trial_host_of(trial, trial->victim));
    pclose(start_command("%s kill -CONT %ld 2>/dev/null", place, pid));
}

static FILE *start_job(const struct trial *trial, uint64_t index)
{
    char hosts[256] = "", faults[64] = "";
    for (int host = 0, at = 0; host < trial->hosts && trial->hosts > 1; host++)
        at += snprintf(hosts + at, sizeof hosts - at, "%sh%d:%d",
                       host ? "," : "--rsh \"$LAB/on\" --host ", host + 1,
                       trial->ranks / trial->hosts);
    for (int fault = 0, at = 0; fault < FAULTS; fault++)
        if (options.faults >> fault & 1)
            at += snprintf(faults + at, sizeof faults - at, "%s,", fault_names[fault]);
    return start_command(
        "FABCOLL_TRANSPORT=${FABCOLL_TRANSPORT:-%s} FABCOLL_TIMEOUT=%s fabrun --keep-going "
        "--timeout %g -np %d %s \"$CHAOS_PROGRAM\" --rank --seed %" PRIu64 " --first %" PRIu64
        " --hosts %d --faults %s </dev/null 2>&1",
        trial->shares_memory ? "shm,tcp" : "tcp", trial->fault == STOP ? "$CHAOS_TIMEOUT" : "600",
        TIMEOUTS_TO_HANG * strtod(options.timeout, NULL), trial->ranks, hosts, options.seed, index,
        trial->hosts, faults);
}

/* Returns NULL, or what went wrong. */
static const char *run_job(struct record *record, uint64_t index, FILE *log)
{
    const struct trial *trial = record->trial;
    bool cut = trial->fault == CUT && trial->moment == IN_START, resumed = false, hung = false;
    if (cut)
        set_port(trial, "dark");
    FILE *job = start_job(trial, index);
    for (char line[LINE_MAX_BYTES]; fgets(line, sizeof line, job);) {
        fputs(line, log);
        record_add(record, line);
        hung |= strstr(line, "fabrun: the job timed out") != NULL;
        if (record->wants_cut && !cut) {
            set_port(trial, trial->variant % 2 ? "dark" : "down");
            record->struck_at = fab_clock_now(); /* on busy cores the switch takes seconds */
            cut = true;
        }
        if (record->stopped_pid && !resumed && record_survivors_have_ended(record)) {
            resume(trial, record->stopped_pid);
            resumed = true;
        }
    }
    pclose(job);
    if (cut)
        set_port(trial, "up");
    return hung ? "the job hung" : record_find_fault(record);
}

static struct trial draw(uint64_t index)
{
    return trial_draw(options.seed << 32 | index, options.hosts, options.faults);
}

static bool run_trial(uint64_t index)
{
    static struct record record;
    struct trial trial = draw(index);
    record = (struct record){.trial = &trial};
    char description[128], *output = NULL;
    size_t bytes;
    FILE *log = open_memstream(&output, &bytes);
    CHECK(log);
    const char *fault = run_job(&record, index, log);
    fclose(log);

    trial_describe(&trial, description, sizeof description);
    printf("trial %" PRIu64 ": %s: %s", index, description, fault ? fault : "passed");
    if (!fault && trial.moment == IN_CALL)
        printf(", all heard in %.3f s", (double)(record.heard_at - record.struck_at) / FAB_SECOND);
    printf("\n%s", fault ? output : "");
    fflush(stdout);
    free(output);
    return !fault;
}

int main(int argc, char **argv)
{
    parse(argc, argv);
    if (options.is_rank) {
        struct trial trial = draw(options.first);
        return trial_play(&trial);
    }

    /* Through variables, the shell takes these as they are. */
    char *program = realpath("/proc/self/exe", NULL);
    CHECK(program);
    setenv("CHAOS_PROGRAM", program, true);
    setenv("CHAOS_SWITCH", options.switch_program ? options.switch_program : "", true);
    setenv("CHAOS_TIMEOUT", options.timeout, true);
    free(program);

    uint64_t passed = 0;
    for (uint64_t index = options.first; index < options.first + options.trials; index++)
        passed += run_trial(index);
    printf("passed %" PRIu64 " of %" PRIu64 " trials with --seed %" PRIu64 "\n", passed,
           options.trials, options.seed);
    return passed != options.trials;
}
