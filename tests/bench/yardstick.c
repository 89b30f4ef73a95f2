/* One MPI program that times and checks a collective, built unchanged against fabcoll and its
 * peers.
 *
 *     yardstick [--alloc-mem] [--rewrite] [--gate FIFO] COLLECTIVE SECONDS BYTES...
 *
 * BYTES is the whole vector for allreduce, and one rank's block otherwise. For each size it prints
 * "collective bytes microseconds": the median, over batches, of the slowest rank's mean. The
 * buffers come from malloc(), or on request from MPI_Alloc_mem().
 *
 * Buffers that nothing touches stay in other cores' caches, as those of real programs do not. With
 * --rewrite each input is made from the last result, outside the timed part.
 *
 * With a gate it prints "ready", and then each rank reads a byte there before each size and before
 * it ends. See turns.sh. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <mpi.h>

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCHES = 7, MOST_CALLS = 1 << 20, PAGE_BYTES = 4096, MALLOC_OFFSET = 16 };

static enum { ALLREDUCE, ALLGATHER, ALLTOALL, UNKNOWN } collective;
static const char *const names[] = {"allreduce", "allgather", "alltoall"};
static int rank, size;
static bool from_mpi, rewrites;
static const char *gate;

struct buffers {
    float *in, *out;
    size_t in_count, out_count;
    int count;
};

static _Noreturn void stop(const char *reason)
{
    fprintf(stderr, "yardstick: %s\n", reason);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static void call(const struct buffers *b)
{
    if (collective == ALLREDUCE)
        MPI_Allreduce(b->in, b->out, b->count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    else if (collective == ALLGATHER)
        MPI_Allgather(b->in, b->count, MPI_FLOAT, b->out, b->count, MPI_FLOAT, MPI_COMM_WORLD);
    else
        MPI_Alltoall(b->in, b->count, MPI_FLOAT, b->out, b->count, MPI_FLOAT, MPI_COMM_WORLD);
}

static float value(size_t of_rank, size_t i, int round)
{
    return (float)((of_rank * 7 + i * 3 + round) % 251);
}

static float expected(size_t i, size_t count, int round)
{
    if (collective != ALLREDUCE)
        return value(i / count, (collective == ALLTOALL ? rank * count : 0) + i % count, round);
    float sum = 0;
    for (int r = 0; r < size; r++)
        sum += value(r, i, round);
    return sum;
}

static void check(const struct buffers *b, int round)
{
    for (size_t i = 0; i < b->in_count; i++)
        b->in[i] = value(rank, i, round);
    call(b);
    for (size_t i = 0; i < b->out_count; i++)
        if (b->out[i] != expected(i, b->count, round))
            stop("a result is wrong");
}

/* Returns the time that it took. Ranks leave it together, so the next call waits for none. */
static double rewrite(const struct buffers *b)
{
    double start = MPI_Wtime();
    for (size_t i = 0; i < b->in_count; i++)
        b->in[i] = b->out[i] * 0x1p-12F + 1;
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

static double time_batch(const struct buffers *b, int calls)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < calls; i++) {
        if (rewrites)
            start += rewrite(b);
        call(b);
    }
    double mine = (MPI_Wtime() - start) / calls, slowest;
    MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest;
}

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* An ordinary buffer starts where malloc() first puts a long one. Memory that it reuses could start
 * anywhere, and some offsets between two buffers make the peers' copies several times slower. */
static float *allocate(size_t count)
{
    void *memory = NULL;
    size_t bytes = count * sizeof(float);
    if (from_mpi)
        MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &memory);
    else if (posix_memalign(&memory, PAGE_BYTES, MALLOC_OFFSET + bytes) == 0)
        memory = (char *)memory + MALLOC_OFFSET;
    if (!memory)
        stop("there is no memory for the buffers");
    return memory;
}

static void release(float *buffer)
{
    if (from_mpi)
        MPI_Free_mem(buffer);
    else
        free((char *)buffer - MALLOC_OFFSET);
}

static double measure(int count, double seconds)
{
    struct buffers b = {.count = count,
                        .in_count = (size_t)count * (collective == ALLTOALL ? size : 1),
                        .out_count = (size_t)count * (collective == ALLREDUCE ? 1 : size)};
    b.in = allocate(b.in_count);
    b.out = allocate(b.out_count);

    check(&b, 0);
    int calls = 1;
    while (calls < MOST_CALLS && time_batch(&b, calls) * calls < seconds / BATCHES / 2)
        calls *= 2;
    double times[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++)
        times[batch] = time_batch(&b, calls);
    check(&b, 1);

    release(b.in);
    release(b.out);
    qsort(times, BATCHES, sizeof *times, ascending);
    return times[BATCHES / 2];
}

/* Ranks that one process has woken tend to land on one CPU. Each may move again afterwards. */
static void spread_out(void)
{
    cpu_set_t allowed, own;
    CPU_ZERO(&own);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (int cpu = 0, passed = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && passed++ == rank % CPU_COUNT(&allowed))
            CPU_SET(cpu, &own);
    if (sched_setaffinity(0, sizeof own, &own) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static void wait_at_gate(void)
{
    static int descriptor = -1;
    char token;
    if (!gate)
        return;
    if (descriptor < 0) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            puts("ready");
        fflush(stdout);
        descriptor = open(gate, O_RDONLY);
    }
    if (descriptor < 0 || read(descriptor, &token, 1) != 1)
        stop("the gate is closed");
    spread_out();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (; argc > 1; argc--, argv++) {
        if (strcmp(argv[1], "--alloc-mem") == 0)
            from_mpi = true;
        else if (strcmp(argv[1], "--rewrite") == 0)
            rewrites = true;
        else if (strcmp(argv[1], "--gate") == 0 && argc > 2)
            argc--, gate = (++argv)[1];
        else
            break;
    }
    while (argc > 1 && collective < UNKNOWN && strcmp(argv[1], names[collective]) != 0)
        collective++;
    if (argc < 4 || collective == UNKNOWN)
        stop("usage: yardstick [--alloc-mem] [--rewrite] [--gate FIFO] "
             "allreduce|allgather|alltoall SECONDS BYTES...");

    for (int i = 3; i < argc; i++) {
        char *end;
        unsigned long long count = strtoull(argv[i], &end, 10) / sizeof(float);
        if (*end || count < 1 || count > INT_MAX)
            stop("a size must be a number of bytes, from 4 to below 8 GiB");
        wait_at_gate();
        double seconds = measure((int)count, strtod(argv[2], NULL));
        if (rank == 0)
            printf("%s %s %.4f\n", argv[1], argv[i], seconds * 1e6);
        fflush(stdout);
    }
    wait_at_gate();
    return MPI_Finalize();
}
