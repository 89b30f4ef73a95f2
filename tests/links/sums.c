/* A training loop in small: one checked in-place sum after another, each of other values.
 *
 *     sums KIB END KIND...
 *
 * END is a number of calls for each kind of memory, or a file that rank 0 waits for. Rank 0 prints
 * "call NUMBER KIND MILLISECONDS TRANSPORT" after each call. */
#include "base/clock.h"
#include "tests/collectives/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct kind {
    const char *name;
    bool allocates, registers, persists, remaps, forks;
} kinds[] = {
    {.name = "plain"},
    {"allocated", .allocates = true},
    {"registered", .registers = true},
    {"persistent", .persists = true},
    {"remapped", .remaps = true},
    {"remapped-registered", .remaps = true, .registers = true},
    {"remapped-persistent", .remaps = true, .persists = true},
    {"forked", .forks = true},
    {"forked-registered", .forks = true, .registers = true},
};

/* The last value is not summed like the rest: it carries rank 0's word to stop. */
struct buffer {
    const struct kind *kind;
    uint32_t *values;
    size_t count, bytes;
    fab_mem *mem;
    fab_request *request;
};

static fab_comm *world;
static uint32_t rank, size;

static fab_status sum(struct buffer *buffer, const fab_opts *opts)
{
    return fab_allreduce(world, buffer->values, buffer->values, buffer->count, FAB_U32, FAB_SUM,
                         opts);
}

/* A buffer that has been mapped before gets new pages at its old address. */
static void acquire(struct buffer *buffer)
{
    if (buffer->kind->allocates) {
        SUCCEEDS(fab_mem_alloc(world, buffer->bytes, &buffer->mem));
        buffer->values = fab_mem_address(buffer->mem);
        return;
    }
    buffer->values = mmap(buffer->values, buffer->bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | (buffer->values ? MAP_FIXED : 0), -1, 0);
    CHECK(buffer->values != MAP_FAILED);
    if (buffer->kind->registers) {
        fab_mem_desc desc = FAB_MEM_DESC_INIT;
        desc.address = buffer->values;
        desc.bytes = buffer->bytes;
        SUCCEEDS(fab_mem_register(world, &desc, &buffer->mem));
    }
    if (buffer->kind->persists) {
        fab_opts opts = FAB_OPTS_INIT;
        opts.flags = FAB_PERSISTENT;
        opts.request = &buffer->request;
        SUCCEEDS(sum(buffer, &opts));
    }
}

static void release(struct buffer *buffer)
{
    if (buffer->request)
        SUCCEEDS(fab_request_free(buffer->request));
    if (buffer->mem)
        SUCCEEDS(fab_mem_free(buffer->mem));
    buffer->request = NULL;
    buffer->mem = NULL;
}

/* The child scribbles on its buffer and heap. It lives on through the parent's next call, until the
 * pipe is closed, and then looks whether its scribbles are intact. */
static pid_t start_child(struct buffer *buffer, int *leash)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    CHECK(child >= 0);
    close(ends[child == 0]);
    *leash = ends[1];
    if (child > 0)
        return child;

    char *heap = allocate(buffer->bytes, 1), end;
    memset(heap, 0x5a, buffer->bytes);
    memset(buffer->values, 0x5a, buffer->bytes);
    _exit(read(ends[0], &end, 1) != 0 || memcmp(heap, buffer->values, buffer->bytes) != 0);
}

static void end_child(pid_t child, int leash)
{
    int status;
    close(leash);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Returns whether any rank said to stop. */
static bool make_call(struct buffer *buffer, uint32_t number, bool stop)
{
    uint32_t last = buffer->count - 1;
    for (uint32_t i = 0; i < last; i++)
        buffer->values[i] = (i + number * last) * (rank + 1) + 1;
    buffer->values[last] = stop;

    int64_t start = fab_clock_now();
    fab_status status = buffer->request ? fab_start(buffer->request) : sum(buffer, NULL);
    if (status != FAB_OK || fab_wait(&buffer->request) != FAB_OK)
        FAIL("rank %u: %s", rank, fab_last_error());
    int64_t end = fab_clock_now();

    for (uint32_t i = 0; i < last; i++)
        CHECK(buffer->values[i] == (i + number * last) * (size * (size + 1) / 2) + size);
    if (rank == 0)
        printf("call %u %s %d %s\n", number, buffer->kind->name,
               (int)((end - start) / FAB_MILLISECOND),
               fab_comm_last_transports(world) & FAB_TRANSPORT_TCP ? "tcp" : "verbs");
    return buffer->values[last] != 0;
}

static void run(const struct kind *kind, size_t bytes, const char *end)
{
    static uint32_t number;
    struct buffer buffer = {kind, .count = bytes / sizeof(uint32_t), .bytes = bytes};
    long calls = strtol(end, NULL, 10);
    acquire(&buffer);
    for (bool stop = false; !stop;) {
        int leash = -1;
        pid_t child = kind->forks ? start_child(&buffer, &leash) : 0;
        stop = make_call(&buffer, ++number,
                         rank == 0 && (calls ? --calls == 0 : access(end, F_OK) == 0));
        if (child)
            end_child(child, leash);
        if (kind->remaps) {
            release(&buffer);
            acquire(&buffer);
        }
    }
    release(&buffer);
    if (!kind->allocates)
        munmap(buffer.values, bytes);
}

int main(int argc, char **argv)
{
    long kib = argc > 3 ? strtol(argv[1], NULL, 10) : 0;
    CHECK(kib > 0);
    setlinebuf(stdout);
    SUCCEEDS(fab_init(NULL, &world));
    rank = fab_comm_rank(world);
    size = fab_comm_size(world);
    for (char **name = argv + 3; *name; name++) {
        const struct kind *kind = kinds;
        while (strcmp(kind->name, *name) != 0)
            CHECK(++kind < kinds + LENGTH(kinds));
        run(kind, kib * 1024, argv[2]);
    }
    SUCCEEDS(fab_finalize(world));
    return 0;
}
