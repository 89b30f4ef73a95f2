/* Devices move users' memory in place where it is registered, and only while a call has it. */
#include "tests/fake/job.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define HALF (BUFFER_BYTES / 2)

static void require_moved(struct rank *rank, uint64_t read, uint64_t written)
{
    FAKE_LOCK(rank->job->fabric);
    struct fake_watch *seen = &rank->host->watch;
    REQUIRE_WITHIN(seen->read, read, read);
    REQUIRE_WITHIN(seen->written, written, written);
    seen->read = seen->written = 0;
}

/* A rail that opens during a call gets no key to that call's buffer, so all are opened first. */
static void move_in_place(struct rank *rank)
{
    warm_up(rank, 2, 2);
    watch(rank, rank->registered, false);
    gather_all(rank, rank->registered, BUFFER_BYTES);
    require_moved(rank, HALF, HALF);
    swap_blocks(rank, rank->registered, BUFFER_BYTES);
    require_moved(rank, HALF / 2, HALF / 2);
    /* What is to be added must land elsewhere first, but the finished half need not. */
    sum(rank, rank->registered, BUFFER_BYTES);
    require_moved(rank, BUFFER_BYTES, HALF);

    REQUIRE_OK(
        rank->index == 0
            ? fab_send(rank->world, rank->registered, BUFFER_BYTES, FAB_U8, 1, 0, NULL)
            : fab_recv(rank->world, rank->registered, BUFFER_BYTES, FAB_U8, 0, 0, NULL, NULL));
    require_moved(rank, rank->index == 0 ? BUFFER_BYTES : 0, rank->index == 1 ? BUFFER_BYTES : 0);

    watch(rank, rank->plain, false);
    gather_all(rank, rank->plain, BUFFER_BYTES);
    require_moved(rank, 0, 0);
}

SCENARIO(registered_memory_is_not_copied)
{
    job_finish(job_create(2, ROCE, 2), "algo=ring", move_in_place);
}

static void sum_within_credit(struct rank *rank)
{
    size_t bytes = 192 * FAB_KIB;
    warm_up(rank, 1, 2);
    watch(rank, rank->registered, false);
    sum(rank, rank->registered, bytes);
    require_moved(rank, bytes, bytes / 2);
}

SCENARIO(credit_on_one_rail_does_not_make_it_a_copy)
{
    job_finish(job_create(2, ROCE, 1), "algo=ring", sum_within_credit);
}

static int registrations(struct rank *rank)
{
    FAKE_LOCK(rank->job->fabric);
    return rank->host->registrations;
}

static void repeat_persistent(struct rank *rank)
{
    fab_request *request;
    fab_opts opts = FAB_OPTS_INIT;
    opts.flags = FAB_PERSISTENT;
    opts.request = &request;
    warm_up(rank, 1, 2);
    int before = registrations(rank);
    watch(rank, rank->plain, false);
    REQUIRE_OK(fab_allreduce(rank->world, rank->plain, rank->plain, BUFFER_BYTES / 4, FAB_U32,
                             FAB_SUM, &opts));
    for (int run = 0; run < 3; run++) {
        rank->round++;
        fill(rank, rank->index, rank->plain, BUFFER_BYTES);
        REQUIRE_OK(fab_start(request));
        REQUIRE_OK(fab_wait(&request));
        require_sums(rank, rank->plain, BUFFER_BYTES);
        require_moved(rank, BUFFER_BYTES, HALF);
        REQUIRE(registrations(rank) == before + 1);
    }
    REQUIRE_OK(fab_request_free(request));
    REQUIRE(registrations(rank) == before);
}

SCENARIO(persistent_requests_are_not_copied)
{
    job_finish(job_create(2, ROCE, 1), "algo=ring", repeat_persistent);
}

static void *map(void *address)
{
    void *memory = mmap(address, BUFFER_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

static void reuse_an_address(struct rank *rank)
{
    uint32_t *buffer = map(NULL);
    warm_up(rank, 1, 2);
    watch(rank, buffer, false);
    for (int life = 0; life < 4; life++) {
        bool registers = life % 2 == 0;
        fab_mem *memory = NULL;
        fab_mem_desc description = {sizeof description, FAB_MEM_HOST, buffer, BUFFER_BYTES};
        if (registers)
            REQUIRE_OK(fab_mem_register(rank->world, &description, &memory));
        gather_all(rank, buffer, BUFFER_BYTES);
        require_moved(rank, registers * HALF, registers * HALF);
        if (registers)
            REQUIRE_OK(fab_mem_free(memory));
        /* In one step, or another thread could take the address. */
        fake_note_unmapped(rank->host, buffer, BUFFER_BYTES);
        map(buffer);
    }
    munmap(buffer, BUFFER_BYTES);
}

SCENARIO(no_registration_outlives_its_memory)
{
    job_finish(job_create(2, ROCE, 1), "", reuse_an_address);
}

static atomic_bool has_halted, has_given_up;

/* `pair` is NULL for the rank that halts. */
static void add_after_giving_up(const void *left, void *right, size_t count, fab_dtype dtype,
                                void *pair)
{
    (void)dtype;
    if (!pair)
        has_halted = true;
    while (!(pair ? has_halted : has_given_up))
        usleep(1000);
    if (pair)
        fab_comm_abort(pair);
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)right)[i] += ((const uint32_t *)left)[i];
}

/* The first of one host's two ranks gives up while the second writes to its buffer. */
static void replace_pages(struct rank *rank)
{
    fab_comm *pair;
    fab_op op;
    bool is_late = false;
    for (int other = 0; other < rank->index; other++)
        is_late |= rank->job->ranks[other].host == rank->host;
    bool takes_part = rank->host == rank->job->ranks->host;
    REQUIRE_OK(fab_comm_split(rank->world, takes_part, 0, &pair));
    gather_all(rank, rank->registered, BUFFER_BYTES);
    gather_all(rank, rank->registered, BUFFER_BYTES);
    REQUIRE_OK(fab_op_create(add_after_giving_up, is_late ? NULL : pair, true, &op));

    if (takes_part)
        REQUIRE(fab_allreduce(pair, rank->registered, rank->registered, BUFFER_BYTES / 4, FAB_U32,
                              op, NULL) == FAB_ERR_ABORTED);
    if (rank->index == 0) {
        fake_note_unmapped(rank->host, rank->registered, BUFFER_BYTES);
        has_given_up = true;
    }
    meet(rank);
    REQUIRE_OK(fab_op_free(op));
    gather_all(rank, rank->registered, BUFFER_BYTES);
}

SCENARIO(no_registration_outlives_its_pages)
{
    /* Only ranks that share a cache lend so little. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    struct job *job = job_create(2, ROCE, 1);
    job->size = 4;
    job_finish(job, "transport=shm,verbs", replace_pages);
    REQUIRE(was_logged("may be stopped while it writes"));
}

static void copy_what_cannot_be_pinned(struct rank *rank)
{
    warm_up(rank, 1, 2);
    watch(rank, rank->registered, false);
    if (rank->index == 1) {
        FAKE_LOCK(rank->job->fabric);
        rank->host->memlock = rank->host->pinned + HALF;
    }
    gather_all(rank, rank->registered, BUFFER_BYTES);
    require_moved(rank, rank->index == 0 ? HALF : 0, rank->index == 0 ? HALF : 0);
}

SCENARIO(memory_beyond_memlock_is_copied)
{
    job_finish(job_create(2, ROCE, 1), "", copy_what_cannot_be_pinned);
}

/* Writes are held in a switch until both calls have failed. */
static void fail_with_writes_in_flight(struct rank *rank)
{
    struct fake_fabric *fabric = rank->job->fabric;
    fab_opts opts = FAB_OPTS_INIT;
    opts.timeout = 0.3;
    warm_up(rank, 1, 2);
    if (rank->index == 0)
        set_traps(fabric, (struct fake_trap){.spared = 8, .fault = FAKE_HOLDS},
                  (struct fake_trap){0});
    meet(rank);
    REQUIRE(fab_allgather(rank->world, (char *)rank->registered + rank->index * HALF,
                          rank->registered, HALF, FAB_U8, &opts) != FAB_OK);
    watch(rank, rank->registered, true);
    memset(rank->registered, 0xee, BUFFER_BYTES);
    meet(rank);
    fake_mend(rank->host->devices->ports);
    meet(rank);
    require_moved(rank, 0, 0);
}

SCENARIO(nothing_is_written_after_a_call_has_failed)
{
    struct job *job = job_create(2, ROCE, 1);
    job_run(job, "", fail_with_writes_in_flight);
    REQUIRE(job->fabric->late_packets > 0);
    job_close(job);
}

static void broadcast_too_much(struct rank *rank)
{
    warm_up(rank, 1, 2);
    watch(rank, rank->registered, false);
    meet(rank);
    fab_status status = fab_broadcast(rank->world, rank->registered,
                                      rank->index == 0 ? HALF : HALF - 4096, FAB_U8, 0, NULL);
    REQUIRE((status == FAB_OK ? fab_barrier(rank->world, NULL) : status) == FAB_ERR_MISMATCH);
    meet(rank);
    FAKE_LOCK(rank->job->fabric);
    REQUIRE(rank->host->watch.written == 0);
}

SCENARIO(a_receiver_that_disagrees_is_not_written_to)
{
    struct job *job = job_create(2, ROCE, 1);
    job_run(job, "algo=ring", broadcast_too_much);
    job_close(job);
}

static size_t moved(struct rank *rank)
{
    FAKE_LOCK(rank->job->fabric);
    return rank->host->watch.written;
}

static void set_speed(struct rank *rank, double bytes_per_second)
{
    FAKE_LOCK(rank->job->fabric);
    rank->host->devices->ports->pace = (struct fake_pace){bytes_per_second, 0};
}

/* On a slow wire, rank 1 aborts while rank 0 has writes queued and goes on posting more. */
static void abort_amid_writes(struct rank *rank)
{
    fab_request *request;
    fab_opts opts = FAB_OPTS_INIT;
    bool done = false;
    opts.request = &request;
    warm_up(rank, 1, 2);
    watch(rank, rank->registered, false);
    set_speed(rank, 5e5);
    REQUIRE_OK(fab_broadcast(rank->world, rank->registered, BUFFER_BYTES, FAB_U8, 0, &opts));
    if (rank->index == 1) {
        AWAIT(fab_test(&request, &done) != FAB_OK || done || moved(rank) > 0);
        REQUIRE_OK(fab_comm_abort(rank->world));
    }
    REQUIRE(fab_wait(&request) != FAB_OK);
    watch(rank, rank->registered, true);
    meet(rank);
    usleep(200000); /* three more fragments' time */
    require_moved(rank, 0, 0);
}

SCENARIO(nothing_moves_after_an_abort)
{
    job_finish(job_create(2, ROCE, 1), "", abort_amid_writes);
}

/* Only the sender gives the held path up, and the receiver does not hear it hang up. So nothing but
 * the fragments that come again can tell the receiver to close its end. */
static void finish_ahead_of_late_writes(struct rank *rank)
{
    struct fake_fabric *fabric = rank->job->fabric;
    warm_up(rank, 2, 1);
    fake_hold_hangups(rank->host, true);
    if (rank->index == 0)
        set_traps(fabric, (struct fake_trap){.spared = 16, .fault = FAKE_HOLDS},
                  (struct fake_trap){0});
    rank->round++;
    fill(rank, rank->index, rank->registered, BUFFER_BYTES);
    meet(rank);
    REQUIRE_OK(fab_broadcast(rank->world, rank->registered, BUFFER_BYTES, FAB_U8, 0, NULL));
    watch(rank, rank->registered, true);
    require_values(rank, 0, rank->registered, BUFFER_BYTES);
    meet(rank);
    for (int rail = 0; rail < 2; rail++)
        fake_mend(rank->host->devices[rail].ports);
    meet(rank);
    fake_hold_hangups(rank->host, false);
}

SCENARIO(nothing_is_written_after_a_call_has_returned)
{
    struct job *job = job_create(2, ROCE, 2);
    job->first_ranks_settings = HASTY;
    job_run(job, "queue_pairs=1", finish_ahead_of_late_writes);
    REQUIRE(job->fabric->late_packets > 0);
    job_close(job);
}

/* The sender has the keys, and most of the message still to write, when the device dies. */
static void reset_under_a_target(struct rank *rank)
{
    fab_request *request;
    fab_opts opts = FAB_OPTS_INIT;
    opts.request = &request;
    warm_up(rank, 1, 2);
    rank->round++;
    fill(rank, rank->index, rank->registered, BUFFER_BYTES);
    watch(rank, rank->registered, false);
    set_speed(rank, 4e6);
    REQUIRE_OK(
        rank->index == 0
            ? fab_send(rank->world, rank->registered, BUFFER_BYTES, FAB_U8, 1, 0, &opts)
            : fab_recv(rank->world, rank->registered, BUFFER_BYTES, FAB_U8, 0, 0, NULL, &opts));
    if (rank->index == 1) {
        bool done = false;
        AWAIT(fab_test(&request, &done) != FAB_OK || done || moved(rank) > 0);
        fake_kill(rank->host->devices);
        fake_revive(rank->host->devices);
    }
    REQUIRE_OK(fab_wait(&request));
    require_values(rank, 0, rank->registered, BUFFER_BYTES);
}

SCENARIO(no_key_is_used_after_its_device_was_reset)
{
    struct job *job = job_create(2, ROCE, 1);
    job->fabric->hosts[0].devices->facts.max_qp_wr = 4;
    job_finish(job, "path_timeout=0.4", reset_under_a_target);
}
