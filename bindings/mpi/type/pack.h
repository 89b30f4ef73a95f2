/* Data travels packed: its elements in the type's order, with no gaps and no header. */
#ifndef FAB_MPI_TYPE_PACK_H
#define FAB_MPI_TYPE_PACK_H

#include "bindings/mpi/type/type.h"

/* `count` items of `type`, the first at `base`. */
struct mpi_data {
    void *base;
    MPI_Count count;
    struct mpi_type *type;
    size_t bytes; /* when packed */
};

/* For data that is to be moved. */
int mpi_data_describe(const void *buffer, MPI_Count count, MPI_Datatype datatype,
                      struct mpi_data *data);

void mpi_pack(const struct mpi_data *data, void *packed);

/* `bytes` may be fewer than the data's. */
void mpi_unpack(const struct mpi_data *data, const void *packed, size_t bytes);

/* For data that starts with an item. Both give -1 where the bytes end within an element. */
MPI_Count mpi_elements_in(const struct mpi_type *type, MPI_Count bytes);
MPI_Count mpi_bytes_in(const struct mpi_type *type, MPI_Count elements);

#endif
