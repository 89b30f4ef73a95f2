/* The conformance program notes what MPI does, in terms that do not depend on which MPI it is.
 * Built against two libraries, it must print the same. */
#ifndef FAB_TESTS_MPI_CONFORMANCE_REPORT_H
#define FAB_TESTS_MPI_CONFORMANCE_REPORT_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum { RANKS_MAX = 8 };

extern int rank, size, next, previous;

void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note_status(const char *what, const MPI_Status *status, MPI_Datatype type);
unsigned digest(const void *data, size_t bytes);

/* The same numbers for the same seed. */
uint32_t draw(uint32_t *seed);

/* Ranks and other answers, whose special values differ between libraries. */
int plain(int value);

/* ---- Every form of a collective ---- */

enum form { BLOCKING, IMMEDIATE, PERSISTENT, LARGE, FORMS };

extern enum form form;
extern MPI_Request pending;

/* Runs `prepare`, which fills the buffers, just before the data is due. */
void run_persistent(void (*prepare)(void));
void finish_pending(void);

/* A library from before MPI 4 shows, with the blocking form, what the newer ones must give. */
#if MPI_VERSION >= 4
#define PERSISTENTLY(prepare, Name, ...)                                                           \
    (MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &pending), run_persistent(prepare))
#define LARGELY(Name, usual, large) MPI_##Name##_c large
#else
#define PERSISTENTLY(prepare, Name, ...) ((prepare)(), (void)MPI_##Name(__VA_ARGS__))
#define LARGELY(Name, usual, large)      MPI_##Name usual
#endif

/* `large` is the arguments of the large-count form, in parentheses. */
#define RUN_UNEVEN(prepare, Name, Iname, large, ...)                                               \
    (form == PERSISTENT ? PERSISTENTLY(prepare, Name, __VA_ARGS__)                                 \
                        : ((prepare)(),                                                            \
                           form == BLOCKING ? MPI_##Name(__VA_ARGS__)                              \
                           : form == LARGE  ? LARGELY(Name, (__VA_ARGS__), large)                  \
                                            : MPI_##Iname(__VA_ARGS__, &pending),                   \
                           finish_pending()))
#define RUN(prepare, Name, Iname, ...) RUN_UNEVEN(prepare, Name, Iname, (__VA_ARGS__), __VA_ARGS__)

void check_collectives(void), check_reductions(void), check_messages(void), check_datatypes(void),
    check_communicators(void), check_objects(void);

#endif
