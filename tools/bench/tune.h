/* `fabbench tune`: races the algorithms at each size, and writes down the winners. */
#ifndef FAB_TOOLS_BENCH_TUNE_H
#define FAB_TOOLS_BENCH_TUNE_H

#include "tools/bench/options.h"

/* Joins the job itself, because it must set aside some of the user's settings. */
void bench_tune(const struct bench_options *options);

#endif
