/* The library's messages on standard error. */
#ifndef FAB_BASE_LOG_H
#define FAB_BASE_LOG_H

#include "base/status.h"

enum fab_log_level { FAB_LOG_NONE, FAB_LOG_WARN, FAB_LOG_INFO, FAB_LOG_DEBUG };

/* Both hold for the whole process. A negative rank is left out of the messages. */
void fab_log_configure(enum fab_log_level level, int rank);

void fab_log(enum fab_log_level level, const char *format, ...) FAB_PRINTF(2, 3);

#endif
