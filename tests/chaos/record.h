/* What a trial's job has printed, and whether that is right. */
#ifndef FAB_TESTS_CHAOS_RECORD_H
#define FAB_TESTS_CHAOS_RECORD_H

#include "tests/chaos/trial.h"

enum { ROUNDS_MAX = 8, LINE_MAX_BYTES = 1024 };

struct record {
    const struct trial *trial;
    struct rank_record {
        char causes[ROUNDS_MAX][LINE_MAX_BYTES];
        int sizes[ROUNDS_MAX];
        unsigned members; /* of the last round, if it succeeded */
        bool ended, ended_well;
    } ranks[RANKS_MAX];
    long stopped_pid;
    bool wants_cut, launcher_names_victim, has_stray_failure;
    int64_t struck_at, heard_at; /* the first fault, and the last rank to hear of it */
};

void record_add(struct record *record, const char *line);

bool record_survivors_have_ended(const struct record *record);

/* NULL if all is well. */
const char *record_find_fault(const struct record *record);

#endif
