/*     conformance [PART...]
 *
 * Rank 0 prints every rank's notes, part by part. */
#include "tests/mpi/conformance/report.h"

#include <stdarg.h>
#include <stdio.h>

int rank, size, next, previous;
enum form form;
MPI_Request pending;

static FILE *notes;

void note(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(notes, "%d: ", rank);
    vfprintf(notes, format, values);
    fputc('\n', notes);
    va_end(values);
}

int plain(int value)
{
    return value == MPI_UNDEFINED ? -100 : value == MPI_PROC_NULL ? -200 : value;
}

void note_status(const char *what, const MPI_Status *status, MPI_Datatype type)
{
    int count, elements, cancelled;
    MPI_Get_count(status, type, &count);
    MPI_Get_elements(status, type, &elements);
    MPI_Test_cancelled(status, &cancelled);
    note("%s: from %d, tag %d, %d items, %d elements, cancelled %d", what,
         status->MPI_SOURCE == MPI_ANY_SOURCE ? -1 : plain(status->MPI_SOURCE),
         status->MPI_TAG == MPI_ANY_TAG ? -1 : status->MPI_TAG, plain(count), plain(elements),
         cancelled);
}

unsigned digest(const void *data, size_t bytes)
{
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x01000193;
    return hash;
}

uint32_t draw(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

void finish_pending(void)
{
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
}

void run_persistent(void (*prepare)(void))
{
    for (int round = 0; round < 2; round++) {
        prepare();
        MPI_Start(&pending);
        finish_pending();
    }
    MPI_Request_free(&pending);
}

static void print_notes(MPI_Comm comm, const char *text, size_t length)
{
    if (rank > 0) {
        MPI_Send(text, (int)length, MPI_CHAR, 0, 0, comm);
        return;
    }
    fwrite(text, 1, length, stdout);
    for (int from = 1, count; from < size; from++) {
        MPI_Status status;
        MPI_Probe(from, 0, comm, &status);
        MPI_Get_count(&status, MPI_CHAR, &count);
        char *theirs = malloc(count + 1);
        MPI_Recv(theirs, count, MPI_CHAR, from, 0, comm, MPI_STATUS_IGNORE);
        fwrite(theirs, 1, count, stdout);
        free(theirs);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } parts[] = {{"collectives", check_collectives},     {"reductions", check_reductions},
                 {"messages", check_messages},           {"datatypes", check_datatypes},
                 {"communicators", check_communicators}, {"objects", check_objects}};
    MPI_Comm reports;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &reports);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > RANKS_MAX)
        MPI_Abort(MPI_COMM_WORLD, 2);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    pending = MPI_REQUEST_NULL;

    for (int i = 0; i < LENGTH(parts); i++) {
        bool wanted = argc == 1;
        for (int word = 1; word < argc; word++)
            wanted |= strcmp(argv[word], parts[i].name) == 0;
        if (!wanted)
            continue;
        char *text;
        size_t length;
        notes = open_memstream(&text, &length);
        parts[i].check();
        note("end of %s", parts[i].name);
        fclose(notes);
        print_notes(reports, text, length);
        MPI_Barrier(reports);
        free(text);
    }
    MPI_Comm_free(&reports);
    return MPI_Finalize();
}
