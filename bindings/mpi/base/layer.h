/* What every file of the layer uses: how a function of the standard is defined, and how it fails.
 *
 * Inner functions return an error class, and the one that understands a failure describes it.
 * Only the standard's functions raise it, which runs an error handler. */
#ifndef FAB_MPI_BASE_LAYER_H
#define FAB_MPI_BASE_LAYER_H

#include "fabcoll.h"
#include "mpi.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Defines PMPI_name, with MPI_name as an alias that a profiler may replace. */
#define FUNCTION_OF(result, name, ...)                                                             \
    result MPI_##name(__VA_ARGS__) __attribute__((weak, alias("PMPI_" #name)));                    \
    result PMPI_##name(__VA_ARGS__)
#define FUNCTION(name, ...) FUNCTION_OF(int, name, __VA_ARGS__)

/* For functions with a large-count form: define(suffix, type of counts). */
#define BOTH_WIDTHS(define) define(, int) define(_c, MPI_Count)

#define LENGTH(array)       (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE       inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* ---- Failing ---- */

void mpi_describe(int code, const char *format, ...) __attribute__((cold, format(printf, 2, 3)));

#define mpi_fail(code, ...)   (mpi_describe((code), __VA_ARGS__), (code))
#define mpi_fail_memory(what) mpi_fail(MPI_ERR_NO_MEM, "there is no memory for %s", (what))

#define GIVEN(pointer) ((pointer) ? MPI_SUCCESS : mpi_fail(MPI_ERR_ARG, "`" #pointer "` is null"))
#define NOT_NEGATIVE(code, value)                                                                  \
    ((value) >= 0 ? MPI_SUCCESS : mpi_fail((code), "`" #value "` is %lld", (long long)(value)))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        int tried_ = (call);                                                                       \
        if (UNLIKELY(tried_))                                                                      \
            return tried_;                                                                         \
    } while (0)

int mpi_class_of_failure(fab_status status) __attribute__((cold));

static inline int mpi_from_fab(fab_status status)
{
    if (!UNLIKELY(status != FAB_OK))
        return MPI_SUCCESS;
    int code = mpi_class_of_failure(status);
    return code ? code : MPI_ERR_INTERN;
}

/* ---- Raising ---- */

/* Runs the handler of `comm`, or that for errors without a communicator. `function` is PMPI_... */
void mpi_handle(MPI_Comm comm, int code, const char *function) __attribute__((cold));

static inline int mpi_raise(MPI_Comm comm, int code, const char *function)
{
    if (UNLIKELY(code))
        mpi_handle(comm, code, function);
    return code;
}

#define RAISE_ON(comm, call)  mpi_raise((comm), (call), __func__)
#define RAISE(call)           RAISE_ON(MPI_COMM_NULL, call)
#define ENSURE_ON(comm, call) TRY(RAISE_ON(comm, call))
#define ENSURE(call)          TRY(RAISE(call))

/* ---- Arguments of either width ---- */

struct mpi_numbers {
    const void *at;
    size_t width;
};

#define NUMBERS(array) ((struct mpi_numbers){(array), sizeof *(array)})

static inline MPI_Count mpi_number(struct mpi_numbers numbers, MPI_Count index)
{
    return numbers.width == sizeof(int) ? ((const int *)numbers.at)[index]
                                        : ((const MPI_Count *)numbers.at)[index];
}

/* An int that cannot hold the value gets MPI_UNDEFINED. */
#define STORE(place, value)                                                                        \
    (*(place) = sizeof *(place) == sizeof(int) && (value) > INT_MAX ? MPI_UNDEFINED : (value))

/* ---- State ---- */

/* Guards the tables and lists that threads share. It is never held while a user's code runs. */
void mpi_lock(void);
void mpi_unlock(void);

/* Copies as much as fits with its terminator into `room` bytes, and returns that length. */
int mpi_copy_text(char *into, size_t room, const char *text);

/* Spaces at the end are no part of a name. */
void mpi_copy_name(char into[MPI_MAX_OBJECT_NAME], const char *name);

#endif
