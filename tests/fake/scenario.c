/* usage: scenario [--thorough] [NAME...] */
#include "tests/fake/scenario.h"

#include <stdarg.h>
#include <sys/wait.h>

enum { SCENARIOS_MAX = 200, SECONDS_MAX = 150, LOG_TAIL = 6000 };

static struct scenario {
    const char *name;
    void (*run)(void);
} scenarios[SCENARIOS_MAX];
static int scenario_count;

static char *log_text;
static size_t log_bytes;

bool thorough;

void scenario_add(const char *name, void (*run)(void))
{
    if (scenario_count == SCENARIOS_MAX)
        abort();
    scenarios[scenario_count++] = (struct scenario){name, run};
}

void scenario_fail(const char *file, int line, const char *format, ...)
{
    flockfile(stderr);
    fflush(stderr);
    printf("%s%s:%d: ", log_text + log_bytes - fab_min(log_bytes, LOG_TAIL), file, line);
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    puts("");
    const struct fake_host *host = fake_this_host();
    if (host)
        fake_describe(host, stdout);
    fflush(stdout);
    _exit(1);
}

void require_within(const char *file, int line, const char *name, double value, double least,
                    double most)
{
    if (!(value >= least && value <= most))
        scenario_fail(file, line, "%s is %g, not from %g to %g", name, value, least, most);
}

void require_words(const char *file, int line, const char *text, const char *words)
{
    if (!strstr(text, words))
        scenario_fail(file, line, "\"%s\" is not in \"%s\"", words, text);
}

bool was_logged(const char *words)
{
    flockfile(stderr);
    fflush(stderr);
    bool found = strstr(log_text, words);
    funlockfile(stderr);
    return found;
}

void close_fabric(struct fake_fabric *fabric)
{
    fake_fabric_audit(fabric);
    fake_enter(fabric->hosts);
    REQUIRE(!*fabric->violation);
    fake_enter(NULL);
    fake_fabric_free(fabric);
}

static bool passes(const struct scenario *scenario)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(thorough ? 0 : SECONDS_MAX);
        stderr = open_memstream(&log_text, &log_bytes);
        scenario->run();
        if (getenv("FABCOLL_LOG") && fflush(stderr) == 0)
            fputs(log_text, stdout);
        exit(0);
    }
    int status = 1;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        printf("# %s\n", strsignal(WTERMSIG(status)));
    return status == 0;
}

static const struct scenario *find(const char *name)
{
    for (int i = 0; i < scenario_count; i++)
        if (strcmp(scenarios[i].name, name) == 0)
            return &scenarios[i];
    fprintf(stderr, "there is no scenario named %s\n", name);
    exit(2);
}

int main(int argc, char **argv)
{
    thorough = argc > 1 && strcmp(argv[1], "--thorough") == 0;
    int named = argc - 1 - thorough, count = named ? named : scenario_count, failures = 0;
    printf("1..%d\n", count);
    for (int i = 0; i < count; i++) {
        const struct scenario *scenario = named ? find(argv[argc - named + i]) : &scenarios[i];
        int64_t start = fab_clock_now();
        bool passed = passes(scenario);
        failures += !passed;
        printf("%sok %d - %s (%.2f s)\n", passed ? "" : "not ", i + 1, scenario->name,
               (double)(fab_clock_now() - start) / FAB_SECOND);
    }
    return failures > 0;
}
