/*     cases NAME
 *
 * What the comparison with another MPI cannot show: MPI 4 and 5, failures, and this layer's own
 * promises. */
#include "tests/collectives/check.h"

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, next, previous, barriers;

/* A profiler's wrapper. */
int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

static void check_refusal(int line, int code, int expected, const char *words)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    if (code != expected || !strstr(text, words))
        fail_at(__FILE__, line, "got %d, \"%s\"", code, text);
}

#define REFUSED(call, class, words) check_refusal(__LINE__, call, MPI_ERR_##class, words)

static void profiling(void)
{
    MPI_Barrier(WORLD);
    PMPI_Barrier(WORLD);
    CHECK(barriers == 1);
}

/* More of them than a communicator runs at once, and odd ranks start them backwards. */
static void persistent_calls_start_in_any_order(void)
{
    enum { CALLS = 7 };
    MPI_Request made[CALLS], started[CALLS];
    int values[CALLS];
    for (int i = 0; i < CALLS; i++) {
        if (i == 0)
            MPI_Barrier_init(WORLD, MPI_INFO_NULL, &made[i]);
        else
            MPI_Allreduce_init(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL,
                               &made[i]);
        started[rank % 2 ? CALLS - 1 - i : i] = made[i];
    }
    for (int round = 1; round < 4; round++) {
        for (int i = 0; i < CALLS; i++)
            values[i] = round * i;
        MPI_Startall(CALLS, started);
        MPI_Barrier(WORLD);
        MPI_Waitall(CALLS, started, MPI_STATUSES_IGNORE);
        for (int i = 0; i < CALLS; i++)
            CHECK(values[i] == round * i * size);
    }
    for (int i = 0; i < CALLS; i++)
        MPI_Request_free(&made[i]);
}

static void add_large(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    CHECK(*type != MPI_DATATYPE_NULL);
    for (MPI_Count i = 0; i < 3 * *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void requests_keep_what_is_freed(void)
{
    MPI_Comm comm;
    MPI_Datatype triple;
    MPI_Op op;
    MPI_Request request;
    int values[] = {1, 2, 3};
    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_contiguous_c(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Op_create_c(add_large, true, &op);
    MPI_Allreduce_init(MPI_IN_PLACE, values, 1, triple, op, comm, MPI_INFO_NULL, &request);
    MPI_Op_free(&op);
    MPI_Type_free(&triple);
    MPI_Comm_free(&comm);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    CHECK(values[0] == size && values[2] == 3 * size);
}

/* The buffer has room for one message, which is too long to go before it is received. */
static void flushing_makes_room(void)
{
    static char space[MIB + MPI_BSEND_OVERHEAD], data[MIB];
    MPI_Request flush;
    int done, bytes;
    void *detached;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_attach_buffer(MPI_COMM_SELF, space, sizeof space);
    for (int round = 0; round < 2; round++) {
        CHECK(MPI_Bsend(data, 2 * MIB / 3, MPI_CHAR, 0, 0, MPI_COMM_SELF) == MPI_SUCCESS);
        REFUSED(MPI_Bsend(data, MIB, MPI_CHAR, 0, 0, MPI_COMM_SELF), BUFFER, "bytes free");
        MPI_Comm_iflush_buffer(MPI_COMM_SELF, &flush);
        MPI_Test(&flush, &done, MPI_STATUS_IGNORE);
        CHECK(!done);
        MPI_Recv(data, MIB, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        MPI_Wait(&flush, MPI_STATUS_IGNORE);
    }
    MPI_Comm_detach_buffer(MPI_COMM_SELF, &detached, &bytes);
    CHECK(detached == space && bytes == sizeof space);
}

static void counts_beyond_an_int(void)
{
    const MPI_Count many = ((MPI_Count)1 << 31) + 5;
    MPI_Datatype type;
    MPI_Status status;
    MPI_Count bytes;
    int small;
    MPI_Type_contiguous_c(many, MPI_SHORT, &type);
    MPI_Type_size(type, &small);
    MPI_Type_size_c(type, &bytes);
    CHECK(small == MPI_UNDEFINED && bytes == 2 * many);
    MPI_Status_set_elements_c(&status, type, many);
    MPI_Get_count(&status, MPI_SHORT, &small);
    MPI_Get_count_c(&status, MPI_SHORT, &bytes);
    CHECK(small == MPI_UNDEFINED && bytes == many);
    MPI_Type_free(&type);
}

static void odd_places(void)
{
    /* Blocks before the buffer's address, and operands that are not aligned. */
    int all[8] = {0}, ones[8], displs[8], expected = size * (size - 1) / 2, sum;
    char unaligned[2 * sizeof(int) + 1];
    for (int i = 0; i < size; i++)
        ones[i] = 1, displs[i] = -i;
    MPI_Allgatherv(&rank, 1, MPI_INT, all + 7, ones, displs, MPI_INT, WORLD);
    CHECK(all[8 - size] == size - 1);
    memcpy(unaligned + 1, &rank, sizeof rank);
    MPI_Allreduce(MPI_IN_PLACE, unaligned + 1, 1, MPI_INT, MPI_SUM, WORLD);
    memcpy(&sum, unaligned + 1, sizeof sum);
    CHECK(sum == expected);

    MPI_Datatype absolute;
    MPI_Aint addresses[2];
    MPI_Get_address(&sum, &addresses[0]);
    MPI_Get_address(&all[0], &addresses[1]);
    MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    sum = all[0] = rank + 7;
    MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, WORLD);
    CHECK(sum == 7 && all[0] == 7);
    MPI_Type_free(&absolute);

    /* Blocks that overlap, which other libraries allow. */
    MPI_Alltoallv((int[]){5}, ones, (int[8]){0}, MPI_INT, all, ones, (int[8]){0}, MPI_INT, WORLD);
    CHECK(all[0] == 5);

    /* In place, the lists for sending mean nothing, and must not be read. */
    const int *volatile nowhere = (const int *)sizeof(int);
    for (int i = 0; i < size; i++)
        all[i] = 10 * rank + i, displs[i] = i;
    MPI_Alltoallv(MPI_IN_PLACE, nowhere, nowhere, MPI_INT, all, ones, displs, MPI_INT, WORLD);
    CHECK(all[next] == 10 * next + rank);

    /* Both neighbors in a ring of one are the rank itself, and the blocks cross over. */
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_SELF, 1, ones, ones, false, &ring);
    MPI_Neighbor_alltoall((int[]){1, 2}, 1, MPI_INT, all, 1, MPI_INT, ring);
    CHECK(all[0] == 2 && all[1] == 1);
    MPI_Comm_free(&ring);

    uint16_t half = 0x3f80; /* 1 */
    MPI_Reduce_local(&(uint16_t){0x4000}, &half, 1, MPIX_BFLOAT16, MPI_SUM);
    CHECK(half == 0x4040);
}

static void *converse(void *own)
{
    MPI_Comm comm = *(MPI_Comm *)own;
    for (int i = 0, got, sum; i < 100; i++) {
        MPI_Request request;
        MPI_Message message;
        MPI_Isend(&rank, 1, MPI_INT, next, 0, WORLD, &request);
        MPI_Mprobe(MPI_ANY_SOURCE, 0, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, comm);
        CHECK(got == previous && sum == i * size);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t others[3];
    MPI_Comm comms[3];
    for (size_t i = 0; i < LENGTH(others); i++) {
        MPI_Comm_dup(WORLD, &comms[i]);
        CHECK(pthread_create(&others[i], NULL, converse, &comms[i]) == 0);
    }
    for (size_t i = 0; i < LENGTH(others); i++) {
        pthread_join(others[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
}

static atomic_bool operation_runs, sweep_begins;

static void ask_about_type(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count;
    operation_runs = true;
    while (!sweep_begins)
        usleep(1000);
    usleep(50000);
    CHECK(MPI_Type_fromint(MPI_Type_toint(*type)) == *type);
}

/* Completing a generalized request looks at those that were freed. */
static void *sweep_during_operation(void *request)
{
    while (!operation_runs)
        usleep(1000);
    sweep_begins = true;
    MPI_Grequest_complete(*(MPI_Request *)request);
    return NULL;
}

static void an_operation_may_call_the_layer(void)
{
    MPI_Datatype type;
    MPI_Op op;
    MPI_Request freed, generalized;
    pthread_t other;
    int value = 0, message;
    MPI_Type_dup(MPI_INT, &type);
    MPI_Op_create_c(ask_about_type, true, &op);
    MPI_Irecv(&message, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &freed);
    MPI_Request_free(&freed);
    MPI_Grequest_start(NULL, NULL, NULL, NULL, &generalized);
    CHECK(pthread_create(&other, NULL, sweep_during_operation, &generalized) == 0);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, op, WORLD);
    operation_runs = true;
    pthread_join(other, NULL);
    MPI_Wait(&generalized, MPI_STATUS_IGNORE);
    MPI_Ssend(&value, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
}

static void memory_and_handles(void)
{
    MPI_Info info;
    char *memory;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "1048576");
    CHECK(MPI_Alloc_mem(100, info, &memory) == MPI_SUCCESS && (uintptr_t)memory % MIB == 0);
    memory[99] = (char)rank;
    MPI_Bcast(memory, 100, MPI_CHAR, size - 1, WORLD);
    CHECK(memory[99] == size - 1 && MPI_Free_mem(memory) == MPI_SUCCESS);
    REFUSED(MPI_Free_mem(memory), BASE, "not from MPI_Alloc_mem");
    REFUSED(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &memory), NO_MEM, "MPI_Alloc_mem");
    CHECK(MPI_Info_fromint(MPI_Info_toint(info)) == info && MPI_Comm_toint(WORLD) == 0x101);
    MPI_Info_free(&info);
}

static void refusals(void)
{
    MPI_Comm comm;
    MPI_Win win;
    MPI_Datatype type;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int two[2] = {0};
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    REFUSED(MPI_Win_create(two, 8, 1, MPI_INFO_NULL, comm, &win), UNSUPPORTED_OPERATION,
            "MPI_Win_create: ");
    REFUSED(MPI_Bsend(two, 1, MPI_INT, 0, 0, comm), BUFFER, "no buffer is attached");
    REFUSED(MPI_Bcast_c(two, INT64_MAX, MPI_INT, 0, comm), COUNT, "overflows");
    REFUSED(MPI_Bcast(MPI_IN_PLACE, 1, MPI_INT, 0, comm), BUFFER, "MPI_IN_PLACE");
    REFUSED(MPI_Allgather(two, 2, MPI_INT, statuses, 1, MPI_INT, comm), TRUNCATE,
            "8 bytes, but expects 4");
    REFUSED(MPI_Allgatherv(two, 1, MPI_INT, statuses, NULL, NULL, MPI_INT, comm), ARG, "null");
    REFUSED(MPI_Allreduce(two, two + 1, 1, MPI_FLOAT, MPI_MAXLOC, comm), OP,
            "MPI_MAXLOC does not apply to MPI_FLOAT");

    MPI_Isend(two, 2, MPI_INT, next, 0, comm, &requests[0]);
    MPI_Irecv(&(int){0}, 1, MPI_INT, previous, 0, comm, &requests[1]);
    statuses[0].MPI_ERROR = -1;
    REFUSED(MPI_Waitall(2, requests, statuses), IN_STATUS, "statuses");
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_ERR_TRUNCATE);
    MPI_Comm_free(&comm);

    /* Errors with no communicator are the world's, until MPI_COMM_SELF is given a handler. */
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    REFUSED(MPI_Comm_rank(comm, two), COMM, "MPI_Comm_rank: ");
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    REFUSED(MPI_Type_vector_c(INT64_MAX, 2, 3, MPI_INT, &type), VALUE_TOO_LARGE, "2^60");
    REFUSED(MPI_Wait((MPI_Request[]){(MPI_Request)MPI_INT}, statuses), REQUEST, "not valid");
    REFUSED(MPI_Init(NULL, NULL), OTHER, "only once");
}

/* ---- Those that end the job ---- */

static void wait_for_nothing(void)
{
    MPI_Recv(NULL, 0, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void aborts(void)
{
    if (rank == size - 1) {
        printf("last words");
        MPI_Abort(WORLD, 42);
    }
    wait_for_nothing();
}

static void unsupported(void)
{
    MPI_Win_fence(0, MPI_WIN_NULL);
}

static void disagreement(void)
{
    int values[2] = {0};
    MPI_Allreduce(MPI_IN_PLACE, values, rank + 1, MPI_INT, MPI_SUM, WORLD);
}

static void after_the_end(void)
{
    MPI_Finalize();
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(profiling),
                 CASE(persistent_calls_start_in_any_order),
                 CASE(requests_keep_what_is_freed),
                 CASE(flushing_makes_room),
                 CASE(counts_beyond_an_int),
                 CASE(odd_places),
                 CASE(threads),
                 CASE(an_operation_may_call_the_layer),
                 CASE(memory_and_handles),
                 CASE(refusals),
                 CASE(wait_for_nothing),
                 CASE(aborts),
                 CASE(unsupported),
                 CASE(disagreement),
                 CASE(after_the_end)};
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    CHECK(argc == 2 && provided == MPI_THREAD_MULTIPLE && size <= 8);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return MPI_Finalize();
        }
    }
    FAIL("there is no case named %s", argv[1]);
}
