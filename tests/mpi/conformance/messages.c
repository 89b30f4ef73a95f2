/* Every rank sends to the next, so one rank sends to itself. */
#include "tests/mpi/conformance/report.h"

#define WORLD MPI_COMM_WORLD

enum { LONG_COUNT = 50000, MANY = 70 };

static int out[LONG_COUNT], in[LONG_COUNT];

static void note_input(const char *what, const MPI_Status *status, MPI_Datatype type)
{
    note_status(what, status, type);
    note("%s: %08x", what, digest(in, sizeof in));
    memset(in, 0, sizeof in);
}

static void check_modes(int count, MPI_Datatype type)
{
    static char space[sizeof out + MPI_BSEND_OVERHEAD];
    int (*const immediate[])(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *) = {
        MPI_Isend,     MPI_Issend,     MPI_Irsend,     MPI_Ibsend,
        MPI_Send_init, MPI_Ssend_init, MPI_Rsend_init, MPI_Bsend_init};
    int (*const blocking[])(const void *, int, MPI_Datatype, int, int,
                            MPI_Comm) = {MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Recv_init(in, count + 1, type, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    for (int mode = 0, bytes; mode < 12; mode++) {
        void *detached;
        MPI_Buffer_attach(space, sizeof space);
        MPI_Start(&requests[0]);
        MPI_Barrier(WORLD);
        requests[1] = MPI_REQUEST_NULL;
        if (mode < 8)
            immediate[mode](out, 2 * count, MPI_INT, next, mode, WORLD, &requests[1]);
        else
            blocking[mode - 8](out, 2 * count, MPI_INT, next, mode, WORLD);
        if (mode / 4 == 1)
            MPI_Startall(1, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        if (mode / 4 == 1)
            MPI_Request_free(&requests[1]);
        MPI_Buffer_detach(&detached, &bytes);
        note_input(detached == space && bytes == sizeof space ? "mode" : "lost buffer", statuses,
                   type);
    }
    MPI_Request_free(&requests[0]);
}

static void check_order_and_probes(void)
{
    MPI_Request sends[6];
    MPI_Status status;
    MPI_Message message;
    int found;
    for (int i = 0; i < LENGTH(sends); i++)
        MPI_Isend(out + i, i % 2 ? i : LONG_COUNT - 9, MPI_INT, next, i % 3, WORLD, &sends[i]);
    MPI_Probe(MPI_ANY_SOURCE, 2, WORLD, &status);
    note_status("probe", &status, MPI_INT);
    MPI_Mprobe(previous, MPI_ANY_TAG, WORLD, &message, &status);
    note_status("mprobe", &status, MPI_INT);
    MPI_Iprobe(MPI_ANY_SOURCE, 9, WORLD, &found, &status);
    note("an absent tag is found: %d", found);
    for (int i = 1; i < LENGTH(sends); i++) {
        MPI_Recv(in, LONG_COUNT, MPI_INT, i % 2 ? previous : MPI_ANY_SOURCE,
                 i == 1 ? 2 : MPI_ANY_TAG, WORLD, &status);
        note_input("in order", &status, MPI_INT);
    }
    MPI_Mrecv(in, LONG_COUNT, MPI_INT, &message, &status);
    note_input("mrecv", &status, MPI_INT);
    MPI_Waitall(LENGTH(sends), sends, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
}

static void check_exchanges(MPI_Datatype gappy)
{
    MPI_Status status;
    MPI_Sendrecv(out, 5, MPI_INT, next, 1, in, 4, gappy, previous, 1, WORLD, &status);
    note_input("half an item", &status, gappy);
    memcpy(in, out, sizeof in);
    MPI_Sendrecv_replace(in, LONG_COUNT, MPI_INT, next, 2, previous, 2, WORLD, &status);
    note_input("replace", &status, MPI_INT);
    MPI_Sendrecv(out, 1, gappy, MPI_PROC_NULL, 3, in, 1, gappy, MPI_PROC_NULL, 3, WORLD, &status);
    note_input("nobody", &status, gappy);

    int class;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Isend(out, 9, MPI_INT, next, 4, WORLD, &pending);
    MPI_Error_class(MPI_Recv(in, 4, MPI_INT, previous, 4, WORLD, &status), &class);
    finish_pending();
    note("truncated: %d, past the end %d", class == MPI_ERR_TRUNCATE, in[4]);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    memset(in, 0, sizeof in);
}

/* One message is sent at a time, so only its receive can be the one that finishes. */
static void check_families(void)
{
    MPI_Request requests[MANY];
    MPI_Status statuses[MANY];
    int indices[MANY], flag, count;
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, previous, i, WORLD, &requests[i]);
    for (int turn = 0; turn < 6; turn++) {
        int tag = MANY - 1 - 7 * turn;
        MPI_Testall(MANY, requests, &flag, statuses);
        MPI_Testsome(MANY, requests, &count, indices, statuses);
        note("before: all %d, some %d", flag, count);
        MPI_Barrier(WORLD);
        MPI_Send(&out[tag], 1, MPI_INT, next, tag, WORLD);
        indices[0] = tag;
        for (flag = false; !flag;) {
            if (turn == 0)
                flag = !MPI_Waitany(MANY, requests, indices, statuses);
            else if (turn == 1)
                MPI_Waitsome(MANY, requests, &flag, indices, statuses);
            else if (turn == 2)
                MPI_Testany(MANY, requests, indices, &flag, statuses);
            else if (turn == 3)
                MPI_Testsome(MANY, requests, &flag, indices, statuses);
            else if (turn == 4)
                MPI_Test(&requests[tag], &flag, statuses);
            else
                MPI_Request_get_status(requests[tag], &flag, statuses);
        }
        note("index %d, null %d", indices[0], requests[tag] == MPI_REQUEST_NULL);
        note_input("family", statuses, MPI_INT);
    }

    for (int i = 0; i < MANY; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Cancel(&requests[i]);
    MPI_Waitall(MANY, requests, statuses);
    for (int i = 0; i < MANY; i++)
        MPI_Test_cancelled(&statuses[i], &indices[i]);
    note("cancelled: %08x", digest(indices, sizeof indices));
    MPI_Waitany(MANY, requests, indices, statuses);
    MPI_Waitsome(MANY, requests, &count, indices + 1, statuses + 1);
    note("with none active: %d and %d", plain(indices[0]), plain(count));
    note_status("empty", statuses, MPI_INT);
    MPI_Barrier(WORLD);
}

static void check_freed_requests(MPI_Datatype gappy)
{
    MPI_Request request;
    MPI_Irecv(in, 3, gappy, previous, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Isend(out, 3, gappy, next, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Sendrecv(NULL, 0, MPI_INT, next, 0, NULL, 0, MPI_INT, previous, 0, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    note("freed: %08x", digest(in, sizeof in));
}

void check_messages(void)
{
    MPI_Datatype two, gappy;
    MPI_Type_contiguous(2, MPI_INT, &two);
    MPI_Type_commit(&two);
    MPI_Type_vector(2, 1, 2, MPI_INT, &gappy);
    MPI_Type_commit(&gappy);
    for (int i = 0; i < LONG_COUNT; i++)
        out[i] = rank << 20 | i;
    check_modes(0, gappy);
    check_modes(3, two);
    check_modes(LONG_COUNT / 4, gappy);
    check_order_and_probes();
    check_exchanges(gappy);
    check_families();
    check_freed_requests(gappy);
    MPI_Type_free(&two);
    MPI_Type_free(&gappy);
}
