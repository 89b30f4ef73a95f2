#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static _Thread_local char last_error[FAB_SENTENCE_MAX];

FAB_PRINTF(1, 0) static void set_error(const char *format, va_list values)
{
    char sentence[sizeof last_error];
    vsnprintf(sentence, sizeof sentence, format, values);
    memcpy(last_error, sentence, strlen(sentence) + 1);
}

void fab_error_set(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    set_error(format, values);
    va_end(values);
}

void fab_error_set_errno(const char *format, ...)
{
    int cause = errno;
    va_list values;
    va_start(values, format);
    set_error(format, values);
    va_end(values);

    char meaning[128];
    struct rlimit limit;
    fab_error_set("%s: %s", last_error, strerror_r(cause, meaning, sizeof meaning));
    if (cause == EMFILE && getrlimit(RLIMIT_NOFILE, &limit) == 0)
        fab_error_set("%s (the limit is %llu; raise it with ulimit -n)", last_error,
                      (unsigned long long)limit.rlim_cur);
    errno = cause;
}

const char *fab_error_get(void)
{
    return last_error;
}

const char *fab_status_name(fab_status status)
{
    static const char *const names[] = {
        [FAB_OK] = "FAB_OK",
        [FAB_ERR_ARGUMENT] = "FAB_ERR_ARGUMENT",
        [FAB_ERR_SETTING] = "FAB_ERR_SETTING",
        [FAB_ERR_MEMORY] = "FAB_ERR_MEMORY",
        [FAB_ERR_SYSTEM] = "FAB_ERR_SYSTEM",
        [FAB_ERR_BOOTSTRAP] = "FAB_ERR_BOOTSTRAP",
        [FAB_ERR_PEER] = "FAB_ERR_PEER",
        [FAB_ERR_MISMATCH] = "FAB_ERR_MISMATCH",
        [FAB_ERR_TIMEOUT] = "FAB_ERR_TIMEOUT",
        [FAB_ERR_TRUNCATED] = "FAB_ERR_TRUNCATED",
        [FAB_ERR_CANCELLED] = "FAB_ERR_CANCELLED",
        [FAB_ERR_ABORTED] = "FAB_ERR_ABORTED",
    };
    return (unsigned)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
