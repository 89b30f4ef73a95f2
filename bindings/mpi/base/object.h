/* Handles. A predefined one is a small number, and any other is the address of its object. */
#ifndef FAB_MPI_BASE_OBJECT_H
#define FAB_MPI_BASE_OBJECT_H

#include "bindings/mpi/base/layer.h"

#include <stdatomic.h>

enum { PREDEFINED_HANDLES = 4096 };

/* Unlikely values, so that a stray pointer is seldom taken for a handle. */
enum mpi_kind {
    KIND_NONE,
    KIND_COMM = 0x4d504901,
    KIND_ERRHANDLER,
    KIND_GROUP,
    KIND_INFO,
    KIND_MESSAGE,
    KIND_OP,
    KIND_REQUEST,
    KIND_TOPOLOGY,
    KIND_TYPE,
};

struct mpi_object {
    enum mpi_kind kind;
    atomic_int references;
    int number;     /* from MPI_Comm_toint() and the like, or 0 */
    bool permanent; /* references are not counted */
};

#define NEW_OBJECT(kind)       ((struct mpi_object){(kind), 1, 0, false})
#define PERMANENT_OBJECT(kind) ((struct mpi_object){(kind), 1, 0, true})

/* NULL unless `handle` is the address of such an object. */
static inline void *mpi_object_at(const void *handle, enum mpi_kind kind)
{
    struct mpi_object *object = (struct mpi_object *)handle;
    return (uintptr_t)handle >= PREDEFINED_HANDLES && object->kind == kind ? object : NULL;
}

static inline void mpi_retain(struct mpi_object *object)
{
    if (!object->permanent)
        atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
}

/* Returns whether that was the last reference. */
static inline bool mpi_let_go(struct mpi_object *object)
{
    return !object->permanent &&
           atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) == 1;
}

void mpi_object_free(struct mpi_object *object);

/* For an object that holds nothing else. It may be NULL. */
static inline void mpi_release(struct mpi_object *object)
{
    if (object && mpi_let_go(object))
        mpi_object_free(object);
}

/* Entries that are known by a number. Using one needs the lock. */
struct mpi_table {
    void **entries;
    int length, lowest_free;
};

/* -1 if there is no memory. */
int mpi_table_add(struct mpi_table *table, void *entry);
void mpi_table_remove(struct mpi_table *table, int index);

static inline void *mpi_table_get(const struct mpi_table *table, int64_t index)
{
    return index >= 0 && index < table->length ? table->entries[index] : NULL;
}

#endif
