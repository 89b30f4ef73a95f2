/* The front's record of which hosts have reached the start, or a fence. When some are slow, it
 * tells the user which. */
#ifndef FAB_LAUNCHER_ROLLCALL_H
#define FAB_LAUNCHER_ROLLCALL_H

#include "launcher/job.h"
#include "launcher/protocol.h"

/* Begins to wait for every host's daemon. */
void fab_rollcall_open(const struct fab_job *job);

/* Returns whether all have now arrived. */
bool fab_rollcall_arrived(int host, const struct fab_arrival *arrival);

/* The payload of FAB_MESSAGE_GO, once all have arrived. */
void fab_rollcall_write_go(struct evbuffer *payload);

void fab_rollcall_in_fence(int host);

/* No more reminders about the present wait. */
void fab_rollcall_dismiss(void);

#endif
