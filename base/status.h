/* Failures. The code that understands one describes it, once; its callers pass the status up. */
#ifndef FAB_BASE_STATUS_H
#define FAB_BASE_STATUS_H

#include "fabcoll.h"

#define FAB_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

enum { FAB_SENTENCE_MAX = 512 };

/* Sets this thread's fab_last_error(), which may itself be among the values. */
void fab_error_set(const char *format, ...) FAB_PRINTF(1, 2) __attribute__((cold));

/* The same, followed by ": " and the meaning of errno, which it keeps. */
void fab_error_set_errno(const char *format, ...) FAB_PRINTF(1, 2) __attribute__((cold));

/* What those two last set on this thread. */
const char *fab_error_get(void);

/* `return fab_fail(FAB_ERR_ARGUMENT, "root %d is not a rank", root);`
 * Macros, so that compilers and analysers see that the result is not FAB_OK. */
#define fab_fail(status, ...) (fab_error_set(__VA_ARGS__), (status))
#define fab_fail_errno(...)   (fab_error_set_errno(__VA_ARGS__), FAB_ERR_SYSTEM)
#define fab_fail_memory(what) fab_fail(FAB_ERR_MEMORY, "there is no memory for %s", (what))

/* Returns from the calling function if `call` fails. */
#define FAB_TRY(call)                                                                              \
    do {                                                                                           \
        fab_status tried_ = (call);                                                                \
        if (__builtin_expect(tried_ != FAB_OK, 0))                                                 \
            return tried_;                                                                         \
    } while (0)

#endif
