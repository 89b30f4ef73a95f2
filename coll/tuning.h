/* Tuning files: measured choices that take the place of the cost model's. */
#ifndef FAB_COLL_TUNING_H
#define FAB_COLL_TUNING_H

#include "coll/method.h"

struct fab_tuning_rule {
    enum fab_collective collective;
    int ranks, hosts;
    uint64_t from_bytes;
    const struct fab_algorithm *algorithm;
};

struct fab_tuning {
    struct fab_tuning_rule *rules;
    size_t rule_count;
    uint64_t digest; /* equal where the rules are, so that ranks can check that they agree */
};

/* An empty path gives no rules. Destroy `tuning` even after a failure. */
fab_status fab_tuning_load(struct fab_tuning *tuning, const char *path);
void fab_tuning_destroy(struct fab_tuning *tuning);

/* NULL if no rule speaks of `problem`. */
const struct fab_algorithm *fab_tuning_lookup(const struct fab_tuning *tuning,
                                              const struct fab_problem *problem);

#endif
