/* The bootstrap under fabrun, srun --mpi=pmix, mpirun and prterun: put, fence and get.
 *
 * libpmix counts its users, so an MPI library in this process may start and end before or after
 * us. It has no time-outs that hold when its server is stopped, so whatever needs the server runs
 * as an errand: on a thread of its own, which we can walk away from. */
#include "runtime/boot/ops.h"

#include "base/absentee.h"
#include "base/clock.h"
#include "base/log.h"
#include "runtime/boot/obituary.h"
#include "runtime/os/thread.h"

#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In seconds, after a time-out: for the server alone, and for fabrun to hear from all hosts. */
enum { GET_PATIENCE = 1, QUERY_PATIENCE = 5 };

enum { PHRASE_BYTES = 320 };

struct pmix_boot {
    struct fab_boot boot;
    char card_key[32], broadcast_key[32];
};

/* Holds all that its thread touches, because the thread may outlive the caller. */
struct errand {
    pmix_status_t (*run)(struct errand *errand);
    pthread_t thread;
    int64_t begun_at;
    bool returned;
    pmix_status_t result;
    pmix_proc_t process;
    char key[32];
    pmix_value_t *found;
    size_t bytes;
    char data[];
};

/* One connection serves every world, and lasts until the process exits: servers take a client
 * that leaves and comes back for a dead one, and fail the next fence. */
static struct {
    pid_t owner; /* 0 before the first attempt; a forked child is not the owner */
    pmix_proc_t self;
    uint32_t size, local_size;
    unsigned worlds_started;
    atomic_int worlds_open;
    atomic_bool broken;               /* libpmix is half started, or may hold its locks */
    struct errand *_Atomic abandoned; /* so that leak checkers see an owner */
} client;

static struct errand *new_errand(pmix_status_t (*run)(struct errand *), const char *key,
                                 size_t bytes)
{
    struct errand *errand = calloc(1, sizeof *errand + bytes);
    if (errand) {
        errand->run = run;
        errand->bytes = bytes;
        snprintf(errand->key, sizeof errand->key, "%s", key);
    }
    return errand;
}

static void *errand_thread(void *argument)
{
    struct errand *errand = argument;
    errand->result = errand->run(errand);
    return NULL;
}

/* Frees it on failure. */
static fab_status start_errand(struct errand *errand)
{
    if (!errand)
        return fab_fail_memory("a PMIx request");

    /* libpmix's own thread inherits this one's mask, and so takes no signals either. */
    errand->begun_at = fab_clock_now();
    fab_status status = fab_thread_start(&errand->thread, "fabcoll-pmix", errand_thread, errand);
    if (status != FAB_OK)
        free(errand);
    return status;
}

static bool returns_within(struct errand *errand, double seconds)
{
    int64_t deadline = errand->begun_at + fab_clock_from_seconds(seconds);
    struct timespec until = {deadline / FAB_SECOND, deadline % FAB_SECOND};
    if (!errand->returned)
        errand->returned = pthread_clockjoin_np(errand->thread, NULL, CLOCK_MONOTONIC, &until) == 0;
    return errand->returned;
}

/* Takes `errand`, and gives back any value that it found. `goal` completes "cannot ...". */
static fab_status finish_errand(struct errand *errand, double timeout, const char *goal,
                                pmix_value_t **found)
{
    if (!returns_within(errand, timeout)) {
        pthread_detach(errand->thread);
        client.abandoned = errand;
        client.broken = true;
        return fab_fail(FAB_ERR_TIMEOUT, "cannot %s within %g s (FABCOLL_TIMEOUT)", goal, timeout);
    }
    pmix_status_t result = errand->result;
    if (found)
        *found = errand->found;
    free(errand);
    if (result != PMIX_SUCCESS)
        return fab_fail(FAB_ERR_BOOTSTRAP, "cannot %s: PMIx says %s", goal,
                        PMIx_Error_string(result));
    return FAB_OK;
}

static fab_status run_errand(struct errand *errand, double timeout, const char *goal,
                             pmix_value_t **found)
{
    FAB_TRY(start_errand(errand));
    return finish_errand(errand, timeout, goal, found);
}

/* 0 if the server does not say. */
static uint32_t get_job_count(const char *key)
{
    pmix_proc_t job = client.self;
    job.rank = PMIX_RANK_WILDCARD;
    pmix_value_t *value = NULL;
    if (PMIx_Get(&job, key, NULL, 0, &value) != PMIX_SUCCESS)
        return 0;
    uint32_t count = value->type == PMIX_UINT32 ? value->data.uint32 : 0;
    PMIX_VALUE_RELEASE(value);
    return count;
}

static pmix_status_t run_init(struct errand *errand)
{
    (void)errand;
    pmix_status_t result = PMIx_Init(&client.self, NULL, 0);
    if (result == PMIX_SUCCESS) {
        client.size = get_job_count(PMIX_JOB_SIZE);
        client.local_size = get_job_count(PMIX_LOCAL_SIZE);
    }
    return result;
}

static bool is_one_host(void)
{
    return client.local_size == client.size;
}

static pmix_status_t run_fence(struct errand *errand)
{
    pmix_status_t result = PMIX_SUCCESS;
    if (errand->bytes > 0) {
        pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {errand->data, errand->bytes}};
        result = PMIx_Put(PMIX_GLOBAL, errand->key, &value);
        if (result == PMIX_SUCCESS)
            result = PMIx_Commit();
    }
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA,
                           .value = {.type = PMIX_BOOL, .data.flag = true}};
    if (result == PMIX_SUCCESS)
        result = PMIx_Fence(NULL, 0, &collect, 1);
    /* A rank has ended. It will be named when what it owes is missed. */
    return result == PMIX_ERR_PARTIAL_SUCCESS && is_one_host() ? PMIX_SUCCESS : result;
}

/* PMIX_IMMEDIATE only on one host: PRRTE's servers then deny knowing what others have published. */
static pmix_status_t run_get(struct errand *errand)
{
    pmix_info_t at_once = {.key = PMIX_IMMEDIATE, .value = {.type = PMIX_BOOL, .data.flag = true}};
    return PMIx_Get(&errand->process, errand->key, is_one_host() ? &at_once : NULL, is_one_host(),
                    &errand->found);
}

static pmix_proc_t process_of(pmix_rank_t rank)
{
    pmix_proc_t process = client.self;
    process.rank = rank;
    return process;
}

/* Without asking the server. */
static bool get_at_hand(pmix_rank_t rank, const char *key, pmix_value_t **value)
{
    pmix_proc_t owner = process_of(rank);
    pmix_info_t optional = {.key = PMIX_OPTIONAL, .value = {.type = PMIX_BOOL, .data.flag = true}};
    return PMIx_Get(&owner, key, &optional, 1, value) == PMIX_SUCCESS;
}

static fab_status get(int rank, const char *key, double timeout, pmix_value_t **value)
{
    if (get_at_hand(rank, key, value))
        return FAB_OK;
    char goal[64];
    snprintf(goal, sizeof goal, "read what rank %d should have published", rank);
    struct errand *errand = new_errand(run_get, key, 0);
    if (errand)
        errand->process = process_of(rank);
    return run_errand(errand, timeout, goal, value);
}

/* ---- Who keeps a fence from ending ---- */

static pmix_status_t run_query(struct errand *errand)
{
    pmix_info_t afresh = {.key = PMIX_QUERY_REFRESH_CACHE,
                          .value = {.type = PMIX_BOOL, .data.flag = true}};
    pmix_query_t query = {(char *[]){errand->key, NULL}, &afresh, 1};
    pmix_info_t *answers = NULL;
    size_t count = 0;
    pmix_status_t result = PMIx_Query_info(&query, 1, &answers, &count);
    if (result == PMIX_SUCCESS && count > 0 && answers->value.type == PMIX_STRING &&
        answers->value.data.string)
        PMIX_VALUE_CREATE(errand->found, 1);
    if (errand->found)
        PMIx_Value_xfer(errand->found, &answers->value);
    PMIX_INFO_FREE(answers, count);
    return result;
}

/* Returns whether fabrun is the launcher, and has named one. */
static bool ask_fabrun(const char *query, double timeout, char absentee[PHRASE_BYTES])
{
    pmix_value_t *value = NULL;
    if (!get_at_hand(PMIX_RANK_WILDCARD, FAB_QUERY_ABSENTEE, &value))
        return false;
    PMIX_VALUE_RELEASE(value);
    value = NULL;
    run_errand(new_errand(run_query, query, 0), timeout, "ask who is missing", &value);
    if (!value)
        return false;
    snprintf(absentee, PHRASE_BYTES, "%s", value->data.string ? value->data.string : "");
    PMIX_VALUE_RELEASE(value);
    return *absentee != '\0';
}

/* The first rank without a card, or -1. Only on one host can they be seen while a fence is open. */
static fab_status find_unpublished(const struct pmix_boot *self, double timeout, int *rank)
{
    for (*rank = 0; *rank < self->boot.size; ++*rank) {
        pmix_value_t *value = NULL;
        fab_status status = get(*rank, self->card_key, timeout, &value);
        if (status != FAB_OK)
            return status == FAB_ERR_BOOTSTRAP ? FAB_OK : status;
        PMIX_VALUE_RELEASE(value);
    }
    *rank = -1;
    return FAB_OK;
}

/* One warning for the job: the first rank's, or if that is the absentee the last rank's. */
static void warn_of_absentee(const struct pmix_boot *self)
{
    const struct fab_boot *boot = &self->boot;
    double patience = boot->timeout - boot->warn_after;
    char absentee[PHRASE_BYTES] = "";
    int rank;
    if (boot->rank != 0 && boot->rank != boot->size - 1)
        return;
    if (!ask_fabrun(FAB_QUERY_ABSENTEE, patience, absentee) && is_one_host() &&
        find_unpublished(self, patience, &rank) == FAB_OK && rank >= 0)
        snprintf(absentee, sizeof absentee, "rank %d on this host", rank);
    bool names_first = strncmp(absentee, "rank 0 ", strlen("rank 0 ")) == 0;
    if (*absentee && names_first == (boot->rank != 0))
        fab_log(FAB_LOG_WARN, "fab_init has been waiting %g s for %s", boot->warn_after, absentee);
}

/* After a time-out. Sets the last error if it finds out more. */
static void name_absentee(struct pmix_boot *self)
{
    char absentee[PHRASE_BYTES], error[FAB_SENTENCE_MAX];
    int rank;
    snprintf(error, sizeof error, "%s", fab_last_error());
    if (!is_one_host() && ask_fabrun(FAB_QUERY_CULPRIT, QUERY_PATIENCE, absentee)) {
        self->boot.all_published = false;
        fab_error_set("fab_init timed out waiting for %s", absentee);
        return;
    }
    if (is_one_host() && find_unpublished(self, GET_PATIENCE, &rank) == FAB_OK) {
        self->boot.all_published = rank < 0;
        if (rank >= 0)
            snprintf(error, sizeof error,
                     "cannot meet the other ranks within %g s (FABCOLL_TIMEOUT): rank %d has "
                     "ended, is stopped or has not called fab_init",
                     self->boot.timeout, rank);
    }
    fab_error_set("%s", error);
}

/* ---- The bootstrap ---- */

/* Puts `bytes` bytes, if any, and waits until all ranks have done the same. */
static fab_status put_and_fence(struct pmix_boot *self, const char *key, const void *data,
                                size_t bytes)
{
    const struct fab_boot *boot = &self->boot;
    struct errand *errand = new_errand(run_fence, key, bytes);
    if (errand)
        memcpy(errand->data, data, bytes);
    FAB_TRY(start_errand(errand));
    if (boot->warn_after < boot->timeout && !returns_within(errand, boot->warn_after))
        warn_of_absentee(self);
    fab_status status = finish_errand(errand, boot->timeout, "meet the other ranks", NULL);
    if (status != FAB_OK)
        fab_error_set("%s; one of the %d has ended or has not called fab_init", fab_last_error(),
                      boot->size);
    if (status == FAB_ERR_TIMEOUT)
        name_absentee(self);
    return status;
}

static fab_status fetch(const struct pmix_boot *self, int rank, const char *key, void *data,
                        size_t bytes)
{
    pmix_value_t *value = NULL;
    fab_status status = get(rank, key, self->boot.timeout, &value);
    if (status == FAB_ERR_BOOTSTRAP)
        fab_error_set("rank %d was lost during fab_init: %s", rank, fab_last_error());
    FAB_TRY(status);

    bool fits = value->type == PMIX_BYTE_OBJECT && value->data.bo.size == bytes;
    if (fits)
        memcpy(data, value->data.bo.bytes, bytes);
    PMIX_VALUE_RELEASE(value);
    if (!fits)
        return fab_fail(FAB_ERR_BOOTSTRAP, "ranks %d and %d run different versions of fabcoll",
                        self->boot.rank, rank);
    return FAB_OK;
}

static fab_status publish(struct fab_boot *boot, const void *card, size_t bytes)
{
    struct pmix_boot *self = (struct pmix_boot *)boot;
    unsigned world = client.worlds_started++;
    snprintf(self->card_key, sizeof self->card_key, "fabcoll.%u.card", world);
    snprintf(self->broadcast_key, sizeof self->broadcast_key, "fabcoll.%u.all", world);
    return put_and_fence(self, self->card_key, card, bytes);
}

static fab_status broadcast(struct fab_boot *boot, void *buffer, size_t bytes)
{
    struct pmix_boot *self = (struct pmix_boot *)boot;
    FAB_TRY(put_and_fence(self, self->broadcast_key, buffer, boot->rank == 0 ? bytes : 0));
    return boot->rank == 0 ? FAB_OK : fetch(self, 0, self->broadcast_key, buffer, bytes);
}

static fab_status lookup(struct fab_boot *boot, int rank, void *card, size_t bytes)
{
    const struct pmix_boot *self = (struct pmix_boot *)boot;
    return fetch(self, rank, self->card_key, card, bytes);
}

static struct fab_process_fate ask_fate(int rank)
{
    pmix_proc_t process = process_of(rank);
    return fab_obituary_find(&process, client.size);
}

static void close_pmix(struct fab_boot *boot)
{
    (void)boot;
    client.worlds_open--;
}

/* A rank that exits with a world open says no goodbye, so that its launcher ends the others. */
static void disconnect(void)
{
    if (client.owner == getpid() && !client.broken && client.worlds_open == 0)
        PMIx_Finalize(NULL, 0); /* it waits 2 s at most */
}

static fab_status connect_client(double timeout)
{
    FAB_TRY(
        run_errand(new_errand(run_init, "", 0), timeout, "reach the launcher's PMIx server", NULL));
    if (client.self.rank >= client.size || client.size > FAB_RANKS_MAX)
        return fab_fail(FAB_ERR_BOOTSTRAP,
                        "PMIx says that this is rank %u of %u, but a job has 1 to %d ranks",
                        client.self.rank, client.size, FAB_RANKS_MAX);
    return atexit(disconnect) == 0 ? FAB_OK : fab_fail_memory("an exit handler");
}

fab_status fab_boot_open_pmix(const struct fab_settings *settings, struct fab_boot **boot)
{
    static const struct fab_boot_ops ops = {publish, broadcast, lookup, close_pmix, ask_fate};
    if (client.owner == 0) {
        client.owner = getpid();
        fab_status status = connect_client(settings->timeout);
        client.broken = status != FAB_OK;
        FAB_TRY(status);
    }
    if (client.owner != getpid())
        return fab_fail(FAB_ERR_BOOTSTRAP, "a forked child cannot use its parent's place in PMIx");
    if (client.broken)
        return fab_fail(FAB_ERR_BOOTSTRAP, "PMIx has already failed in this process");

    struct pmix_boot *self = calloc(1, sizeof *self);
    if (!self)
        return fab_fail_memory("the bootstrap");
    self->boot = (struct fab_boot){.ops = &ops,
                                   .name = "PMIx",
                                   .rank = (int)client.self.rank,
                                   .size = (int)client.size,
                                   .one_host = is_one_host()};
    client.worlds_open++;
    *boot = &self->boot;
    return FAB_OK;
}
