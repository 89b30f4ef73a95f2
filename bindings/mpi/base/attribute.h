/* Attributes: values that a program caches on a communicator or a datatype. */
#ifndef FAB_MPI_BASE_ATTRIBUTE_H
#define FAB_MPI_BASE_ATTRIBUTE_H

#include "bindings/mpi/base/object.h"

struct mpi_attributes {
    enum mpi_kind kind;
    void *owner;                /* its handle */
    struct mpi_attribute *list; /* newest first */
};

int mpi_attribute_set(struct mpi_attributes *attributes, int keyval, void *value);
int mpi_attribute_get(struct mpi_attributes *attributes, int keyval, void **value, int *flag);
int mpi_attribute_delete(struct mpi_attributes *attributes, int keyval);

/* Both run the keys' callbacks, and stop at the first that fails. */
int mpi_attributes_copy(const struct mpi_attributes *from, struct mpi_attributes *into);
int mpi_attributes_clear(struct mpi_attributes *attributes);

#endif
