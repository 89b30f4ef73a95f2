/* Error classes, codes and their words. */
#ifndef FAB_MPI_BASE_ERROR_H
#define FAB_MPI_BASE_ERROR_H

#include "bindings/mpi/base/layer.h"

/* The attribute MPI_LASTUSEDCODE points here. */
extern int mpi_last_used_code;

/* Puts the function's name in front of what this thread last described, if that was `code`. */
void mpi_error_blame(int code, const char *function);

/* As MPI_Error_string(). False for an unknown code. */
bool mpi_error_text(int code, char text[MPI_MAX_ERROR_STRING]);

#endif
