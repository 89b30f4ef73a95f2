/* What tells fabrun where to run: hostfiles, ranges, schedulers' variables and the command line. */
#include "tests/fuzz/fuzz.h"

#include "launcher/hostfile.h"
#include "launcher/placement.h"

enum form { HOSTFILE, ALLOCATION, COMMAND_LINE, FORMS };

enum { ARGUMENTS_MAX = 16, RANKS_TO_PLACE = 4096 };

static const char *const variables[] = {"SLURM_JOB_NODELIST", "SLURM_TASKS_PER_NODE",
                                        "SLURM_JOB_CPUS_PER_NODE", "SLURM_NODELIST",
                                        "LSB_MCPU_HOSTS"};

WRAPPER(fab_say);
void __wrap_fab_say(const char *format, ...)
{
    fuzz_note("says %s", format);
}

static void place(const struct fab_options *options, const struct fab_hosts *hosts)
{
    int64_t slots = 0;
    for (int i = 0; i < hosts->count; i++) {
        const struct fab_host *host = hosts->items[i];
        /* It goes on a remote shell's command line. */
        fuzz_require(*host->name != '-' && !strpbrk(host->name, " \t\n;&|$`'\"\\<>()*?["));
        slots += fab_placement_slots(options, host);
    }
    struct fab_job job = {.settings = options->settings};
    if (slots > RANKS_TO_PLACE || options->ranks > RANKS_TO_PLACE ||
        !fuzz_accepts(fab_placement_make(options, hosts, &job)))
        return;
    fuzz_require(!options->ranks || job.size == options->ranks);
    for (size_t i = 0; i < fab_min(job.hosts.count, 8); i++)
        fuzz_note("%s:%d", job.logins.items[i], job.host_ranks[i]);
    fab_strings_clear(&job.hosts);
    fab_strings_clear(&job.logins);
    free(job.host_ranks);
    free(job.host_of_rank);
}

void fuzz_target(void)
{
    enum form form = fuzz_byte() % FORMS;
    char *arguments[ARGUMENTS_MAX + 1] = {0};
    for (size_t i = 0; i < FAB_LENGTH(variables); i++)
        setenv(variables[i], form == ALLOCATION ? fuzz_text() : "", true);
    unsetenv("PBS_NODEFILE");
    for (int i = 0; form == COMMAND_LINE && i < ARGUMENTS_MAX && fuzz_has_more(); i++)
        arguments[i] = fuzz_text();

    struct fab_options options;
    struct fab_hosts hosts = {0};
    bool parsed = fuzz_accepts(fab_options_parse(arguments, &options));
    fab_strings_clear(&options.hostfiles); /* no file but ours is opened */
    if (form == HOSTFILE)
        fab_strings_add(&options.hostfiles, fuzz_file());
    if (parsed && fuzz_accepts(fab_placement_find_hosts(&options, &hosts))) {
        fuzz_note("%d hosts", hosts.count);
        place(&options, &hosts);
    }
    fab_hosts_clear(&hosts);
    struct fab_strings *lists[] = {&options.hosts, &options.hostfiles, &options.topologies,
                                   &options.aggregators, &options.variables};
    for (size_t i = 0; i < FAB_LENGTH(lists); i++)
        fab_strings_clear(lists[i]);
}

static void hostfile(const char *text)
{
    fuzz_put_byte(HOSTFILE);
    fuzz_print(text);
}

/* `texts` has a '|' after each. */
static void put_texts(enum form form, const char *texts)
{
    fuzz_put_byte(form);
    for (; *texts; texts++)
        fuzz_put_byte(*texts == '|' ? '\0' : *texts);
}

static void limits(void)
{
    hostfile("");
    fuzz_repeat(16 * FAB_MIB / 32 + 1, "# a line of thirty-two bytes ..\n");
    fuzz_sample("a hostfile past its size", "larger than the limit of 16777216 bytes");

    hostfile("n[1-65536] user=");
    fuzz_repeat(FAB_MIB / 8, "username");
    fuzz_sample("a long user name for many hosts", "longer than the limit of 255 characters");

    put_texts(ALLOCATION, "||||fe80::1%");
    fuzz_repeat(100, "eth");
    fuzz_put_text(" 4");
    fuzz_sample("a long zone", "longer than the limit of 255 characters");

    hostfile("n");
    fuzz_repeat(17, "[1]");
    fuzz_sample("too many brackets", "limit of 16 pairs of brackets");

    hostfile("n[1000000000000000000]");
    fuzz_sample("a long number in a range", "numbers of up to 18 digits");

    hostfile("");
    fuzz_repeat(FAB_JOB_RANKS_MAX / 32 + 1, "n[1-32]\n");
    fuzz_sample("hosts that only repeat", "more often than the limit of 1048576 times");

    /* The inner range was read again, blanks and all, for each number of the outer. */
    put_texts(ALLOCATION, "a[1-20000]b[");
    fuzz_repeat(FAB_MIB / 4, "    \t   ");
    fuzz_put_text("1]");
    fuzz_sample("blanks in an inner range", "20000 hosts");
}

void fuzz_samples(void)
{
    hostfile("# two\nn1 slots=2 max_slots=4\r\nme@n2:3\n\nn1 1\nn3 user = you binding=x\n");
    fuzz_sample("a hostfile", "3 hosts\nn1:3\nme@n2:3\nyou@n3:1\n");
    hostfile("r[1-2]n[08, 10-11]:2, [2001:db8::1]:4, fe80::1%eth9\n");
    fuzz_sample("ranges and addresses", "r2n10:2\nr2n11:2\n2001:db8::1:4\nfe80::1%eth9:1\n");
    fuzz_put_byte(HOSTFILE);
    fuzz_put("\xff\xfen\0001\0\xa0\0002\0\r\0\n\0", 14);
    fuzz_sample("UTF-16", "n1:2\n");

    hostfile("\x1b[01;31m\x1b[Kn1\x1b[m\x1b[K slots=2\n");
    fuzz_sample("colour codes", "n1:2\n");

    put_texts(ALLOCATION, "n[1-3]|8(x2),7|");
    fuzz_sample("Slurm", "n1:8\nn2:8\nn3:7\n");
    put_texts(ALLOCATION, "||||n1 4 n2 2|");
    fuzz_sample("LSF", "n1:4\nn2:2\n");

    put_texts(COMMAND_LINE, "-np|5|--host=n[1-3]:2|--include|n1:0,1@n3|--map-by|node:oversubscribe|"
                            "-x|A=b|--timeout|1.5m|program|");
    fuzz_sample("flags", "n1:3\nn3:2\n");
    put_texts(COMMAND_LINE, "-H|a,b,c|--exclude|b|--map-by|ppr:2:node|--bind-to|core|-genv|A|b|"
                            "--nnodes|1|--|");
    fuzz_sample("other launchers' flags", "3 hosts\na:2\n");
    limits();
}
