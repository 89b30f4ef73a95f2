/* What two cores allow an f32 AllReduce of two ranks, with no library in the way.
 *
 *     limit BYTES...
 *
 * For each size it prints "bytes shared private", the least microseconds of several batches.
 * Shared: both ranks map both buffers, and each sums one half and stores it for both.
 * Private: ordinary buffers, whose halves pass through a staging area with two banks. */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CHUNK = 16384, LINES = 16, IN_LINE = 14, BATCHES = 7, BYTES_MAX = 64 << 20 };

struct line {
    _Alignas(128) atomic_long meeting;
    float data[IN_LINE];
};

static struct line (*lines)[LINES];
static float (*stage)[2][CHUNK];
static float *ins[2], *outs[2];
static int me;
static long meetings;

static _Noreturn void stop(const char *reason)
{
    fprintf(stderr, "limit: %s\n", reason);
    exit(1);
}

static void *map(size_t bytes)
{
    void *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (memory == MAP_FAILED)
        stop("there is no memory for the buffers");
    return memory;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void meet(void)
{
    long line = ++meetings % LINES;
    atomic_store_explicit(&lines[me][line].meeting, meetings, memory_order_release);
    while (atomic_load_explicit(&lines[!me][line].meeting, memory_order_acquire) < meetings) {
    }
}

static void sum_in_line(size_t count)
{
    memcpy(lines[me][(meetings + 1) % LINES].data, ins[me], count * sizeof(float));
    meet();
    for (size_t i = 0; i < count; i++)
        outs[me][i] = ins[me][i] + lines[!me][meetings % LINES].data[i];
}

static void sum_shared(size_t count)
{
    float *restrict a = ins[0], *restrict b = ins[1], *restrict x = outs[0], *restrict y = outs[1];
    meet();
    for (size_t i = me * count / 2; i < (me + 1) * count / 2; i++)
        x[i] = y[i] = a[i] + b[i];
    meet();
}

static void sum_private(size_t count)
{
    float *restrict in = ins[me], *restrict out = outs[me];
    size_t half = count / 2;
    for (size_t done = 0; done < half; done += CHUNK) {
        size_t chunk = half - done < CHUNK ? half - done : CHUNK;
        size_t mine = me * half + done, theirs = !me * half + done;
        float *give = stage[me][meetings / 2 % 2], *restrict take = stage[!me][meetings / 2 % 2];
        memcpy(give, in + theirs, chunk * sizeof(float));
        meet();
        for (size_t i = 0; i < chunk; i++)
            out[mine + i] = take[i] += in[mine + i];
        meet();
        memcpy(out + theirs, give, chunk * sizeof(float));
    }
}

/* Negative if a sum is wrong: a rank that left now would leave the other spinning. */
static double least_time(void (*sum)(size_t), size_t count)
{
    long calls = 2 + 20000000 / ((long)count + 200);
    double least = 1e9;
    memset(outs[me], 0, count * sizeof(float));
    meet();
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (long call = 0; call < calls; call++)
            (count <= IN_LINE ? sum_in_line : sum)(count);
        double time = (now() - start) / (double)calls;
        least = time < least ? time : least;
    }
    for (size_t i = 0; i < count; i++)
        if (outs[me][i] != 3)
            return -1;
    return least * 1e6;
}

static size_t count_in(const char *text)
{
    char *end;
    unsigned long bytes = strtoul(text, &end, 10);
    if (*end || bytes == 0 || bytes > BYTES_MAX || bytes % 8 != 0)
        stop("a size must be a multiple of 8 bytes, up to 64 MiB");
    return bytes / sizeof(float);
}

static void take_own_cpu(const cpu_set_t *allowed)
{
    cpu_set_t own;
    CPU_ZERO(&own);
    for (int cpu = 0, passed = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, allowed) && passed++ == me)
            CPU_SET(cpu, &own);
    sched_setaffinity(0, sizeof own, &own);
}

int main(int argc, char **argv)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        stop("it needs two CPUs");
    for (int i = 1; i < argc; i++)
        count_in(argv[i]);
    for (int rank = 0; rank < 2; rank++) {
        ins[rank] = map(BYTES_MAX);
        outs[rank] = map(BYTES_MAX);
    }
    lines = map(2 * sizeof *lines);
    stage = map(2 * sizeof *stage);
    pid_t child = fork();
    if (child < 0)
        stop("cannot start the second rank");
    me = child == 0;
    take_own_cpu(&allowed);
    for (size_t i = 0; i < BYTES_MAX / sizeof(float); i++)
        ins[me][i] = (float)(me + 1);

    int wrong = 0;
    for (int i = 1; i < argc; i++) {
        double shared = least_time(sum_shared, count_in(argv[i]));
        double private = least_time(sum_private, count_in(argv[i]));
        wrong |= shared < 0 || private < 0;
        if (me == 0)
            printf("%s %.3f %.3f\n", argv[i], shared, private);
    }
    int status = 0;
    if (wrong || (me == 0 && (wait(&status) < 0 || status != 0)))
        stop("a sum is wrong");
    return 0;
}
