#include "tests/collectives/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void usage(const char *program)
{
    fprintf(stderr,
            "usage: %s [--seed S] [--first K] [--cases N] [--max-bytes B[K|M]]\n"
            "  --sweep            each collective at a few sizes, in place of random cases\n"
            "  --every-algorithm  a sweep that forces each algorithm in turn\n",
            program);
    exit(2);
}

static uint64_t parse_number(const char *program, const char *text)
{
    char *unit;
    uint64_t number = strtoull(text, &unit, 10);
    int shift = strcasecmp(unit, "K") == 0 ? 10 : strcasecmp(unit, "M") == 0 ? 20 : 0;
    if (unit == text || (*unit && !shift))
        usage(program);
    return number << shift;
}

struct options options_parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"seed", required_argument, NULL, 0},
        {"first", required_argument, NULL, 1},
        {"cases", required_argument, NULL, 2},
        {"max-bytes", required_argument, NULL, 3},
        {"sweep", no_argument, NULL, 's'},
        {"every-algorithm", no_argument, NULL, 'e'},
        {0},
    };
    struct options options = {argv[0], .seed = 1, .cases = UINT64_MAX, .max_bytes = 4 * MIB};
    uint64_t *numbers[] = {&options.seed, &options.first, &options.cases, &options.max_bytes};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == '?')
            usage(argv[0]);
        if ((size_t)option < LENGTH(numbers))
            *numbers[option] = parse_number(argv[0], optarg);
        options.every_algorithm |= option == 'e';
        options.sweep |= option == 'e' || option == 's';
    }
    if (optind < argc)
        usage(argv[0]);
    if (options.cases == UINT64_MAX && !options.sweep)
        options.cases = 100;
    return options;
}

uint64_t options_case_seed(const struct options *options, uint64_t index)
{
    uint64_t state = options->seed;
    state = random_bits(&state) ^ index;
    return random_bits(&state);
}

void options_blame(const struct options *options, fab_comm *world, uint64_t index,
                   const struct trial *trial)
{
    char description[256] = "between calls";
    if (trial)
        trial_describe(trial, description, sizeof description);
    const char *sweep = options->every_algorithm ? " --every-algorithm" : " --sweep";
    snprintf(failure_context, sizeof failure_context,
             "%s\nrepeat on %d ranks, placed and set as now: %s%s --seed %" PRIu64
             " --max-bytes %" PRIu64 " --first %" PRIu64 " --cases 1",
             description, fab_comm_size(world), options->program, options->sweep ? sweep : "",
             options->seed, options->max_bytes, index);
}
