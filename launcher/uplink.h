/* A daemon's channel towards the front. */
#ifndef FAB_LAUNCHER_UPLINK_H
#define FAB_LAUNCHER_UPLINK_H

#include "launcher/channel.h"
#include "launcher/support.h"

/* Takes over standard input and output. `failed` runs after each failure that is sent up. */
void fab_uplink_open(const struct fab_channel_handlers *handlers, void (*failed)(void));

void fab_uplink_send(enum fab_message_type type, int subject, int detail, const void *payload,
                     size_t bytes);

/* A line for the user's standard error. */
void fab_uplink_say(const char *format, ...) FAB_PRINTF(1, 2);

/* Failures are put down to `host`, and from now on the job outlives losses if `keep_going`. */
void fab_uplink_configure(int host, bool keep_going);

/* Ends the job. The front picks one failure, prints its sentence and exits with its status. */
void fab_uplink_fail(int status, enum fab_blame blame, const char *format, ...) FAB_PRINTF(3, 4);

/* The same for the loss of a rank or a host, which the job may outlive. */
void fab_uplink_lose(struct fab_failure failure, const char *format, ...) FAB_PRINTF(2, 3);

bool fab_uplink_is_full(void);
int fab_uplink_tick(void);

#endif
