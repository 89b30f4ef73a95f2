/* Operations, and how each is applied to a datatype. There are three ways:
 *   - fabcoll has the operation and the type;
 *   - an item fits one of fabcoll's records, and fabcoll calls back to combine runs of them;
 *   - it does not, and the layer gathers the operands and combines them itself (wide.c). */
#ifndef FAB_MPI_COLLECTIVE_OP_H
#define FAB_MPI_COLLECTIVE_OP_H

#include "bindings/mpi/call/stage.h"

enum { FIRST_OP_HANDLE = 0x20, OP_HANDLES = 0x20 };

/* By handle, from FIRST_OP_HANDLE on. */
extern const struct mpi_predefined_op {
    const char *name;
    unsigned families; /* a bit for each that it applies to */
    fab_op op;
} mpi_predefined_ops[OP_HANDLES];

struct mpi_reducer {
    struct mpi_type *type;
    size_t width;    /* of an item as it travels: packed, but a predefined pair keeps its padding */
    size_t elements; /* of `dtype` in an item; 0 for the third way */
    fab_dtype dtype;
    fab_op op;
    struct mpi_combiner *combiner; /* NULL for the first way */
};

/* Whether it is the first way, on a plain type that is one of fabcoll's elements. */
static inline bool mpi_reducer_init_plain(MPI_Op op, MPI_Datatype datatype,
                                          struct mpi_reducer *reducer)
{
    struct mpi_type *type = mpi_type_if_plain(datatype);
    uintptr_t index = (uintptr_t)op - FIRST_OP_HANDLE;
    if (!type || !type->native || type->family == FAMILY_COMPLEX || index >= OP_HANDLES)
        return false;
    *reducer =
        (struct mpi_reducer){type, type->size, 1, type->dtype, mpi_predefined_ops[index].op, NULL};
    return mpi_predefined_ops[index].families >> type->family & 1;
}

/* What it makes lasts as long as the call. */
int mpi_reducer_init(struct mpi_request *call, MPI_Op op, struct mpi_type *type,
                     struct mpi_reducer *reducer);

int mpi_reducer_stage(struct mpi_request *call, const struct mpi_reducer *reducer,
                      const void *buffer, MPI_Count count, enum mpi_use use, char **at);

/* On `count` items as they travel. A failure shows when the call ends. */
void mpi_combine(struct mpi_combiner *combiner, const char *left, char *right, size_t count);

#endif
