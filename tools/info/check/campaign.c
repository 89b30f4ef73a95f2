#include "tools/info/check/campaign.h"

#include "tools/common/command.h"
#include "tools/info/check/trial.h"

#include <stdio.h>
#include <stdlib.h>

/* A link that has lost half its lanes, or a generation, must fall clearly below this. */
#define SLOW_SHARE 0.7

enum { SLOW_ATTEMPTS = 3, ROUNDS_MAX = 12 };

/* By host. */
struct standing {
    int broken_pairs;
    bool met_cleared; /* it has a pair with a host that is cleared */
    int partner;      /* in this round, or -1 */
};

struct campaign {
    const struct check_crowd *crowd;
    int timeout;
};

static void add_pair(struct check_rail *rail, int a, int b)
{
    rail->pairs[rail->pair_count++] = (struct check_pair){.hosts = {a < b ? a : b, a < b ? b : a}};
}

/* Every other pair comes first, so that two rounds take them all, or three for an odd number. */
static void pair_neighbours(struct check_rail *rail, int hosts)
{
    int *members = tool_allocate(hosts, sizeof *members), count = 0;
    for (int host = 0; host < hosts; host++)
        if (check_rail_reaches(rail, host))
            members[count++] = host;
    rail->pairs = tool_allocate(2 * (size_t)count, sizeof *rail->pairs);
    int pairs = count > 2 ? count : count - 1;
    for (int parity = 0; parity < 2; parity++)
        for (int i = parity; i < pairs; i += 2)
            add_pair(rail, members[i], members[(i + 1) % count]);
    free(members);
}

static void take_outcomes(struct check_pair *pair, const struct check_outcome *outcomes)
{
    const struct check_outcome *a = &outcomes[pair->hosts[0]], *b = &outcomes[pair->hosts[1]];
    pair->attempts++;
    if (!a->works || !b->works) {
        snprintf(pair->error, sizeof pair->error, "%s", *a->error ? a->error : b->error);
        return;
    }
    pair->latency = pair->works && pair->latency < a->latency ? pair->latency : a->latency;
    pair->rates[0] = pair->rates[0] > b->rate ? pair->rates[0] : b->rate;
    pair->rates[1] = pair->rates[1] > a->rate ? pair->rates[1] : a->rate;
    pair->works = true;
}

/* A broken pair costs a time-out, so it tries again only if nothing else confirms it. */
static bool is_due(const struct check_rail *rail, const struct check_pair *pair,
                   const struct standing *standings, bool judging)
{
    if (pair->attempts == 0)
        return true;
    if (!judging || check_pair_is_good(rail, pair))
        return false;
    return pair->works ? pair->attempts < SLOW_ATTEMPTS
                       : pair->attempts < 2 && standings[pair->hosts[0]].broken_pairs < 2 &&
                             standings[pair->hosts[1]].broken_pairs < 2;
}

static void assess(struct check_rail *rail, int hosts, struct standing *standings, bool judging)
{
    bool *cleared = check_rail_cleared(rail, hosts);
    for (int host = 0; host < hosts; host++)
        standings[host] = (struct standing){.partner = -1};
    for (const struct check_pair *pair = rail->pairs; pair < rail->pairs + rail->pair_count;
         pair++) {
        for (int end = 0; end < 2; end++) {
            standings[pair->hosts[end]].broken_pairs += pair->attempts > 0 && !pair->works;
            standings[pair->hosts[end]].met_cleared |= cleared[pair->hosts[!end]];
        }
    }
    for (int host = 0, helper = 0; judging && host < hosts; host++) {
        if (!check_rail_reaches(rail, host) || cleared[host] || standings[host].met_cleared)
            continue;
        for (int tries = 0; tries < hosts && !cleared[helper]; tries++)
            helper = (helper + 1) % hosts;
        if (cleared[helper])
            add_pair(rail, host, helper);
        helper = (helper + 1) % hosts;
    }
    free(cleared);
}

/* Returns whether there was anything to test. */
static bool run_round(const struct campaign *campaign, struct check_rail *rail, bool judging)
{
    const struct check_crowd *crowd = campaign->crowd;
    struct standing *standings = tool_allocate(crowd->host_count, sizeof *standings);
    struct check_outcome *outcomes = tool_allocate(crowd->host_count, sizeof *outcomes);
    assess(rail, crowd->host_count, standings, judging);

    struct check_pair *end = rail->pairs + rail->pair_count;
    bool any = false;
    for (const struct check_pair *pair = rail->pairs; pair < end; pair++) {
        struct standing *a = &standings[pair->hosts[0]], *b = &standings[pair->hosts[1]];
        if (a->partner < 0 && b->partner < 0 && is_due(rail, pair, standings, judging)) {
            a->partner = pair->hosts[1];
            b->partner = pair->hosts[0];
            any = true;
        }
    }
    if (any)
        check_trial_run(crowd, rail, crowd->own_host < 0 ? -1 : standings[crowd->own_host].partner,
                        campaign->timeout, outcomes);
    for (struct check_pair *pair = rail->pairs; pair < end; pair++)
        if (standings[pair->hosts[0]].partner == pair->hosts[1])
            take_outcomes(pair, outcomes);
    free(outcomes);
    free(standings);
    return any;
}

static int descending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

/* The median of the pairs that are near the best. One slow host can spoil most pairs of a few. */
static double usual_rate(const struct check_rails *rails, int transport, int hosts)
{
    double *rates = tool_allocate((size_t)rails->count * hosts, sizeof *rates);
    size_t count = 0, near = 0;
    for (const struct check_rail *rail = rails->list; rail < rails->list + rails->count; rail++)
        for (int i = 0; rail->transport == transport && i < rail->pair_count; i++)
            rates[count++] = check_pair_rate(&rail->pairs[i]);
    qsort(rates, count, sizeof *rates, descending);
    while (near < count && rates[near] >= SLOW_SHARE * rates[0])
        near++;
    double usual = rates[near / 2];
    free(rates);
    return usual;
}

void check_campaign_run(const struct check_crowd *crowd, struct check_rails *rails,
                        double least_rate, int timeout)
{
    struct campaign campaign = {crowd, timeout};
    struct check_rail *end = rails->list + rails->count;
    for (struct check_rail *rail = rails->list; rail < end; rail++) {
        pair_neighbours(rail, crowd->host_count);
        while (run_round(&campaign, rail, false))
            continue;
    }
    for (struct check_rail *rail = rails->list; rail < end; rail++) {
        rail->usual_rate = usual_rate(rails, rail->transport, crowd->host_count);
        rail->least_rate = least_rate > 0 ? least_rate : SLOW_SHARE * rail->usual_rate;
    }
    for (struct check_rail *rail = rails->list; rail < end; rail++)
        for (int round = 0; round < ROUNDS_MAX && run_round(&campaign, rail, true); round++)
            continue;
}
