#include "tools/info/check/trial.h"

#include "base/clock.h"
#include "base/integer.h"
#include "tools/common/command.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Measuring ---- */

enum { PINGS = 20, SAMPLES = 3 };

#define MESSAGE_MOST (4 * FAB_MIB)
#define BURST_LEAST  (64 * FAB_KIB)
#define SAMPLE_TIME  (40 * FAB_MILLISECOND)

static uint64_t word_at(size_t index, uint64_t burst)
{
    return (index + burst) * UINT64_C(0x9e3779b97f4a7c15);
}

static fab_status ping(fab_comm *pair, double *latency)
{
    int64_t best = FAB_FOREVER;
    for (int i = 0; i < PINGS; i++) {
        int64_t start = fab_clock_now();
        for (int from = 0; from < 2; from++)
            FAB_TRY(fab_comm_rank(pair) == from
                        ? fab_send(pair, NULL, 0, FAB_U8, !from, 0, NULL)
                        : fab_recv(pair, NULL, 0, FAB_U8, from, 0, NULL, NULL));
        best = (int64_t)fab_min(best, fab_clock_now() - start);
    }
    *latency = (double)best / 2 / FAB_SECOND;
    return FAB_OK;
}

/* The sender announces each burst's bytes, and 0 after the last. The receiver says when it is
 * ready, and when it has all. Bursts double until they take long enough to time. */
static fab_status send_bursts(fab_comm *pair, uint64_t *words, double *rate)
{
    int other = !fab_comm_rank(pair);
    uint64_t burst = BURST_LEAST;
    for (int samples = 0; samples < SAMPLES;) {
        size_t message = fab_min(burst, MESSAGE_MOST);
        for (size_t i = 0; i < message / sizeof *words; i++)
            words[i] = word_at(i, burst);
        FAB_TRY(fab_send(pair, &burst, 1, FAB_U64, other, 0, NULL));
        FAB_TRY(fab_recv(pair, NULL, 0, FAB_U8, other, 0, NULL, NULL));

        int64_t start = fab_clock_now();
        for (uint64_t sent = 0; sent < burst; sent += message)
            FAB_TRY(fab_send(pair, words, message, FAB_U8, other, 0, NULL));
        FAB_TRY(fab_recv(pair, NULL, 0, FAB_U8, other, 0, NULL, NULL));
        int64_t took = fab_clock_now() - start;
        if (took < SAMPLE_TIME) {
            burst *= took < SAMPLE_TIME / 8 ? 4 : 2;
            continue;
        }
        double sample = 8.0 * (double)burst * FAB_SECOND / (double)took;
        *rate = sample > *rate ? sample : *rate;
        samples++;
    }
    return fab_send(pair, &(uint64_t){0}, 1, FAB_U64, other, 0, NULL);
}

static fab_status receive_bursts(fab_comm *pair, uint64_t *words)
{
    int other = !fab_comm_rank(pair);
    for (;;) {
        uint64_t burst;
        FAB_TRY(fab_recv(pair, &burst, 1, FAB_U64, other, 0, NULL, NULL));
        if (burst == 0)
            return FAB_OK;
        size_t message = fab_min(burst, MESSAGE_MOST);
        memset(words, 0, message);
        FAB_TRY(fab_send(pair, NULL, 0, FAB_U8, other, 0, NULL));
        for (uint64_t got = 0; got < burst; got += message)
            FAB_TRY(fab_recv(pair, words, message, FAB_U8, other, 0, NULL, NULL));
        FAB_TRY(fab_send(pair, NULL, 0, FAB_U8, other, 0, NULL));
        for (size_t i = 0; i < message / sizeof *words; i++)
            if (words[i] != word_at(i, burst))
                return fab_fail(FAB_ERR_SYSTEM, "data arrived damaged");
    }
}

static fab_status measure(fab_comm *pair, struct check_outcome *outcome)
{
    uint64_t *words = tool_allocate(MESSAGE_MOST, 1);
    fab_status status = ping(pair, &outcome->latency);
    for (int from = 0; from < 2 && status == FAB_OK; from++)
        status = fab_comm_rank(pair) == from ? send_bursts(pair, words, &outcome->rate)
                                             : receive_bursts(pair, words);
    free(words);
    return status;
}

/* ---- The pair's world ---- */

/* fab_init() gathers twice. All ranks take both steps together, whether or not they get that far.
 */
enum { STEPS = 2 };

struct step {
    bool taken;
    union {
        struct fab_card card;
        char bytes[2 * FAB_SENTENCE_MAX];
    } data;
};

struct meeting {
    const struct check_crowd *crowd;
    int partner, steps;
    bool deserted;
};

static int gather(const void *mine, void *all, size_t bytes, void *context)
{
    struct meeting *meeting = context;
    struct step own, other;
    if (meeting->steps == STEPS || bytes > sizeof own.data)
        return 1;
    memset(&own, 0, sizeof own);
    own.taken = true;
    memcpy(&own.data, mine, bytes);
    meeting->steps++;
    check_crowd_swap(meeting->crowd, &own, sizeof own, meeting->partner, 1, &other);

    bool second = meeting->crowd->own_host > meeting->partner;
    memcpy((char *)all + second * bytes, mine, bytes);
    memcpy((char *)all + !second * bytes, &other.data, bytes);
    meeting->deserted = !other.taken;
    return meeting->deserted;
}

static fab_status join(struct meeting *meeting, const struct check_rail *rail, int timeout,
                       fab_comm **pair)
{
    const struct check_crowd *crowd = meeting->crowd;
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%d", timeout);
    const char *const settings[][2] = {
        {"transport", rail->transport == CHECK_VERBS ? "verbs" : "tcp"},
        {"devices", rail->devices[crowd->own_host]->name},
        {"timeout", seconds},
        {"log", crowd->settings.log > FAB_LOG_WARN ? "info" : "none"},
        {"topology", ""},
        {"trace", ""},
    };
    fab_config *config;
    tool_require(fab_config_create(&config));
    for (size_t i = 0; i < FAB_LENGTH(settings); i++)
        tool_require(fab_config_set(config, settings[i][0], settings[i][1]));
    tool_require(
        fab_config_set_bootstrap(config, crowd->own_host > meeting->partner, 2, gather, meeting));
    fab_status status = fab_init(config, pair);
    fab_config_free(config);
    return status;
}

/* The pair's ranks are not the job's, so only their hosts are kept. */
static void note_error(struct check_outcome *outcome, const char *error)
{
    char *to = outcome->error;
    while (*error && to < outcome->error + sizeof outcome->error - 1) {
        if (fnmatch("rank [01] on *", error, 0) == 0)
            error += strlen("rank 0 on ");
        else
            *to++ = *error++;
    }
}

void check_trial_run(const struct check_crowd *crowd, const struct check_rail *rail, int partner,
                     int timeout, struct check_outcome *outcomes)
{
    struct meeting meeting = {crowd, partner, 0, false};
    struct check_outcome outcome;
    memset(&outcome, 0, sizeof outcome);
    fab_comm *pair = NULL;
    if (partner >= 0 && join(&meeting, rail, timeout, &pair) != FAB_OK && !meeting.deserted)
        note_error(&outcome, fab_last_error());
    static const struct step skipped;
    for (; meeting.steps < STEPS; meeting.steps++)
        check_crowd_swap(crowd, &skipped, sizeof skipped, 0, 0, NULL);

    fab_status status = pair ? measure(pair, &outcome) : FAB_OK;
    outcome.works = pair && status == FAB_OK;
    if (status != FAB_OK)
        note_error(&outcome,
                   status == FAB_ERR_TIMEOUT ? "traffic does not get through" : fab_last_error());
    if (pair)
        fab_finalize(pair);
    check_crowd_swap(crowd, &outcome, sizeof outcome, 0, crowd->host_count, outcomes);
}
