/* The part of the start-up target that alters the cards, and the bulletin that rank 0 sends. */
#ifndef FAB_TESTS_FUZZ_ROSTER_H
#define FAB_TESTS_FUZZ_ROSTER_H

#include "tests/fuzz/fuzz.h"

void roster_agree(bool leading);

/* Takes the first byte of the inputs for each side. */
void roster_samples(int leading, int following);

#endif
