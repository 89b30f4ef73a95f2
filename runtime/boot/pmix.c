/* The bootstrap under fabrun, srun --mpi=pmix, mpirun and prterun: put, fence and get.
 *
 * libpmix counts its users, so an MPI library in this process may start and end before or after
 * us. It has no time-outs that hold when its server is stopped, so whatever needs the server runs
 * as an errand: on a thread of its own, which we can walk away from. */
#include "runtime/boot/ops.h"

#include "base/clock.h"
#include "runtime/os/thread.h"

#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct pmix_boot {
    struct fab_boot boot;
    char card_key[32], broadcast_key[32];
};

/* Holds all that its thread touches, because the thread may outlive the caller. */
struct errand {
    pmix_status_t (*run)(struct errand *errand);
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

/* Takes `errand`, and gives back any value that it found. `goal` completes "cannot ...". */
static fab_status run_errand(struct errand *errand, double timeout, const char *goal,
                             pmix_value_t **found)
{
    if (!errand)
        return fab_fail_memory("a PMIx request");

    /* libpmix's own thread inherits this one's mask, and so takes no signals either. */
    pthread_t thread;
    fab_status status = fab_thread_start(&thread, "fabcoll-pmix", errand_thread, errand);
    if (status != FAB_OK) {
        free(errand);
        return status;
    }

    int64_t deadline = fab_clock_now() + fab_clock_from_seconds(timeout);
    struct timespec until = {deadline / FAB_SECOND, deadline % FAB_SECOND};
    if (pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &until) != 0) {
        pthread_detach(thread);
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

/* Puts `bytes` bytes, if any, and waits until all ranks have done the same. */
static fab_status put_and_fence(const struct pmix_boot *self, const char *key, const void *data,
                                size_t bytes)
{
    struct errand *errand = new_errand(run_fence, key, bytes);
    if (errand)
        memcpy(errand->data, data, bytes);
    fab_status status = run_errand(errand, self->boot.timeout, "meet the other ranks", NULL);
    if (status != FAB_OK)
        fab_error_set("%s; one of the %d has ended or has not called fab_init", fab_last_error(),
                      self->boot.size);
    return status;
}

static fab_status get(int rank, const char *key, double timeout, pmix_value_t **value)
{
    pmix_proc_t owner = client.self;
    owner.rank = rank;
    pmix_info_t without_asking = {.key = PMIX_OPTIONAL,
                                  .value = {.type = PMIX_BOOL, .data.flag = true}};
    if (PMIx_Get(&owner, key, &without_asking, 1, value) == PMIX_SUCCESS)
        return FAB_OK;
    char goal[64];
    snprintf(goal, sizeof goal, "read what rank %d should have published", rank);
    struct errand *errand = new_errand(run_get, key, 0);
    if (errand)
        errand->process = owner;
    return run_errand(errand, timeout, goal, value);
}

/* After a time-out. Only the ranks of this host can be seen while a fence is open. */
static fab_status name_absentee(struct pmix_boot *self)
{
    for (int rank = 0; rank < self->boot.size; rank++) {
        pmix_value_t *value = NULL;
        fab_status status = get(rank, self->card_key, 1, &value);
        if (status == FAB_ERR_BOOTSTRAP)
            return fab_fail(FAB_ERR_TIMEOUT,
                            "cannot meet the other ranks within %g s (FABCOLL_TIMEOUT): rank %d "
                            "has ended, is stopped or has not called fab_init",
                            self->boot.timeout, rank);
        FAB_TRY(status);
        PMIX_VALUE_RELEASE(value);
    }
    self->boot.all_published = true;
    return FAB_ERR_TIMEOUT;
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
    fab_status status = put_and_fence(self, self->card_key, card, bytes);
    return status == FAB_ERR_TIMEOUT && is_one_host() ? name_absentee(self) : status;
}

static fab_status broadcast(struct fab_boot *boot, void *buffer, size_t bytes)
{
    const struct pmix_boot *self = (struct pmix_boot *)boot;
    FAB_TRY(put_and_fence(self, self->broadcast_key, buffer, boot->rank == 0 ? bytes : 0));
    return boot->rank == 0 ? FAB_OK : fetch(self, 0, self->broadcast_key, buffer, bytes);
}

static fab_status lookup(struct fab_boot *boot, int rank, void *card, size_t bytes)
{
    const struct pmix_boot *self = (struct pmix_boot *)boot;
    return fetch(self, rank, self->card_key, card, bytes);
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
    static const struct fab_boot_ops ops = {publish, broadcast, lookup, close_pmix};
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
