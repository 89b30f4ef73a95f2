/* Trying a fault at every point where it can strike. */
#ifndef FAB_TESTS_FAKE_SWEEP_H
#define FAB_TESTS_FAKE_SWEEP_H

#include "tests/fake/scenario.h"

/* Calls `step` with 0, `stride`, twice that and so on, several at once, until it returns false
 * because its number is past the end. Returns how far it got. Under a sanitizer the stride is
 * longer, and with --thorough it is 1. */
int sweep(bool (*step)(int number, const void *context), const void *context, int stride);

#endif
