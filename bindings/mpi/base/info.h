/* Info objects: keys and values, in the order that they were first set. */
#ifndef FAB_MPI_BASE_INFO_H
#define FAB_MPI_BASE_INFO_H

#include "bindings/mpi/base/object.h"

struct mpi_info {
    struct mpi_object object;
    struct mpi_info_entry *entries;
};

/* MPI_INFO_NULL gives one with no entries. */
int mpi_info_get_hints(MPI_Info handle, struct mpi_info **info);

/* NULL if the key is not set. */
const char *mpi_info_find(const struct mpi_info *info, const char *key);
int mpi_info_set(struct mpi_info *info, const char *key, const char *value);

/* Takes the entries whose keys start with `prefix`. */
int mpi_info_merge(struct mpi_info *into, const struct mpi_info *from, const char *prefix);
int mpi_info_copy(const struct mpi_info *info, MPI_Info *copy);
void mpi_info_clear(struct mpi_info *info);

/* Fills MPI_INFO_ENV. */
int mpi_info_describe_job(int ranks);

#endif
