#include "bindings/mpi/base/layer.h"

#include <pthread.h>

_Static_assert(sizeof(MPI_Aint) == sizeof(MPI_Count), "lists of either are read alike");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void mpi_lock(void)
{
    pthread_mutex_lock(&lock);
}

void mpi_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

int mpi_copy_text(char *into, size_t room, const char *text)
{
    size_t length = strnlen(text, room - 1);
    memcpy(into, text, length);
    into[length] = '\0';
    return (int)length;
}

void mpi_copy_name(char into[MPI_MAX_OBJECT_NAME], const char *name)
{
    int length = mpi_copy_text(into, MPI_MAX_OBJECT_NAME, name);
    while (length > 0 && into[length - 1] == ' ')
        into[--length] = '\0';
}
