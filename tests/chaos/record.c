#include "tests/chaos/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_survivor(const struct trial *trial, int rank)
{
    return !(trial_casualties(trial) >> rank & 1);
}

/* The first rank that the text names. */
static int culprit_in(const char *text)
{
    const char *name = strstr(text, "rank ");
    return name ? (int)strtol(name + strlen("rank "), NULL, 10) : NOBODY;
}

static void add_report(struct record *record, int rank, const char *word, int round,
                       const char *text)
{
    struct rank_record *own = &record->ranks[rank];
    long long number = strtoll(text, NULL, 10);
    if (strcmp(word, "cause") == 0)
        snprintf(own->causes[round], sizeof *own->causes, "%s", text);
    else if (strcmp(word, "size") == 0)
        own->sizes[round] = (int)number;
    else if (strcmp(word, "members") == 0)
        own->members = (unsigned)number;
    else if (strcmp(word, "pid") == 0)
        record->stopped_pid = (long)number;
    else if (strcmp(word, "cut") == 0)
        record->wants_cut = true;
    else if (strcmp(word, "strikes") == 0 && round == 0 && !record->struck_at)
        record->struck_at = number;
    else if (strcmp(word, "hears") == 0 && round == 0 && number > record->heard_at)
        record->heard_at = number;
    if (strcmp(word, "ends") == 0) {
        own->ended = true;
        own->ended_well = strncmp(text, "FAB_OK ", strlen("FAB_OK ")) == 0;
    }
}

void record_add(struct record *record, const char *line)
{
    char word[16], *rest;
    int length = 0;
    long rank = strtol(line, &rest, 10);
    if (rest != line && rank >= 0 && rank < RANKS_MAX &&
        sscanf(rest, "%15s%n", word, &length) == 1) {
        long round = strtol(rest + length, &rest, 10);
        if (round >= 0 && round < ROUNDS_MAX && *rest == ' ')
            add_report(record, (int)rank, word, (int)round, rest + 1);
        else
            record->has_stray_failure = true;
    } else if (strncmp(line, "fabrun: ", strlen("fabrun: ")) == 0) {
        record->launcher_names_victim |= culprit_in(line) == record->trial->victim;
        /* Ranks exit with 0, so any other end is a crash, a failed check or a sanitizer's find. */
        record->has_stray_failure |=
            (strstr(line, "exited with") || strstr(line, "by signal")) &&
            !strstr(line, "status 0") &&
            (is_survivor(record->trial, culprit_in(line)) || !strstr(line, "signal 9"));
    }
}

bool record_survivors_have_ended(const struct record *record)
{
    for (int rank = 0; rank < record->trial->ranks; rank++)
        if (is_survivor(record->trial, rank) && !record->ranks[rank].ended)
            return false;
    return true;
}

static bool is_right(const struct trial *trial, int round, const char *cause)
{
    static const char *const statuses[] = {"FAB_ERR_PEER", "FAB_ERR_TIMEOUT", "FAB_ERR_MISMATCH",
                                           "FAB_ERR_PEER"};
    int culprit = culprit_in(cause);
    if (round == 0 && trial->moment == IN_SHRINK)
        return culprit == trial->first_victim && strstr(cause, statuses[KILL]);
    if (!strstr(cause, statuses[trial->fault]) && trial->moment != IN_START)
        return false;
    if (trial->fault == CUT && culprit != NOBODY)
        return trial_host_of(trial, culprit) == trial_host_of(trial, trial->victim);
    return culprit == trial->victim;
}

/* Survivors may fail in fab_init, or be ended by the launcher while they are there. */
static const char *judge_start(const struct record *record)
{
    const struct trial *trial = record->trial;
    for (int rank = 0; rank < trial->ranks; rank++) {
        const struct rank_record *own = &record->ranks[rank];
        if (!is_survivor(trial, rank))
            continue;
        if (*own->causes[0] ? !is_right(trial, 0, own->causes[0]) : !record->launcher_names_victim)
            return "a rank was not told the right culprit";
    }
    return NULL;
}

static const char *judge_survivor(const struct trial *trial, const struct rank_record *own,
                                  const struct rank_record *first)
{
    if (!*own->causes[0])
        return "a survivor got no error";
    for (int round = 0; round < ROUNDS_MAX; round++) {
        if (*own->causes[round] && !is_right(trial, round, own->causes[round]))
            return "a survivor was told the wrong cause";
        if (strcmp(own->causes[round], first->causes[round]) != 0)
            return "survivors were told different causes";
        if (own->sizes[round] != first->sizes[round])
            return "survivors got different communicators";
    }
    if (own->members != (((1U << trial->ranks) - 1) & ~trial_casualties(trial)))
        return "the last communicator is not that of the survivors";
    return own->ended_well ? NULL : "a survivor could not finalize";
}

const char *record_find_fault(const struct record *record)
{
    const struct trial *trial = record->trial;
    if (record->has_stray_failure)
        return "a rank crashed, or got a wrong result";
    if (trial->moment == IN_START && trial->fault != CUT)
        return judge_start(record);

    const struct rank_record *first = record->ranks;
    while (!is_survivor(trial, (int)(first - record->ranks)))
        first++;
    for (int rank = 0; rank < trial->ranks; rank++) {
        const struct rank_record *own = &record->ranks[rank];
        const char *fault = NULL;
        if (is_survivor(trial, rank))
            fault = judge_survivor(trial, own, first);
        else if (own->members)
            fault = "a rank that was left out went on by itself";
        else if (trial->fault == CUT && rank != trial->first_victim &&
                 !(own->ended && is_right(trial, 0, own->causes[0])))
            fault = "a rank that was cut off blamed another host";
        if (fault)
            return fault;
    }
    return NULL;
}
