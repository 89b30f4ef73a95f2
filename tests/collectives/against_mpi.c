/* Seeded random calls, checked against Open MPI's result for the same input. Run it under mpirun;
 * fabcoll finds its ranks through MPI. */
#include "tests/collectives/options.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct trial *current; /* MPI gives an operation no context */

static void user_function(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    apply_user_op(current->op, left, right, *count, current->dtype);
}

static int allgather(const void *mine, void *all, size_t bytes, void *context)
{
    (void)context;
    return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

struct mpi_side {
    void *base;
    int *counts, *offsets;
};

static struct mpi_side convert(const struct trial *trial, const struct side *side, char *memory)
{
    struct mpi_side converted = {side->base ? memory + (side->base - trial->memory) : NULL,
                                 allocate(trial->size, sizeof(int)),
                                 allocate(trial->size, sizeof(int))};
    for (int i = 0; i < side->blocks; i++) {
        converted.counts[i] = (int)side->counts[i];
        converted.offsets[i] = (int)side->offsets[i];
    }
    return converted;
}

static int call_mpi(const struct trial *t, struct mpi_side s, struct mpi_side r, MPI_Op op)
{
    /* MPI lacks the narrow floats, but they are only moved, or given to a user's function. */
    const MPI_Datatype types[DTYPE_COUNT] = {MPI_INT8_T,  MPI_UINT8_T,  MPI_INT16_T,  MPI_UINT16_T,
                                             MPI_INT32_T, MPI_UINT32_T, MPI_INT64_T,  MPI_UINT64_T,
                                             MPI_UINT8_T, MPI_UINT8_T,  MPI_UINT16_T, MPI_UINT16_T,
                                             MPI_FLOAT,   MPI_DOUBLE};
    MPI_Datatype type = types[t->dtype];
    MPI_Comm all = MPI_COMM_WORLD;
    int n = (int)t->count;
    switch (t->kind) {
    case BARRIER:
        return MPI_Barrier(all);
    case BROADCAST:
        return MPI_Bcast(r.base, n, type, t->root, all);
    case ALLREDUCE:
        return MPI_Allreduce(s.base, r.base, n, type, op, all);
    case REDUCE:
        return MPI_Reduce(s.base, r.base, n, type, op, t->root, all);
    case SCAN:
        return MPI_Scan(s.base, r.base, n, type, op, all);
    case EXSCAN:
        return MPI_Exscan(s.base, r.base, n, type, op, all);
    case REDUCE_SCATTER:
        return MPI_Reduce_scatter_block(s.base, r.base, n, type, op, all);
    case REDUCE_SCATTERV:
        return MPI_Reduce_scatter(s.base, r.base, s.counts, type, op, all);
    case ALLGATHER:
        return MPI_Allgather(s.base, n, type, r.base, n, type, all);
    case ALLGATHERV:
        return MPI_Allgatherv(s.base, s.counts[0], type, r.base, r.counts, r.offsets, type, all);
    case GATHER:
        return MPI_Gather(s.base, n, type, r.base, n, type, t->root, all);
    case GATHERV:
        return MPI_Gatherv(s.base, s.counts[0], type, r.base, r.counts, r.offsets, type, t->root,
                           all);
    case SCATTER:
        return MPI_Scatter(s.base, n, type, r.base, n, type, t->root, all);
    case SCATTERV:
        return MPI_Scatterv(s.base, s.counts, s.offsets, type, r.base, r.counts[0], type, t->root,
                            all);
    case ALLTOALL:
        return MPI_Alltoall(s.base, n, type, r.base, n, type, all);
    case ALLTOALLV:
        return MPI_Alltoallv(s.base, s.counts, s.offsets, type, r.base, r.counts, r.offsets, type,
                             all);
    default:
        return MPI_Sendrecv(s.base, n, type, (t->rank + t->root) % t->size, 0, r.base, n, type,
                            (t->rank + t->size - t->root) % t->size, 0, all, MPI_STATUS_IGNORE);
    }
}

/* MPI reads the trial's own input, and writes to the copy that fabcoll's result must equal. */
static void expect_what_mpi_gives(struct trial *trial)
{
    const MPI_Op built_in[ALL_OP_COUNT] = {MPI_SUM,     MPI_PROD, MPI_MIN, MPI_MAX,
                                           MPI_OP_NULL, MPI_LAND, MPI_LOR, MPI_LXOR,
                                           MPI_BAND,    MPI_BOR,  MPI_BXOR};
    MPI_Op op = built_in[trial->op];
    current = trial;
    if (trial->op >= OP_COUNT)
        MPI_Op_create(user_function, trial->op != USER_IN_ORDER, &op);
    memcpy(trial->expected, trial->memory, trial->memory_bytes);
    struct mpi_side send = convert(trial, &trial->send, trial->memory);
    struct mpi_side recv = convert(trial, &trial->recv, trial->expected);
    CHECK(call_mpi(trial, send, recv, op) == MPI_SUCCESS);
    if (trial->op >= OP_COUNT)
        MPI_Op_free(&op);
    current = NULL;
    free(send.counts);
    free(send.offsets);
    free(recv.counts);
    free(recv.offsets);
}

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    fab_config *config;
    fab_comm *world;
    SUCCEEDS(fab_config_create(&config));
    SUCCEEDS(fab_config_set_bootstrap(config, rank, size, allgather, NULL));
    SUCCEEDS(fab_init(config, &world));
    fab_config_free(config);

    CHECK(!options.sweep);
    for (uint64_t index = options.first; index - options.first < options.cases; index++) {
        struct trial trial = trial_draw(world, options_case_seed(&options, index),
                                        index % KIND_COUNT, options.max_bytes, false, true);
        options_blame(&options, world, index, &trial);
        trial_allocate(&trial);
        trial_fill(&trial, 0);
        expect_what_mpi_gives(&trial);

        /* Neither library advances while a rank waits in the other, so ranks change together. */
        MPI_Barrier(MPI_COMM_WORLD);
        trial_start(&trial);
        trial_finish(&trial, false);
        trial_compare(&trial);
        trial_free(&trial);
    }

    SUCCEEDS(fab_finalize(world));
    MPI_Finalize();
    if (rank == 0)
        printf("passed %" PRIu64 " cases\n", options.cases);
    return 0;
}
