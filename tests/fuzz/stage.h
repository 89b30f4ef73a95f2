/* What the targets of the network share: time that passes only when asked to, proofs that anyone
 * can give, and no way to reach a real address. local.mk has the wrapping. */
#ifndef FAB_TESTS_FUZZ_STAGE_H
#define FAB_TESTS_FUZZ_STAGE_H

#include "tests/fuzz/fuzz.h"

#include "base/clock.h"

void stage_reset_clock(void);

/* Fails a run that waits for ever. */
void stage_pass_time(int64_t nanoseconds);

/* Gives the product's end of a new connection. */
int stage_connect(int *own_end);

#endif
