/* Makes the library's allocations and system calls fail, and keeps account of what it holds.
 *
 * The test links a copy of the library in which each call of NAME goes to faulty_NAME(). So
 * neither the test's own calls nor the fake device's are touched. */
#ifndef FAB_TESTS_HARDEN_FAULTS_H
#define FAB_TESTS_HARDEN_FAULTS_H

#include <stdbool.h>
#include <stdio.h>

struct fault {
    const char *call; /* NULL while none has struck */
    int error;
    void *callers[8];
    int caller_count;
};

/* Places are remembered across fork(), so that each of many runs strikes a new one. A place is a
 * call with its last few callers, or if `every_call`, with all and a count of its visits. */
void faults_begin_sweep(bool every_call);
/* The first call at a new place fails, on this thread or one that the library starts from it.
 * Sweeps with another `series` meet all places anew. If `lasting`, later calls that can fail with
 * the same error do so too. */
void faults_arm(int series, bool lasting);
struct fault faults_struck(void);
void faults_describe(FILE *file);

/* Prints the blocks, mappings and threads that the library has taken since the sweep began, and
 * still holds. Returns their number. */
int faults_list_leaks(FILE *file);

#endif
