#include "bindings/mpi/base/object.h"

static struct mpi_table numbered;

int mpi_table_add(struct mpi_table *table, void *entry)
{
    int index = table->lowest_free;
    while (index < table->length && table->entries[index])
        index++;
    if (index == table->length) {
        int length = 2 * index + 16;
        void **longer = realloc(table->entries, length * sizeof *longer);
        if (!longer)
            return -1;
        memset(longer + index, 0, (length - index) * sizeof *longer);
        table->entries = longer;
        table->length = length;
    }
    table->entries[index] = entry;
    table->lowest_free = index + 1;
    return index;
}

void mpi_table_remove(struct mpi_table *table, int index)
{
    table->entries[index] = NULL;
    if (index < table->lowest_free)
        table->lowest_free = index;
}

void mpi_object_free(struct mpi_object *object)
{
    if (UNLIKELY(object->number)) {
        mpi_lock();
        mpi_table_remove(&numbered, object->number - PREDEFINED_HANDLES);
        mpi_unlock();
    }
    /* Volatile, or the compiler drops a store to memory that is about to be freed. */
    *(volatile enum mpi_kind *)&object->kind = KIND_NONE;
    free(object);
}

/* 0, which is no handle, if there is no memory. */
static int number_of(void *handle)
{
    struct mpi_object *object = handle;
    if ((uintptr_t)handle < PREDEFINED_HANDLES)
        return (int)(uintptr_t)handle;
    mpi_lock();
    int index = object->number ? -1 : mpi_table_add(&numbered, object);
    if (index >= 0)
        object->number = PREDEFINED_HANDLES + index;
    int number = object->number;
    mpi_unlock();
    return number;
}

static void *handle_of(int number)
{
    if (number >= 0 && number < PREDEFINED_HANDLES)
        return (void *)(uintptr_t)number;
    mpi_lock();
    void *handle = mpi_table_get(&numbered, (int64_t)number - PREDEFINED_HANDLES);
    mpi_unlock();
    return handle;
}

#define NUMBERED(Kind, Handle)                                                                     \
    FUNCTION(Kind##_toint, Handle handle)                                                          \
    {                                                                                              \
        return number_of(handle);                                                                  \
    }                                                                                              \
    FUNCTION_OF(Handle, Kind##_fromint, int number)                                                \
    {                                                                                              \
        return handle_of(number);                                                                  \
    }

NUMBERED(Comm, MPI_Comm)
NUMBERED(Errhandler, MPI_Errhandler)
NUMBERED(File, MPI_File)
NUMBERED(Group, MPI_Group)
NUMBERED(Info, MPI_Info)
NUMBERED(Message, MPI_Message)
NUMBERED(Op, MPI_Op)
NUMBERED(Request, MPI_Request)
NUMBERED(Session, MPI_Session)
NUMBERED(Type, MPI_Datatype)
NUMBERED(Win, MPI_Win)
