#include "tests/collectives/trial.h"

#include <stdio.h>

const struct kind_info kinds[KIND_COUNT] = {
    [BARRIER] = {"barrier", 0},
    [BROADCAST] = {"broadcast", ROOT_SENDS},
    [ALLREDUCE] = {"allreduce", REDUCES},
    [REDUCE] = {"reduce", REDUCES | ROOT_RECEIVES},
    [SCAN] = {"scan", REDUCES},
    [EXSCAN] = {"exscan", REDUCES},
    [REDUCE_SCATTER] = {"reduce_scatter", REDUCES | SENDS_EACH},
    [REDUCE_SCATTERV] = {"reduce_scatterv", REDUCES | SENDS_EACH | UNEVEN},
    [ALLGATHER] = {"allgather", RECEIVES_EACH},
    [ALLGATHERV] = {"allgatherv", RECEIVES_EACH | UNEVEN},
    [GATHER] = {"gather", RECEIVES_EACH | ROOT_RECEIVES},
    [GATHERV] = {"gatherv", RECEIVES_EACH | ROOT_RECEIVES | UNEVEN},
    [SCATTER] = {"scatter", SENDS_EACH | ROOT_SENDS},
    [SCATTERV] = {"scatterv", SENDS_EACH | ROOT_SENDS | UNEVEN},
    [ALLTOALL] = {"alltoall", SENDS_EACH | RECEIVES_EACH},
    [ALLTOALLV] = {"alltoallv", SENDS_EACH | RECEIVES_EACH | UNEVEN},
    [SEND_RECV] = {"send_recv", 0},
};

/* Every order of magnitude is as likely, and so are the neighbours of powers of two. */
static size_t draw_count(uint64_t *random, size_t most)
{
    if (most == 0 || random_below(random, 30) == 0)
        return 0;
    size_t power = (size_t)1 << random_below(random, 64 - __builtin_clzll(most));
    size_t count = random_below(random, 3) == 0 ? power + random_below(random, 3) - 1
                                                : power + random_below(random, power);
    return count < most ? count : most;
}

static const char *draw_algorithm(uint64_t *random)
{
    int known = 0;
    while (fab_algorithm_name(known))
        known++;
    return fab_algorithm_name((int)random_below(random, known + 2));
}

static bool op_is_allowed(const struct trial *trial)
{
    if (trial->op >= OP_COUNT)
        return trial->op != USER_ROUNDING || (trial->reproducible && !trial->portable);
    if (trial->op == FAB_AVG && (trial->portable || trial->kind == SCAN || trial->kind == EXSCAN))
        return false;
    if (trial->portable && is_float(trial->dtype) && trial->dtype < FAB_F32)
        return false;
    return op_applies(trial->dtype, trial->op);
}

struct trial trial_draw(fab_comm *comm, uint64_t seed, enum kind kind, size_t max_bytes, bool exact,
                        bool portable)
{
    struct trial trial = {.seed = seed, .kind = kind, .portable = portable, .comm = comm};
    uint64_t *random = &seed;
    trial.rank = fab_comm_rank(comm);
    trial.size = fab_comm_size(comm);
    trial.mode = random_below(random, MODE_COUNT);
    trial.root = (int)random_below(random, trial.size);
    trial.algorithm = draw_algorithm(random);
    trial.in_place = kind == BROADCAST || (kind != SEND_RECV && random_below(random, 3) == 0);
    /* Only in an alltoall must the ranks agree on it. */
    uint64_t private = random_bits(random) + trial.rank;
    if (kind != BROADCAST && kind != ALLTOALL && kind != ALLTOALLV &&
        random_below(&private, 4) == 0)
        trial.in_place = false;
    trial.reproducible = random_below(random, 3) == 0;
    do {
        trial.dtype = random_below(random, DTYPE_COUNT);
        trial.op = random_below(random, 4) ? (int)random_below(random, ALL_OP_COUNT) : FAB_SUM;
    } while (has(&trial, REDUCES) && !op_is_allowed(&trial));
    trial.inexact = kind == ALLREDUCE && !trial.reproducible && !portable &&
                    trial.dtype >= FAB_F16 && (trial.op == FAB_SUM || trial.op == FAB_AVG) &&
                    random_below(random, 2);

    size_t blocks = has(&trial, SENDS_EACH | RECEIVES_EACH) ? trial.size : 1;
    size_t block_bytes = fab_dtype_size(trial.dtype) * blocks;
    size_t most = (max_bytes + block_bytes - 1) / block_bytes;
    trial.count = kind == BARRIER ? 0 : exact ? most : draw_count(random, most);
    return trial;
}

void trial_describe(const struct trial *trial, char *text, size_t room)
{
    static const char *const modes[] = {"blocking", "non-blocking", "persistent"};
    static const char *const user_ops[] = {"user commutative", "user in order", "user rounding"};
    const char *op = trial->op < OP_COUNT ? fab_op_name(trial->op) : user_ops[trial->op - OP_COUNT];
    snprintf(text, room, "rank %d of %d: %s %s, %zu %s %s, root %d, algorithm %s%s%s", trial->rank,
             trial->size, modes[trial->mode], kinds[trial->kind].name, trial->count,
             fab_dtype_name(trial->dtype), has(trial, REDUCES) ? op : "moved", trial->root,
             trial->algorithm ? trial->algorithm : "auto", trial->in_place ? ", in place" : "",
             trial->reproducible ? ", reproducible" : "");
}
