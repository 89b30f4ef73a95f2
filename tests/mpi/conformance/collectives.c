/* The collectives that move data. An item is three ints, which ranks lay out in different ways. */
#include "tests/mpi/conformance/report.h"

enum { COUNT_MAX = 800, WORDS_MAX = 6 * (COUNT_MAX + 4) * (RANKS_MAX + 1) };

struct blocks {
    int counts[RANKS_MAX], offsets[RANKS_MAX], bytes[RANKS_MAX];
    MPI_Count large_counts[RANKS_MAX];
    MPI_Aint large_offsets[RANKS_MAX], large_bytes[RANKS_MAX];
    MPI_Datatype types[RANKS_MAX];
};

static int input[WORDS_MAX], output[WORDS_MAX], words;
static MPI_Datatype layouts[2], send_type, recv_type;
static bool in_place;
static int count;

static void prepare(void)
{
    for (int i = 0; i < words; i++) {
        input[i] = rank << 20 | i;
        output[i] = -input[i];
    }
}

static void note_result(const char *name)
{
    note("%s of %d, form %d, in place %d: %08x, leaving %08x", name, count, form, in_place,
         digest(output, words * sizeof(int)), digest(input, words * sizeof(int)));
    memset(input, 0, words * sizeof(int));
    memset(output, 0, words * sizeof(int));
}

static int count_between(int one, int other)
{
    return (one + other) % 3 == 2 ? 0 : count + (one + other) % 2;
}

/* Backwards, with gaps. */
static struct blocks blocks_for(int other, MPI_Datatype type)
{
    struct blocks blocks = {0};
    for (int i = 0; i < size; i++) {
        blocks.large_counts[i] = blocks.counts[i] = count_between(i, other);
        blocks.large_offsets[i] = blocks.offsets[i] = (size - 1 - i) * (count + 2);
        blocks.large_bytes[i] = blocks.bytes[i] = blocks.offsets[i] * 6 * (int)sizeof(int);
        blocks.types[i] = i % 2 ? type : layouts[0];
    }
    return blocks;
}

static void check_even(MPI_Comm comm, int root)
{
    const void *send = in_place ? MPI_IN_PLACE : input;
    bool root_in_place = in_place && rank == root;
    RUN(prepare, Bcast, Ibcast, output, count, recv_type, root, comm);
    note_result("bcast");
    RUN(prepare, Allgather, Iallgather, send, count, send_type, output, count, recv_type, comm);
    note_result("allgather");
    RUN(prepare, Alltoall, Ialltoall, send, count, send_type, output, count, recv_type, comm);
    note_result("alltoall");
    RUN(prepare, Gather, Igather, root_in_place ? send : input, count, send_type, output, count,
        recv_type, root, comm);
    note_result("gather");
    RUN(prepare, Scatter, Iscatter, input, count, send_type, root_in_place ? MPI_IN_PLACE : output,
        count, recv_type, root, comm);
    note_result("scatter");
}

#define USUAL(blocks) (blocks).counts, (blocks).offsets
#define LARGE(blocks) (blocks).large_counts, (blocks).large_offsets

static void check_uneven(MPI_Comm comm, int root)
{
    const void *send = in_place ? MPI_IN_PLACE : input, *to_root = rank == root ? send : input;
    void *from_root = in_place && rank == root ? MPI_IN_PLACE : output;
    struct blocks all = blocks_for(0, recv_type), out = blocks_for(rank, send_type),
                  in = blocks_for(rank, recv_type);
    int own = all.counts[rank];
    RUN_UNEVEN(prepare, Allgatherv, Iallgatherv,
               (send, own, send_type, output, LARGE(all), recv_type, comm), send, own, send_type,
               output, USUAL(all), recv_type, comm);
    note_result("allgatherv");
    RUN_UNEVEN(prepare, Gatherv, Igatherv,
               (to_root, own, send_type, output, LARGE(all), recv_type, root, comm), to_root, own,
               send_type, output, USUAL(all), recv_type, root, comm);
    note_result("gatherv");
    RUN_UNEVEN(prepare, Scatterv, Iscatterv,
               (input, LARGE(all), send_type, from_root, own, recv_type, root, comm), input,
               USUAL(all), send_type, from_root, own, recv_type, root, comm);
    note_result("scatterv");
    RUN_UNEVEN(prepare, Alltoallv, Ialltoallv,
               (send, LARGE(out), send_type, output, LARGE(in), recv_type, comm), send, USUAL(out),
               send_type, output, USUAL(in), recv_type, comm);
    note_result("alltoallv");
    RUN_UNEVEN(prepare, Alltoallw, Ialltoallw,
               (send, out.large_counts, out.large_bytes, out.types, output, in.large_counts,
                in.large_bytes, in.types, comm),
               send, out.counts, out.bytes, out.types, output, in.counts, in.bytes, in.types, comm);
    note_result("alltoallw");
}

/* A line of ranks, so the ends have no neighbor on one side. */
static void check_neighbors(MPI_Comm line)
{
    struct blocks two = {{count, count},        {count + 1, 0}, {0},
                         {count, count},        {count + 1, 0}, {24 * (MPI_Aint)count, 0},
                         {send_type, recv_type}};
    RUN(prepare, Neighbor_allgather, Ineighbor_allgather, input, count, send_type, output, count,
        recv_type, line);
    note_result("neighbor_allgather");
    RUN(prepare, Neighbor_alltoall, Ineighbor_alltoall, input, count, send_type, output, count,
        recv_type, line);
    note_result("neighbor_alltoall");
    RUN_UNEVEN(prepare, Neighbor_allgatherv, Ineighbor_allgatherv,
               (input, count, send_type, output, LARGE(two), recv_type, line), input, count,
               send_type, output, USUAL(two), recv_type, line);
    note_result("neighbor_allgatherv");
    RUN_UNEVEN(prepare, Neighbor_alltoallv, Ineighbor_alltoallv,
               (input, LARGE(two), send_type, output, LARGE(two), recv_type, line), input,
               USUAL(two), send_type, output, USUAL(two), recv_type, line);
    note_result("neighbor_alltoallv");
    RUN_UNEVEN(prepare, Neighbor_alltoallw, Ineighbor_alltoallw,
               (input, two.large_counts, two.large_bytes, two.types, output, two.large_counts,
                two.large_bytes, two.types, line),
               input, two.counts, two.large_bytes, two.types, output, two.counts, two.large_bytes,
               two.types, line);
    note_result("neighbor_alltoallw");
}

void check_collectives(void)
{
    static const int counts[] = {0, 5, COUNT_MAX};
    MPI_Comm line;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){false}, false, &line);
    MPI_Type_contiguous(3, MPI_INT, &layouts[0]);
    MPI_Type_indexed(2, (int[]){2, 1}, (int[]){3, 0}, MPI_INT, &layouts[1]);
    MPI_Type_commit(&layouts[0]);
    MPI_Type_commit(&layouts[1]);
    for (int variant = 0; variant < 4 * LENGTH(counts); variant++) {
        bool gaps = variant & 2;
        in_place = variant & 1;
        count = counts[variant / 4];
        words = 6 * (count + 4) * (size + 1);
        send_type = layouts[gaps && rank % 2 == 0];
        recv_type = layouts[gaps && rank % 3 != 1];
        for (form = BLOCKING; form < FORMS; form++) {
            check_even(MPI_COMM_WORLD, variant % size);
            check_uneven(MPI_COMM_WORLD, variant % size);
            if (!in_place)
                check_neighbors(line);
        }
    }
    MPI_Type_free(&layouts[0]);
    MPI_Type_free(&layouts[1]);
    MPI_Comm_free(&line);
}
