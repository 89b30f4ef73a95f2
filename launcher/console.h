/* fabrun's own standard output and error. Writing never blocks the event loop, so a job can be
 * signalled or timed out while nobody reads its output. */
#ifndef FAB_LAUNCHER_CONSOLE_H
#define FAB_LAUNCHER_CONSOLE_H

#include "launcher/support.h"

struct fab_console_handlers {
    void (*emptied)(void);
    void (*failed)(int error); /* once for a stream, whose output is dropped from then on */
};

/* `tagged` starts each line of a rank with "[rank] ". */
void fab_console_open(bool tagged, const struct fab_console_handlers *handlers);

/* `stream` is 1 or 2; `rank` may be FAB_NO_RANK. */
void fab_console_print(int rank, int stream, const char *text, size_t bytes);

void fab_console_say(const char *format, ...) FAB_PRINTF(1, 2);

bool fab_console_is_empty(void);
bool fab_console_is_full(void);

/* Writes what can be written without waiting, and drops the rest. */
void fab_console_abandon(void);

#endif
