/* Carries what a daemon's children print up the tree, in whole lines. */
#ifndef FAB_LAUNCHER_OUTPUT_H
#define FAB_LAUNCHER_OUTPUT_H

#include <stdbool.h>

/* `all_closed` runs whenever the last open pipe reaches its end. Unless `whole_lines`, ranks' bytes
 * go on as they come, so that a prompt shows. */
void fab_output_configure(bool whole_lines, void (*all_closed)(void));

/* Takes the reading end of a pipe. `stream` is 1 or 2; `rank` may be FAB_NO_RANK. `closed`, unless
 * NULL, runs at the pipe's end. */
void fab_output_follow(int fd, int rank, int stream, void (*closed)(void *context), void *context);

bool fab_output_is_closed(void);

/* Sends what the pipes still hold, and closes them. */
void fab_output_finish(void);

#endif
