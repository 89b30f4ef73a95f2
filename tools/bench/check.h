/* Whether a call gives the right answer. */
#ifndef FAB_TOOLS_BENCH_CHECK_H
#define FAB_TOOLS_BENCH_CHECK_H

#include "tools/bench/trial.h"

/* Every rank makes the call once on fresh data, which differs from round to round, and compares
 * every element received. Returns how many were wrong in the whole job. The lowest rank that has
 * one describes its first. */
int64_t bench_check(struct bench_trial *trial, int round);

#endif
