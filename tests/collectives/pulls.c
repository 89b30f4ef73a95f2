/* Ordinary buffers that the kernel copies from rank to rank. */
#include "tests/collectives/scenario.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A block takes three slices. */
enum { BYTES = 600000 };

static int reads, refused_read;
static const char *read_awaits;

/* The library calls this in place of glibc's. */
__attribute__((visibility("default"))) ssize_t
read_process(pid_t process, const void *here, unsigned long here_count, const void *there,
             unsigned long there_count, unsigned long flags) __asm__("process_vm_readv");

ssize_t read_process(pid_t process, const void *here, unsigned long here_count, const void *there,
                     unsigned long there_count, unsigned long flags)
{
    if (read_awaits)
        await(read_awaits);
    if (++reads != refused_read)
        return syscall(SYS_process_vm_readv, process, here, here_count, there, there_count, flags);
    errno = EPERM;
    return -1;
}

static char byte_of(int sender, size_t index, int round)
{
    return (char)((index * 7 + index / 251) * (sender + 1) + round);
}

/* Returns how many reads it took. */
static int exchange(fab_comm *comm, char *send, const fab_opts *opts)
{
    static int round;
    char *received = allocate(size, BYTES);
    round++;
    for (size_t i = 0; i < (size_t)size * BYTES; i++)
        send[i] = byte_of(rank, i, round);
    reads = 0;
    SUCCEEDS(fab_alltoall(comm, send, received, BYTES, FAB_U8, opts));
    if (opts)
        SUCCEEDS(fab_wait(opts->request));
    memset(send, 0, (size_t)size * BYTES);
    for (size_t i = 0; i < (size_t)size * BYTES; i++)
        CHECK(received[i] == byte_of((int)(i / BYTES), (size_t)rank * BYTES + i % BYTES, round));
    free(received);
    return reads;
}

static void blocks_are_pulled(void)
{
    fab_mem *mem;
    fab_request *request;
    fab_opts later = non_blocking(&request);
    char *send = allocate(size, BYTES);
    SUCCEEDS(fab_mem_alloc(world, (size_t)size * BYTES, &mem));
    CHECK(exchange(world, send, NULL) == 3 * (size - 1));
    CHECK(exchange(world, rank == 1 ? fab_mem_address(mem) : send, NULL) ==
          3 * (size - 1 - (rank != 1)));
    CHECK(exchange(world, send, rank == 1 ? &later : NULL) == 0);
    CHECK(exchange(world, send, NULL) == 3 * (size - 1));
    free(send);
}

static void nothing_is_pulled(void)
{
    char *send = allocate(size, BYTES);
    CHECK(exchange(world, send, NULL) == 0);
    free(send);
}

static void any_pull_may_be_refused(void)
{
    char *send = allocate(size, BYTES);
    for (int read = 1; read <= 3 * (size - 1); read++) {
        fab_comm *comm;
        SUCCEEDS(fab_comm_dup(world, &comm));
        refused_read = rank == read % size ? read : 0;
        CHECK(exchange(comm, send, NULL) >= refused_read);
        CHECK(exchange(comm, send, NULL) == 0);
        refused_read = 0;
        SUCCEEDS(fab_comm_free(comm));
    }
    free(send);
}

/* With more readers, posting a block once costs less than each of them pinning its pages. */
static void a_gathered_block_is_pulled_by_a_lone_reader(void)
{
    char *all = allocate(size, BYTES), *own = allocate(1, BYTES);
    for (int round = 0; round < 4; round++) {
        char *send = round % 2 ? all + (size_t)rank * BYTES : own;
        for (size_t i = 0; i < BYTES; i++)
            send[i] = byte_of(rank, i, round);
        reads = 0;
        refused_read = round == 3 && rank == 0 ? 2 : 0;
        SUCCEEDS(fab_allgather(world, send, all, BYTES, FAB_U8, NULL));
        CHECK(size > 2 ? reads == 0 : round < 3 ? reads == 3 : reads >= refused_read);
        for (size_t i = 0; i < (size_t)size * BYTES; i++)
            CHECK(all[i] == byte_of((int)(i / BYTES), i % BYTES, round));
    }
    free(all);
    free(own);
}

/* Rank 1 is about to read rank 0's input when rank 0 gives up and uses it for something else. */
static void a_pull_is_recalled(void)
{
    char *send = allocate(size, BYTES), *received = allocate(size, BYTES);
    SUCCEEDS(fab_barrier(world, NULL));
    fab_opts opts = FAB_OPTS_INIT;
    opts.timeout = rank == 0 ? 0.3 : 0;
    read_awaits = rank == 1 ? "spoilt" : NULL;
    fab_status status = fab_alltoall(world, send, received, BYTES / 3, FAB_U8, &opts);
    if (rank == 0) {
        memset(send, 0xff, (size_t)size * BYTES);
        announce("spoilt");
    }
    CHECK(status == FAB_ERR_TIMEOUT);
    report(status);
    free(send);
    free(received);
}

const struct scenario pull_scenarios[] = {
    SCENARIO(blocks_are_pulled),       SCENARIO(nothing_is_pulled),
    SCENARIO(any_pull_may_be_refused), SCENARIO(a_gathered_block_is_pulled_by_a_lone_reader),
    SCENARIO(a_pull_is_recalled),      {0},
};
