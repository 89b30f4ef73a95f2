/* The daemon's end of rank 0's standard input. The front sends a chunk, and waits for
 * FAB_MESSAGE_INPUT_TAKEN before the next, so a rank that does not read holds up nothing else. */
#ifndef FAB_LAUNCHER_INPUT_H
#define FAB_LAUNCHER_INPUT_H

#include <stddef.h>

/* Takes the writing end of a pipe. */
void fab_input_open(int fd);

/* No bytes mean the end of file. */
void fab_input_deliver(const void *data, size_t bytes);

#endif
