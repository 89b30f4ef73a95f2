#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int log_level = FAB_LOG_WARN;
static atomic_int log_rank = -1;

void fab_log_configure(enum fab_log_level level, int rank)
{
    log_level = (int)level;
    log_rank = rank;
}

void fab_log(enum fab_log_level level, const char *format, ...)
{
    static const char *const labels[] = {"", "warning", "info", "debug"};
    if ((int)level > log_level)
        return;

    char message[2 * FAB_SENTENCE_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);

    /* One call for the whole line, so that lines from many ranks do not mix. */
    int rank = log_rank;
    if (rank < 0)
        fprintf(stderr, "fabcoll: %s: %s\n", labels[level], message);
    else
        fprintf(stderr, "fabcoll: rank %d: %s: %s\n", rank, labels[level], message);
}
