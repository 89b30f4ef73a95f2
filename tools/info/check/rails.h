/* Which of the hosts' devices belong together, and what their tests have shown. */
#ifndef FAB_TOOLS_INFO_CHECK_RAILS_H
#define FAB_TOOLS_INFO_CHECK_RAILS_H

#include "tools/info/check/crowd.h"

enum { CHECK_RAILS_MAX = 64, CHECK_ERROR_BYTES = 200 };

/* The best of a pair's attempts. */
struct check_pair {
    int hosts[2];
    int attempts;
    bool works;
    double rates[2]; /* bits a second, into each host */
    double latency;  /* seconds, one way */
    char error[CHECK_ERROR_BYTES];
};

struct check_rail {
    int transport;
    int founder;                         /* the host that it was first seen on */
    const struct check_device **devices; /* by host; NULL where there is none */
    struct check_pair *pairs;
    int pair_count;
    double least_rate, usual_rate;
};

struct check_rails {
    struct check_rail list[CHECK_RAILS_MAX];
    int count;
};

void check_rails_find(const struct check_crowd *crowd, struct check_rails *rails);

static inline bool check_rail_reaches(const struct check_rail *rail, int host)
{
    return rail->devices[host] && rail->devices[host]->up;
}

static inline double check_pair_rate(const struct check_pair *pair)
{
    return pair->rates[0] < pair->rates[1] ? pair->rates[0] : pair->rates[1];
}

static inline bool check_pair_is_good(const struct check_rail *rail, const struct check_pair *pair)
{
    return pair->works && check_pair_rate(pair) >= rail->least_rate;
}

/* By host: whether any of its pairs is good, which clears its own link. The caller frees it. */
bool *check_rail_cleared(const struct check_rail *rail, int hosts);

#endif
