/* A job on a fake fabric: each rank is a thread on a fake host, and uses the public API. */
#ifndef FAB_TESTS_FAKE_JOB_H
#define FAB_TESTS_FAKE_JOB_H

#include "fabcoll.h"
#include "tests/fake/scenario.h"

/* Each rank has two buffers of this size. */
#define BUFFER_BYTES FAB_MIB

/* For tests that cut something. */
#define HASTY "path_timeout=0.05 "

struct rank {
    struct job *job;
    int index;
    struct fake_host *host;
    fab_comm *world;
    uint32_t *plain, *registered;
    uint32_t round; /* each call has other values, so that stale data shows */
    pthread_t thread;
    const void *contribution;
};

struct job {
    struct fake_fabric *fabric;
    int size;
    const char *settings;             /* "key=value key=value", over transport=verbs */
    const char *first_ranks_settings; /* over those, or NULL */
    void (*body)(struct rank *rank);
    const void *context;
    const char *refusal; /* if set, fab_init must fail on each rank with these words */
    pthread_barrier_t barrier;
    struct rank ranks[FAKE_HOSTS_MAX];
};

/* Each host gets `rails` devices, and the n-th is on network n. It has one rank, unless the job's
 * size is then raised. */
struct job *job_create(int hosts, int link_layer, int rails);

/* Runs `body` on each rank between fab_init and fab_finalize, which must succeed. */
void job_run(struct job *job, const char *settings, void (*body)(struct rank *rank));

/* Fails on a violation or a leak. */
void job_close(struct job *job);

/* job_run and job_close. */
void job_finish(struct job *job, const char *settings, void (*body)(struct rank *rank));

#define EACH_HOST(host, job)                                                                       \
    for (struct fake_host * (host) = (job)->fabric->hosts;                                         \
         (host) < (job)->fabric->hosts + (job)->fabric->host_count; (host)++)

static inline struct fake_port *port_of(const struct job *job, int host, int device)
{
    return job->fabric->hosts[host].devices[device].ports;
}

uint64_t bytes_sent(const struct fake_port *port);

/* Those that have carried something and are still open. */
int flows_from(const struct fake_port *port);

/* Counts afresh what devices do with the BUFFER_BYTES at `buffer`. */
void watch(struct rank *rank, const void *buffer, bool sealed);

void set_traps(struct fake_fabric *fabric, struct fake_trap first, struct fake_trap second);

/* These two wait for all ranks outside the library, as ranks that compute would. */
void meet(struct rank *rank);
bool all_say(struct rank *rank, bool mine);

#define REQUIRE_OK(call) ((call) == FAB_OK ? (void)0 : FAIL("%s: %s", #call, fab_last_error()))

/* All ranks do `work` until `condition` holds on all. */
#define REPEAT_UNTIL(rank, condition, work)                                                        \
    for (int64_t give_up_at = fab_clock_now() + PATIENCE; !all_say(rank, condition); work)         \
        if (fab_clock_now() > give_up_at)                                                          \
    FAIL("never so: %s", #condition)

/* ---- work.c: calls whose results are checked. `bytes` is all that they use of `buffer`. ---- */

/* The values that `owner` contributes in this round. */
void fill(const struct rank *rank, int owner, uint32_t *buffer, size_t bytes);
void require_values(const struct rank *rank, int owner, const uint32_t *buffer, size_t bytes);
void require_sums(const struct rank *rank, const uint32_t *buffer, size_t bytes);

fab_status try_sum(struct rank *rank, uint32_t *buffer, size_t bytes);
void sum(struct rank *rank, uint32_t *buffer, size_t bytes);
void gather_all(struct rank *rank, uint32_t *buffer, size_t bytes);
void swap_blocks(struct rank *rank, uint32_t *buffer, size_t bytes);

/* Each rank sends the next a train of tagged messages, which must come once and in order. */
void pass_messages(struct rank *rank, uint32_t *buffer, size_t bytes);

/* All four, from tiny to large, on both buffers. */
void exercise(struct rank *rank);
void exercise_on_verbs(struct rank *rank);
void exercise_on_tcp(struct rank *rank);

/* Sums until `flows` flows leave each of this rank's first `rails` devices. */
void warm_up(struct rank *rank, int rails, int flows);

#endif
