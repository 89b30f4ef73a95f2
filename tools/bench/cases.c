#include "tools/bench/cases.h"

#include "base/integer.h"
#include "tools/bench/job.h"
#include "tools/bench/values.h"

#include <stdlib.h>
#include <unistd.h>

/* Where a buffer has a block for each of many ranks, the default sizes stop at this total. */
#define DEFAULT_MOST_TOTAL (256 * FAB_MIB)

static bool has(uint32_t set, int member)
{
    return set >> member & 1;
}

/* Why there can be no such case, or NULL. */
static const char *objection(const struct bench_options *options, const struct bench_case *what)
{
    const struct bench_collective *collective = what->collective;
    if (options->tune && (collective->uneven || collective->listen))
        return "sendrecv and the uneven (v) forms cannot be tuned";
    if (what->in_place && collective->listen)
        return "sendrecv cannot work in place";
    if (!bench_collective_reduces(collective))
        return NULL;
    if (what->op >= FAB_LAND && bench_dtype_is_float(what->dtype))
        return "the logical and bitwise operations need an integer type, such as --type i32";
    if (what->op == FAB_AVG && collective->source != BENCH_REDUCE_ALL)
        return "scan and exscan do not take avg";
    return NULL;
}

/* The kernel would grant the memory, and then kill something when it was touched. */
static void require_memory(const struct bench_case *what)
{
    double gib = 1 << 30, needed = bench_case_memory(what) * bench_job.neighbours;
    double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > present)
        bench_fail(BENCH_EXIT_USAGE,
                   "%s of %zu bytes needs %.1f GiB of memory on this host, which has %.1f GiB",
                   what->collective->name, what->count * fab_dtype_size(what->dtype), needed / gib,
                   present / gib);
}

static void append(struct bench_cases *cases, const struct bench_case *what)
{
    require_memory(what);
    cases->all = reallocarray(cases->all, cases->length + 1, sizeof *what);
    if (!cases->all)
        bench_fail(BENCH_EXIT_FAILURE, "there is no memory for the list of cases");
    cases->all[cases->length++] = *what;
}

/* Sizes are rounded down to whole elements, but to at least one. */
static void append_sizes(struct bench_cases *cases, const struct bench_options *options,
                         struct bench_case what)
{
    size_t element = fab_dtype_size(what.dtype), most = options->most_bytes, previous = SIZE_MAX;
    if (!options->sizes_given)
        most = fab_min(most, DEFAULT_MOST_TOTAL /
                                 bench_collective_blocks(what.collective, bench_job.ranks));
    for (size_t bytes = options->least_bytes; bytes <= most;) {
        what.count = fab_max(bytes / element, bytes > 0);
        if (what.count != previous)
            append(cases, &what);
        previous = what.count;
        if (__builtin_mul_overflow(bytes, options->factor, &bytes))
            break;
        bytes = fab_max(bytes, 1);
    }
}

struct bench_cases bench_cases_list(const struct bench_options *options)
{
    struct bench_cases cases = {0};
    struct bench_case what = options->shared;
    const char *reason = "";
    if (what.root >= bench_job.ranks)
        bench_fail(BENCH_EXIT_USAGE, "--root is %d, but the last rank is %d", what.root,
                   bench_job.ranks - 1);

    for (int index = 0; (what.collective = bench_collective_at(index)); index++) {
        if (options->collectives && !has(options->collectives, index))
            continue;
        if (!bench_collective_has_data(what.collective)) {
            append(&cases, &what);
            continue;
        }
        uint32_t ops = bench_collective_reduces(what.collective) ? options->ops : 1U << FAB_SUM;
        for (uint32_t types = options->dtypes; types; types &= types - 1) {
            for (uint32_t left = ops; left; left &= left - 1) {
                what.dtype = (fab_dtype)__builtin_ctz(types);
                what.op = (fab_op)__builtin_ctz(left);
                const char *problem = objection(options, &what);
                if (problem)
                    reason = problem;
                else
                    append_sizes(&cases, options, what);
            }
        }
    }
    if (cases.length == 0)
        bench_fail(BENCH_EXIT_USAGE, "%s", reason);
    return cases;
}
