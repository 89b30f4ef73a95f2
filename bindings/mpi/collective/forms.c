/* The standard's collective functions: blocking, immediate and persistent, in both widths. */
#include "bindings/mpi/collective/movement.h"
#include "bindings/mpi/collective/reduce.h"

/* No hint changes how a collective runs. */
static int check_hints(MPI_Info info)
{
    struct mpi_info *hints;
    return mpi_info_get_hints(info, &hints);
}

#define FORMS(Name, Iname, _c, body, ...)                                                          \
    BLOCKING_FUNCTION(Name##_c, body, __VA_ARGS__)                                                 \
    REQUEST_FUNCTION(Iname##_c, IMMEDIATE, body, __VA_ARGS__)                                      \
    REQUEST_FUNCTION(Name##_init##_c, PERSISTENT, check_hints(info) ? MPI_ERR_INFO : (body),       \
                     __VA_ARGS__, MPI_Info info)

/* The parameters for the buffer called `side`, and the same as a struct. */
#define EVEN(side, Count) void *side##buf, Count side##count, MPI_Datatype side##type
#define UNEVEN(side, Count, Step)                                                                  \
    void *side##buf, const Count side##counts[], const Step side##displs[], MPI_Datatype side##type
#define TYPED(side, Count, Step)                                                                   \
    void *side##buf, const Count side##counts[], const Step side##displs[],                        \
        const MPI_Datatype side##types[]

#define BUFFER(side)      (&(struct mpi_buffer){side##buf, side##count, side##type})
#define BLOCKS(side, ...) (&(struct mpi_blocks){side##buf, __VA_ARGS__})
#define SAME(side)        BLOCKS(side, side##count, 0, .type = side##type)
#define IN_TURN(side)     BLOCKS(side, side##count, side##count, .type = side##type)
#define LISTED(side, ...)                                                                          \
    BLOCKS(side, 0, 0, NUMBERS(side##counts), NUMBERS(side##displs), __VA_ARGS__)
#define UNEVEN_BLOCKS(side) LISTED(side, side##type, NULL)
#define TYPED_BLOCKS(side)  LISTED(side, NULL, side##types)

#define REDUCTION(kind, root, count, counts)                                                       \
    mpi_reduce(call,                                                                               \
               &(struct mpi_reduction){kind, root, sendbuf, recvbuf, count, counts, datatype, op})
#define OPERANDS(...)                                                                              \
    const void *sendbuf, void *recvbuf, __VA_ARGS__, MPI_Datatype datatype, MPI_Op op

/* `Step` is the type of a displacement. */
/* clang-format off */
#define COLLECTIVES(_c, Count, Step)                                                               \
    FORMS(Bcast, Ibcast, _c, mpi_bcast(call, BUFFER(data), root),                                  \
          EVEN(data, Count), int root, MPI_Comm comm)                                              \
    FORMS(Allgather, Iallgather, _c, mpi_allgather(call, BUFFER(send), BUFFER(recv)),              \
          const EVEN(send, Count), EVEN(recv, Count), MPI_Comm comm)                               \
    FORMS(Alltoall, Ialltoall, _c, mpi_alltoall(call, BUFFER(send), BUFFER(recv)),                 \
          const EVEN(send, Count), EVEN(recv, Count), MPI_Comm comm)                               \
    FORMS(Gather, Igather, _c, mpi_gather(call, BUFFER(send), BUFFER(recv), root),                 \
          const EVEN(send, Count), EVEN(recv, Count), int root, MPI_Comm comm)                     \
    FORMS(Scatter, Iscatter, _c, mpi_scatter(call, BUFFER(send), BUFFER(recv), root),              \
          const EVEN(send, Count), EVEN(recv, Count), int root, MPI_Comm comm)                     \
                                                                                                   \
    FORMS(Allgatherv, Iallgatherv, _c, mpi_allgatherv(call, BUFFER(send), UNEVEN_BLOCKS(recv)),    \
          const EVEN(send, Count), UNEVEN(recv, Count, Step), MPI_Comm comm)                       \
    FORMS(Gatherv, Igatherv, _c, mpi_gatherv(call, BUFFER(send), UNEVEN_BLOCKS(recv), root),       \
          const EVEN(send, Count), UNEVEN(recv, Count, Step), int root, MPI_Comm comm)             \
    FORMS(Scatterv, Iscatterv, _c, mpi_scatterv(call, UNEVEN_BLOCKS(send), BUFFER(recv), root),    \
          const UNEVEN(send, Count, Step), EVEN(recv, Count), int root, MPI_Comm comm)             \
    FORMS(Alltoallv, Ialltoallv, _c,                                                               \
          mpi_alltoallv(call, UNEVEN_BLOCKS(send), UNEVEN_BLOCKS(recv)),                           \
          const UNEVEN(send, Count, Step), UNEVEN(recv, Count, Step), MPI_Comm comm)               \
    FORMS(Alltoallw, Ialltoallw, _c, mpi_alltoallv(call, TYPED_BLOCKS(send), TYPED_BLOCKS(recv)),  \
          const TYPED(send, Count, Step), TYPED(recv, Count, Step), MPI_Comm comm)                 \
                                                                                                   \
    FORMS(Allreduce, Iallreduce, _c, REDUCTION(ALLREDUCE, 0, count, NULL),                         \
          OPERANDS(Count count), MPI_Comm comm)                                                    \
    FORMS(Reduce, Ireduce, _c, REDUCTION(REDUCE, root, count, NULL),                               \
          OPERANDS(Count count), int root, MPI_Comm comm)                                          \
    FORMS(Scan, Iscan, _c, REDUCTION(SCAN, 0, count, NULL),                                        \
          OPERANDS(Count count), MPI_Comm comm)                                                    \
    FORMS(Exscan, Iexscan, _c, REDUCTION(EXSCAN, 0, count, NULL),                                  \
          OPERANDS(Count count), MPI_Comm comm)                                                    \
    FORMS(Reduce_scatter_block, Ireduce_scatter_block, _c,                                         \
          REDUCTION(REDUCE_SCATTER, 0, recvcount, NULL),                                           \
          OPERANDS(Count recvcount), MPI_Comm comm)                                                \
    FORMS(Reduce_scatter, Ireduce_scatter, _c,                                                     \
          REDUCTION(REDUCE_SCATTER, 0, 0, &NUMBERS(recvcounts)),                                   \
          OPERANDS(const Count recvcounts[]), MPI_Comm comm)                                       \
                                                                                                   \
    FORMS(Neighbor_allgather, Ineighbor_allgather, _c,                                             \
          mpi_neighbor_exchange(call, SAME(send), IN_TURN(recv)),                                  \
          const EVEN(send, Count), EVEN(recv, Count), MPI_Comm comm)                               \
    FORMS(Neighbor_alltoall, Ineighbor_alltoall, _c,                                               \
          mpi_neighbor_exchange(call, IN_TURN(send), IN_TURN(recv)),                               \
          const EVEN(send, Count), EVEN(recv, Count), MPI_Comm comm)                               \
    FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, _c,                                           \
          mpi_neighbor_exchange(call, SAME(send), UNEVEN_BLOCKS(recv)),                            \
          const EVEN(send, Count), UNEVEN(recv, Count, Step), MPI_Comm comm)                       \
    FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, _c,                                             \
          mpi_neighbor_exchange(call, UNEVEN_BLOCKS(send), UNEVEN_BLOCKS(recv)),                   \
          const UNEVEN(send, Count, Step), UNEVEN(recv, Count, Step), MPI_Comm comm)               \
    FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, _c,                                             \
          mpi_neighbor_exchange(call, TYPED_BLOCKS(send), TYPED_BLOCKS(recv)),                     \
          const TYPED(send, Count, MPI_Aint), TYPED(recv, Count, MPI_Aint), MPI_Comm comm)

FORMS(Barrier, Ibarrier, , mpi_barrier(call), MPI_Comm comm)
COLLECTIVES(, int, int)
COLLECTIVES(_c, MPI_Count, MPI_Aint)
/* clang-format on */
