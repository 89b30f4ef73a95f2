/* A rank of a trial. It makes random calls and checks every result. After each failure it shrinks,
 * and it ends once a few calls have succeeded with no casualty among the ranks. */
#include "tests/chaos/trial.h"

#include "base/clock.h"
#include "base/integer.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum kind { ALLREDUCE, REDUCE_SCATTER, ALLGATHER, ALLTOALL, BROADCAST, BARRIER, KINDS };
enum oddity { COUNT, TYPE, OPERATION, ROOT, CALL, ODDITIES };

enum { COUNT_MAX = 1 << 16, CALM_STEPS = 4 };

struct call {
    enum kind kind;
    size_t count;
    fab_dtype dtype;
    fab_op op;
    int root;
    bool waits_later;
};

static const struct trial *trial;
static int own_rank, round_number;
static int32_t *input, *output;

/* In such a trial the ranks of a host use each other's buffers in place. */
static bool lends(void)
{
    return fab_hash(trial->seed, 0) % 3 == 0;
}

static void make_buffers(fab_comm *world)
{
    static int32_t plain[2][RANKS_MAX * COUNT_MAX + 1];
    fab_mem *memories[2];
    for (int i = 0; i < 2 && lends(); i++)
        CHECK(fab_mem_alloc(world, sizeof plain[i], &memories[i]) == FAB_OK);
    input = lends() ? fab_mem_address(memories[0]) : plain[0];
    output = lends() ? fab_mem_address(memories[1]) : plain[1];
}

static void say(const char *word, const char *text)
{
    printf("%d %s %d %s\n", own_rank, word, round_number, text);
    fflush(stdout);
}

static void say_number(const char *word, long long number)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", number);
    say(word, text);
}

static void say_error(const char *word, fab_status status)
{
    char text[600];
    snprintf(text, sizeof text, "%s %s", fab_status_name(status), fab_last_error());
    say(word, text);
}

static void set_off(enum fault fault)
{
    say_number("strikes", fab_clock_now() + (fault == CUT ? 0 : trial->delay * FAB_MICROSECOND));
    if (fault == CUT)
        say("cut", "");
    if (fault == STOP)
        say_number("pid", getpid());
    if (fault != KILL && fault != STOP)
        return;
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                             .sigev_signo = fault == KILL ? SIGKILL : SIGSTOP};
    struct itimerspec when = {.it_value.tv_nsec = trial->delay * FAB_MICROSECOND};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &when, NULL) == 0);
}

static int32_t value_of(int rank, int step, size_t index)
{
    return (int32_t)((rank + 1) * (index % 1009 + 1) + step % 1000);
}

static int32_t expected(const struct call *call, int rank, int size, int step, size_t index)
{
    int block = (int)(index / call->count);
    size_t within = index % call->count;
    if (call->kind == ALLGATHER || call->kind == ALLTOALL)
        return value_of(block, step, (call->kind == ALLTOALL ? rank * call->count : 0) + within);
    if (call->kind == BROADCAST)
        return value_of(call->root, step, index);
    int32_t sum = 0;
    for (int other = 0; other < size; other++)
        sum += value_of(other, step, (call->kind == ALLREDUCE ? 0 : rank * call->count) + index);
    return sum;
}

static fab_status make(fab_comm *comm, const struct call *call, const fab_opts *opts)
{
    switch (call->kind) {
    case ALLREDUCE:
        return fab_allreduce(comm, input, output, call->count, call->dtype, call->op, opts);
    case REDUCE_SCATTER:
        return fab_reduce_scatter(comm, input, output, call->count, call->dtype, call->op, opts);
    case ALLGATHER:
        return fab_allgather(comm, input, output, call->count, call->dtype, opts);
    case ALLTOALL:
        return fab_alltoall(comm, input, output, call->count, call->dtype, opts);
    case BROADCAST:
        return fab_broadcast(comm, fab_comm_rank(comm) == call->root ? input : output, call->count,
                             call->dtype, call->root, opts);
    default:
        return fab_barrier(comm, opts);
    }
}

static struct call draw_call(int step, int size)
{
    uint64_t random = fab_hash(fab_hash(trial->seed, round_number), step);
    size_t most = (size_t)1 << (random >> 8) % fab_log2_floor(COUNT_MAX);
    if (lends() && (random >> 56 & 1))
        return (struct call){ALLREDUCE, COUNT_MAX, FAB_I32, FAB_SUM, 0, false};
    return (struct call){(enum kind)(random % KINDS),  1 + (random >> 16) % most, FAB_I32, FAB_SUM,
                         (int)((random >> 40) % size), random >> 60 == 0};
}

/* The call becomes one that has the argument in question. */
static void disagree(struct call *call, int size)
{
    enum oddity oddity = (enum oddity)(trial->variant % ODDITIES);
    if (oddity == ROOT)
        call->kind = BROADCAST;
    else if (oddity == OPERATION || (oddity != CALL && call->kind == BARRIER))
        call->kind = trial->variant % 2 ? ALLREDUCE : REDUCE_SCATTER;
    if (own_rank != trial->victim)
        return;
    if (oddity == COUNT)
        call->count = call->count > 500 ? call->count / 300 : call->count * 100;
    else if (oddity == TYPE)
        call->dtype = FAB_F32;
    else if (oddity == OPERATION)
        call->op = FAB_MAX;
    else if (oddity == ROOT)
        call->root = (call->root + 1 + trial->variant % (size - 1)) % size;
    else
        call->kind = (enum kind)((call->kind + 1 + trial->variant / 12) % KINDS);
}

static fab_status take_step(fab_comm *comm, int step)
{
    int rank = fab_comm_rank(comm), size = fab_comm_size(comm);
    struct call call = draw_call(step, size);
    if (round_number == 0 && step == trial->step) {
        if (own_rank == trial->first_victim)
            set_off(KILL);
        else if (own_rank == trial->victim && trial->moment == IN_CALL)
            set_off(trial->fault);
        if (trial->fault == MISMATCH)
            disagree(&call, size);
    }

    bool spreads = call.kind == ALLGATHER || call.kind == ALLTOALL;
    bool gets_nothing = call.kind == BARRIER || (call.kind == BROADCAST && rank == call.root);
    size_t results = gets_nothing ? 0 : call.count * (spreads ? size : 1);
    for (size_t i = 0; i < call.count * size; i++)
        input[i] = value_of(rank, step, i);
    output[results] = -1;

    fab_request *request = NULL;
    fab_opts opts = FAB_OPTS_INIT;
    opts.algorithm = trial->algorithm;
    opts.request = call.waits_later ? &request : NULL;
    fab_status status = make(comm, &call, &opts);
    if (status == FAB_OK)
        status = fab_wait(&request);

    CHECK(output[results] == -1);
    for (size_t i = 0; i < results && status == FAB_OK; i++)
        if (output[i] != expected(&call, rank, size, step, i))
            FAIL("WRONG RESULT on rank %d, in step %d, at element %zu", own_rank, step, i);
    return status;
}

static fab_status play_round(fab_comm *comm)
{
    unsigned members = 1U << own_rank;
    fab_status status = FAB_OK;
    if (round_number > 0) {
        say_number("size", fab_comm_size(comm));
        status = fab_allreduce(comm, &members, &members, 1, FAB_U32, FAB_BOR, NULL);
    }
    bool calm =
        round_number > 0 && (!(members & trial_casualties(trial)) || fab_comm_size(comm) == 1);
    for (int step = 0; status == FAB_OK && !(calm && step == CALM_STEPS); step++)
        status = take_step(comm, step);
    if (status == FAB_OK)
        say_number("members", members);
    return status;
}

static void play_rounds(fab_comm *comm)
{
    for (fab_status status; (status = play_round(comm)) != FAB_OK; round_number++) {
        bool hit = own_rank == trial->victim;
        if (!hit || trial->fault != STOP)
            say_number("hears", fab_clock_now());
        say_error("cause", status);
        if (hit && trial->moment == IN_SHRINK && round_number == 0)
            set_off(trial->fault);
        else if (hit && trial->fault == STOP)
            return;
        if ((status = fab_comm_shrink(comm, &comm)) != FAB_OK) {
            say_error("refused", status);
            return;
        }
    }
}

int trial_play(const struct trial *drawn)
{
    const char *rank = getenv("RANK");
    CHECK(rank);
    trial = drawn;
    own_rank = (int)strtol(rank, NULL, 10);
    if (own_rank == trial->victim && trial->moment == IN_START && trial->fault != CUT)
        set_off(trial->fault);

    fab_comm *world;
    fab_status status = fab_init(NULL, &world);
    if (status == FAB_OK) {
        make_buffers(world);
        play_rounds(world);
        status = fab_finalize(world);
    } else {
        say_error("cause", status);
    }
    say_error("ends", status);
    return 0;
}
