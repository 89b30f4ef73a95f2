/* Reductions of items that fit none of fabcoll's types. */
#ifndef FAB_MPI_COLLECTIVE_WIDE_H
#define FAB_MPI_COLLECTIVE_WIDE_H

#include "bindings/mpi/collective/collective.h"
#include "bindings/mpi/collective/op.h"

/* `send` and `recv` are staged. For REDUCE_SCATTER, `counts` has each block's items. */
int mpi_reduce_wide(struct mpi_request *call, const struct mpi_reduction *reduction,
                    const struct mpi_reducer *reducer, const char *send, char *recv,
                    const size_t *counts);

#endif
