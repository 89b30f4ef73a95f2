#include "tools/bench/options.h"

#include "base/integer.h"
#include "base/text.h"
#include "tools/bench/job.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define refuse(...) bench_fail(BENCH_EXIT_USAGE, __VA_ARGS__)

static const char usage[] =
    "usage: fabbench COLLECTIVES [OPTION...]\n"
    "       fabbench tune [COLLECTIVES] [-o FILE] [OPTION...]\n"
    "Times collectives, or finds the quickest algorithm for each size. Start it with fabrun:\n"
    "  fabrun -np 8 fabbench allreduce -m 8:64M --check\n"
    "\n"
    "  -m, --sizes MIN:MAX   bytes in one rank's block, or just one size (8:16M)\n"
    "  -f, --factor N        multiply the size by N each step (2; for tune, 4)\n"
    "  -d, --type TYPES      element types (f32)\n"
    "      --op OPERATIONS   reductions (sum)\n"
    "  -r, --root RANK       the root, for collectives that have one (0)\n"
    "  -t, --time SECONDS    about how long to time each size (0.2)\n"
    "  -i, --iterations N    time N calls, however long they take\n"
    "  -x, --warmup N        further untimed calls before them (0)\n"
    "  -a, --algo NAME       use this algorithm where the collective has it\n"
    "      --in-place        send and receive in one buffer\n"
    "      --nonblocking     start each call, then wait for it\n"
    "      --persistent      prepare one request, then start it again and again\n"
    "      --reproducible    ask for the same bits whatever the algorithm\n"
    "      --overlap         also measure how much of a call computing can hide;\n"
    "                        set FABCOLL_PROGRESS_THREAD=1 for it to be much\n"
    "  -c, --check           compare every element with the right answer\n"
    "      --json            print one JSON document, not a table\n"
    "  -o, --output FILE     where tune writes ($FABCOLL_TUNING, or else fabcoll.tuning)\n"
    "  -h, --help            show this\n"
    "  -V, --version         show the version\n"
    "\n"
    "COLLECTIVES, TYPES and OPERATIONS are names with commas between, or `all`.\n";

enum { OP = 256, IN_PLACE, NONBLOCKING, PERSISTENT, REPRODUCIBLE, OVERLAP, JSON };

/* The leading '-' hands over operands in their place, and the ':' tells a missing value apart. */
static const char letters[] = "-:m:f:d:r:t:i:x:a:co:hV";
static const struct option flags[] = {
    {"sizes", required_argument, NULL, 'm'},
    {"factor", required_argument, NULL, 'f'},
    {"type", required_argument, NULL, 'd'},
    {"op", required_argument, NULL, OP},
    {"root", required_argument, NULL, 'r'},
    {"time", required_argument, NULL, 't'},
    {"iterations", required_argument, NULL, 'i'},
    {"warmup", required_argument, NULL, 'x'},
    {"algo", required_argument, NULL, 'a'},
    {"in-place", no_argument, NULL, IN_PLACE},
    {"nonblocking", no_argument, NULL, NONBLOCKING},
    {"persistent", no_argument, NULL, PERSISTENT},
    {"reproducible", no_argument, NULL, REPRODUCIBLE},
    {"overlap", no_argument, NULL, OVERLAP},
    {"check", no_argument, NULL, 'c'},
    {"json", no_argument, NULL, JSON},
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

/* ---- Names ---- */

struct vocabulary {
    const char *kind;
    const char *(*name_at)(int index);
};

static const char *collective_name(int index)
{
    return bench_collective_at(index) ? bench_collective_at(index)->name : NULL;
}

static const char *dtype_name(int index)
{
    return fab_dtype_name((fab_dtype)index);
}

static const char *op_name(int index)
{
    return index <= FAB_BXOR ? fab_op_name((fab_op)index) : NULL;
}

static const char *algorithm_name(int index)
{
    return index == 0 ? "auto" : fab_algorithm_name(index - 1);
}

static const struct vocabulary collectives = {"collective", collective_name};
static const struct vocabulary dtypes = {"type", dtype_name};
static const struct vocabulary ops = {"operation", op_name};
static const struct vocabulary algorithms = {"algorithm", algorithm_name};

static const char *list_names(const struct vocabulary *words)
{
    static char list[FAB_SENTENCE_MAX];
    size_t used = 0;
    for (int i = 0; words->name_at(i) && used < sizeof list; i++)
        used += snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", words->name_at(i));
    return list;
}

/* Other tools spell it all_reduce, AllReduce or reduce-scatter. */
static bool is_spelling_of(const char *typed, const char *name)
{
    for (;; typed++, name++) {
        typed += strspn(typed, "-_");
        name += strspn(name, "-_");
        if (strncasecmp(typed, name, 1) != 0)
            return false;
        if (*name == '\0')
            return true;
    }
}

static int parse_name(const struct vocabulary *words, const char *text)
{
    for (int i = 0; words->name_at(i); i++)
        if (is_spelling_of(text, words->name_at(i)))
            return i;
    refuse("there is no %s named \"%.100s\"; choose from %s", words->kind, text, list_names(words));
}

static uint32_t parse_names(const struct vocabulary *words, char *text)
{
    uint32_t set = 0;
    for (char *name; (name = strsep(&text, ","));) {
        name = fab_text_trim(name);
        if (strcasecmp(name, "all") != 0)
            set |= 1U << parse_name(words, name);
        else
            for (int i = 0; words->name_at(i); i++)
                set |= 1U << i;
    }
    return set;
}

/* ---- Values ---- */

static const char *flag_name(int key)
{
    const struct option *flag = flags;
    while (flag->name && flag->val != key)
        flag++;
    return flag->name;
}

static uint64_t parse_count(int key, const char *text, uint64_t least, uint64_t most)
{
    uint64_t value;
    if (!fab_text_to_count(text, most, &value) || value < least)
        refuse("--%s is \"%.100s\", but must be a whole number from %" PRIu64 " to %" PRIu64,
               flag_name(key), text, least, most);
    return value;
}

static uint64_t parse_bytes(char *text)
{
    uint64_t bytes;
    if (!fab_text_to_bytes(fab_text_trim(text), &bytes))
        refuse("\"%.100s\" is not a size; write -m MIN:MAX, as in -m 8:64M", text);
    return bytes;
}

static void parse_sizes(struct bench_options *options, char *text)
{
    char *least = strsep(&text, ":");
    options->least_bytes = parse_bytes(least);
    options->most_bytes = text ? parse_bytes(text) : options->least_bytes;
    options->sizes_given = true;
    if (options->least_bytes > options->most_bytes)
        refuse("the smallest size, %s, is above the largest, %s", least, text);
}

static void set_mode(struct bench_options *options, enum bench_mode mode)
{
    if (options->shared.mode != BENCH_BLOCKING && options->shared.mode != mode)
        refuse("--nonblocking and --persistent cannot go together");
    options->shared.mode = mode;
}

static _Noreturn void answer(int key)
{
    if (bench_job.rank == 0 && key == 'V')
        printf("fabbench %s\n", fab_version());
    if (bench_job.rank == 0 && key == 'h') {
        const struct vocabulary *const all[] = {&collectives, &dtypes, &ops, &algorithms};
        fputs(usage, stdout);
        for (size_t i = 0; i < FAB_LENGTH(all); i++)
            printf("  %ss: %s\n", all[i]->kind, list_names(all[i]));
    }
    exit(0);
}

static void apply(struct bench_options *options, int key, char *value)
{
    switch (key) {
    case 1:
        if (!options->tune && !options->collectives && strcasecmp(value, "tune") == 0)
            options->tune = true;
        else
            options->collectives |= parse_names(&collectives, value);
        break;
    case 'm':
        parse_sizes(options, value);
        break;
    case 'f':
        options->factor = parse_count(key, value, 2, FAB_MIB);
        break;
    case 'd':
        options->dtypes = parse_names(&dtypes, value);
        break;
    case OP:
        options->ops = parse_names(&ops, value);
        break;
    case 'r':
        options->shared.root = (int)parse_count(key, value, 0, INT32_MAX);
        break;
    case 't':
        if (!fab_text_to_seconds(value, &options->seconds) || options->seconds <= 0 ||
            options->seconds > 86400)
            refuse("--time is \"%.100s\", but must be seconds, above 0 and up to a day", value);
        break;
    case 'i':
        options->iterations = parse_count(key, value, 1, INT32_MAX);
        break;
    case 'x':
        options->warmup = parse_count(key, value, 0, INT32_MAX);
        break;
    case 'a':
        options->shared.algorithm = algorithm_name(parse_name(&algorithms, value));
        break;
    case 'o':
        options->output = value;
        break;
    case NONBLOCKING:
    case PERSISTENT:
        set_mode(options, key == PERSISTENT ? BENCH_PERSISTENT : BENCH_NONBLOCKING);
        break;
    case 'h':
    case 'V':
        answer(key);
    default:
        options->shared.in_place |= key == IN_PLACE;
        options->shared.reproducible |= key == REPRODUCIBLE;
        options->overlap |= key == OVERLAP;
        options->check |= key == 'c';
        options->json |= key == JSON;
    }
}

static bool suits_tune(int key)
{
    return key != 'a' && key != 'c' && key != JSON && key != OVERLAP && key != REPRODUCIBLE;
}

void bench_options_parse(struct bench_options *options, int argc, char **argv)
{
    *options = (struct bench_options){.dtypes = 1U << FAB_F32,
                                      .ops = 1U << FAB_SUM,
                                      .least_bytes = 8,
                                      .most_bytes = 16 * FAB_MIB,
                                      .seconds = 0.2};
    const char *not_for_tune = NULL;
    for (int key, at = 1; (key = getopt_long(argc, argv, letters, flags, NULL)) != -1;
         at = optind) {
        if (key == '?')
            refuse("\"%.100s\" is not an option; see fabbench --help", argv[at]);
        if (key == ':')
            refuse("%s needs a value", argv[at]);
        not_for_tune = suits_tune(key) ? not_for_tune : flag_name(key);
        apply(options, key, optarg);
    }
    for (; optind < argc; optind++)
        apply(options, 1, argv[optind]);

    if (!options->tune && !options->collectives)
        refuse("name a collective, as in `fabbench allreduce`, or see fabbench --help");
    if (!options->tune && options->output)
        refuse("-o names the file that tune writes; to choose an operation, use --op");
    if (options->tune && not_for_tune)
        refuse("tune does not take --%s", not_for_tune);
    if (options->tune &&
        !(fab_is_power_of_two(options->dtypes) && fab_is_power_of_two(options->ops)))
        refuse("tune takes one type and one operation");

    if (options->factor == 0)
        options->factor = options->tune ? 4 : 2;
    if (options->overlap && options->shared.mode == BENCH_BLOCKING)
        options->shared.mode = BENCH_NONBLOCKING;
}
